"""Translation engines, behind the interface in `engines`."""
