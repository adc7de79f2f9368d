"""A report as data: tables and figures, for the app or a notebook to render."""
