"""Carry out the steps of an analysis plan."""
