"""Outside programs and services, without the ORM."""
