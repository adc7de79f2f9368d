"""Signal detection on tables of counts."""
