"""Read results. Each format's module turns its file into tidy cells; `reader` types those."""
