"""Run Job rows. A handler may be run again after a crash, so each is idempotent."""
