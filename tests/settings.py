"""The product's settings, on a scratch data folder. SAYSO_TEST_DATABASE_URL chooses PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_database_url = os.environ.get("SAYSO_TEST_DATABASE_URL", "")
for _name in [name for name in os.environ if name.startswith("SAYSO_")]:
    if not _name.startswith("SAYSO_TEST_"):  # Parallel workers inherit these.
        del os.environ[_name]
_folder = tempfile.mkdtemp(prefix="sayso-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(SAYSO_DATA_DIR=_folder, SAYSO_DATABASE_URL=_database_url)

from judgments.settings import *  # noqa: E402, F403
from judgments.settings import DATABASES  # noqa: E402

del os.environ["SAYSO_DATABASE_URL"]  # Commands that tests start get a SQLite file of their own.
# A file and not memory, so that threads meet the locks that production has.
_name = f"test_sayso_{os.getpid()}" if _database_url else f"{_folder}/test.sqlite3"
DATABASES["default"]["TEST"] = {"NAME": _name}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Unless a test starts a fake, a call to a platform fails without leaving the machine.
os.environ.update({f"SAYSO_{name}_URL": "unset" for name in ("PROLIFIC", "MTURK", "SONA")})
# Threads that spin while they wait make torch ten times slower beside other tests.
os.environ.update(OMP_WAIT_POLICY="PASSIVE", OPENBLAS_NUM_THREADS="1")
