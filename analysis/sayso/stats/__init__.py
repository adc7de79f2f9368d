"""Statistics on arrays. Nothing here rounds, and every correction is stated."""
