"""Cumulative link models, with scale terms and crossed random effects."""
