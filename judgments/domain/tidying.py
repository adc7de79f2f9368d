"""Delete what has expired, and what a crash left behind."""

import re
import shutil
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import storages
from django.db.models import Q
from django.utils import timezone

from judgments.models import Installation, Invitation, Job, KeptModel

_EVERY = timedelta(hours=1)
_GRACE = timedelta(days=1)


def tidy_if_due() -> None:
    now = timezone.now()
    due = Installation.objects.filter(Q(tidied_at=None) | Q(tidied_at__lt=now - _EVERY))
    if due.exists() and due.update(tidied_at=now):
        tidy()


def kept_keys(database: str = "default") -> set[str]:
    files = Job.objects.using(database).values_list("files", flat=True)
    models = KeptModel.objects.using(database).exclude(file="").values_list("file", flat=True)
    return {key for own in files for key in own.values()} | set(models)


def tidy() -> None:
    now = timezone.now()
    Session.objects.filter(expire_date__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).delete()
    unfinished = list(Job.objects.exclude(state=Job.State.DONE).values_list("options", flat=True))
    awaited = {key for options in unfinished for _, key in options.get("files", [])}
    for storage, needed in ((storages["default"], awaited), (storages["kept"], kept_keys())):
        with suppress(FileNotFoundError):
            for key in set(storage.listdir("")[1]) - needed:
                # Only names like our own, in case the folder is shared by mistake.
                if (
                    re.fullmatch("[0-9a-f]{32}", key)
                    and storage.get_modified_time(key) < now - _GRACE
                ):
                    storage.delete(key)
    resumable = {options.get("folder") for options in unfinished}
    for folder in settings.DATA_DIR.glob("checkpoints/*"):
        if (
            folder.name not in resumable
            and folder.stat().st_mtime < time.time() - _GRACE.total_seconds()
        ):
            shutil.rmtree(folder, ignore_errors=True)
    for folder in settings.DATA_DIR.glob("scratch-*"):
        if folder.stat().st_mtime < time.time() - 7 * _GRACE.total_seconds():
            shutil.rmtree(folder, ignore_errors=True)
