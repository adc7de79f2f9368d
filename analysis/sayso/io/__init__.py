"""Readers and writers. Results become the trial table; item files become Materials."""
