"""A project's credentials for the platforms. They are written, used, and never shown."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judgments.domain.recruiting.platforms import MTURK, PLATFORMS, PROLIFIC, SONA
from judgments.integrations.recruiting.base import (
    NotNowError,
    Payer,
    Recruiter,
    RecruiterError,
    State,
)
from judgments.integrations.recruiting.mturk import MTurk
from judgments.integrations.recruiting.prolific import Prolific
from judgments.integrations.recruiting.sona import Sona
from judgments.models import Account, Order, Project, Recruitment, User
from sayso import InputError

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

_RECRUITERS: dict[str, type[Prolific | MTurk]] = {PROLIFIC: Prolific, MTURK: MTurk}


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(urlsafe_b64encode(salted_hmac("credentials", "", algorithm="sha256").digest()))


def seal(*secrets: str) -> str:
    """A copy of the database alone then spends nobody's money."""
    return _cipher().encrypt(json.dumps(secrets).encode()).decode()


def _unseal(sealed: str) -> list[str]:
    from cryptography.fernet import InvalidToken

    try:
        return list(json.loads(_cipher().decrypt(sealed)))
    except InvalidToken:
        raise NotNowError(
            "The credentials were stored under another secret key. Enter them again."
        ) from None


@contextmanager
def asking() -> Iterator[None]:
    """For a call that changes nothing, and for which a researcher waits."""
    try:
        yield
    except RecruiterError as error:
        raise InputError(str(error)) from None


def connect_account(project: Project, platform: str, *secrets: str, author: User) -> None:
    with asking():
        _RECRUITERS[platform](*secrets).check()
    values = {"sealed": seal(*secrets), "added_by": author.username, "added_at": timezone.now()}
    Account.objects.update_or_create(project=project, platform=platform, defaults=values)
    own = Recruitment.objects.filter(study__dataset__project=project, platform=platform)
    own.exclude(error="").update(due_at=timezone.now())
    Order.objects.filter(recruitment__in=own, state=Order.State.QUEUED).update(
        due_at=timezone.now()
    )


@transaction.atomic
def remove_account(project: Project, platform: str) -> None:
    own = Recruitment.objects.filter(study__dataset__project=project, platform=platform)
    unsettled = Order.objects.filter(recruitment__in=own, state__in=Order.UNSETTLED)
    if unsettled.exists() or own.filter(state__in=[State.OPEN, State.PAUSED]).exists():
        raise InputError("A study still recruits or pays through this account. Stop it first.")
    project.accounts.filter(platform=platform).delete()
    own.update(due_at=None)


def recruiter_for(project_id: int, platform: str) -> Recruiter:
    account = Account.objects.filter(project=project_id, platform=platform).first()
    if account is None:
        name = PLATFORMS[platform].name
        raise NotNowError(f"This project has no {name} account. An owner adds it under Accounts.")
    return _RECRUITERS[platform](*_unseal(account.sealed))


def recruiter_of(recruitment: Recruitment) -> Recruiter:
    return recruiter_for(recruitment.study.dataset.project_id, recruitment.platform)


def payer_of(recruitment: Recruitment) -> Payer:
    if recruitment.platform == SONA:
        return Sona(*_unseal(recruitment.sealed))
    return recruiter_of(recruitment)


def prolific_projects(project: Project) -> dict[str, str]:
    with asking():
        recruiter = recruiter_for(project.pk, PROLIFIC)
        assert isinstance(recruiter, Prolific)
        return recruiter.projects()
