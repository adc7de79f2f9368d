"""Read materials. Each format's module gives a row per sentence; `reader` checks the design."""
