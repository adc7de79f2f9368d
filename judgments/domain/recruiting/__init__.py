"""Recruit on other platforms, follow what happens there, and pay."""
