"""Django's SQLite backend, with a shorter wait for the write lock."""

import sqlite3
import time

from django.db.backends.sqlite3 import base

_PAUSE_SECONDS = 0.001


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self) -> None:
        """A deferred transaction that reads and then writes would fail at once on a lock.

        SQLite's own pauses grow to 100 ms, so an unlucky writer would wait for seconds.
        """
        raw, patience = self.connection, self.settings_dict["OPTIONS"]["timeout"]
        started = time.monotonic()
        with self.wrap_database_errors:
            raw.execute("PRAGMA busy_timeout=0")
            try:
                while True:
                    try:
                        raw.execute("BEGIN IMMEDIATE")
                        return
                    except sqlite3.OperationalError as error:
                        waited = time.monotonic() - started
                        if (
                            error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
                            or waited > patience
                        ):
                            raise
                    time.sleep(_PAUSE_SECONDS if waited < 1 else 10 * _PAUSE_SECONDS)
            finally:
                raw.execute(f"PRAGMA busy_timeout={int(1000 * patience)}")
