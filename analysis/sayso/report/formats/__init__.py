"""A laid-out report, and its data, as files."""
