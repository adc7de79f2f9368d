"""Fit regressions to a trial table: those that are asked for, and those of its design."""
