"""Researcher pages: find, validate, call one operation, respond."""
