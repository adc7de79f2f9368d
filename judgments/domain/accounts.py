"""The first administrator, and projects."""

import secrets

from django.db import transaction

from judgments.models import Membership, Project, User
from sayso import InputError

ADMINISTRATOR = "admin"


@transaction.atomic
def create_first_administrator() -> str | None:
    """Return the new random password, which is stored only as a hash; None if there are users."""
    if User.objects.exists():
        return None
    password = secrets.token_urlsafe(12).replace("_", "x").replace("-", "y")
    User.objects.create_superuser(ADMINISTRATOR, password=password)
    return password


@transaction.atomic
def create_project(owner: User, *, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    Membership.objects.create(project=project, user=owner, role=Membership.Role.OWNER)
    return project


@transaction.atomic
def delete_project(project: Project) -> None:
    if project.datasets.exists():
        raise InputError("This project still has materials. Delete those first.")
    project.delete()
