"""Give a newcomer a list and an order of trials."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Max, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judgments.domain.studies import lock_study
from judgments.models import Item, Participant, Participation, Study, Trial
from sayso.design.lists import trial_order

# Someone who has been silent this long no longer holds a place on their list.
IDLE_LIMIT = timedelta(minutes=30)
_PREFIXES = {"real": "p", "simulated": "simulated-", "preview": "preview-"}


class NotAdmittedError(Exception):
    """``reason`` is draft, closed or full."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True, slots=True)
class ListCount:
    pk: int
    number: int
    finished: int
    active: int
    arrived: int

    @property
    def taken(self) -> int:
        return self.finished + self.active

    @property
    def dropped(self) -> int:
        return self.arrived - self.taken


def count_lists(study: Study, kind: str) -> list[ListCount]:
    rows = (
        study.participations.filter(kind=kind)
        .values_list("stimulus_list")
        .annotate(
            finished=Count("finished_at"),
            active=Count("pk", filter=Q(finished_at=None, expires_at__gt=timezone.now())),
            arrived=Count("pk"),
        )
    )
    counts = {pk: numbers for pk, *numbers in rows}
    return [
        ListCount(pk, number, *counts.get(pk, (0, 0, 0)))
        for pk, number in study.lists.values_list("pk", "number")
    ]


def check_admission(study: Study, kind: str) -> None:
    """Previews are always let in, and dry runs until the study closes; neither needs a place."""
    if kind == Participation.Kind.PREVIEW:
        return
    if study.state == Study.State.CLOSED:
        raise NotAdmittedError("closed")
    if kind == Participation.Kind.SIMULATED:
        return
    if study.state == Study.State.DRAFT:
        raise NotAdmittedError("draft")
    if study.places is not None and sum(c.taken for c in count_lists(study, kind)) >= study.places:
        raise NotAdmittedError("full")


def find_participation(study: Study, *, kind: str, ticket: str) -> Participation | None:
    return Participation.objects.filter(token=_token(study, kind, ticket)).first()


@transaction.atomic
def enrol_participant(
    study: Study, *, kind: str, ticket: str, list_number: int | None = None
) -> Participation:
    """Record consent and plan the trials. One ticket gives one participation, however often sent.

    The newcomer gets the list with the fewest people of their kind who finished or are active.
    """
    study = lock_study(study)
    if earlier := find_participation(study, kind=kind, ticket=ticket):
        return earlier
    check_admission(study, kind)

    lists = count_lists(study, kind)
    chosen = min(lists, key=lambda c: (c.number != list_number, c.taken, c.finished, c.arrived))
    number = (study.participations.filter(kind=kind).aggregate(n=Max("number"))["n"] or 0) + 1
    stimuli = study.lists.get(pk=chosen.pk).stimuli.order_by("item__position")
    roles = dict(stimuli.values_list("pk", "item__role"))
    order = trial_order(
        [pk for pk, role in roles.items() if role == Item.Role.PRACTICE],
        [pk for pk, role in roles.items() if role != Item.Role.PRACTICE],
        seed=f"{study.seed}/{kind}/{number}",
    )
    # Sorting by arrival makes resampling, which sorts participants, the same on every installation.
    pseudonym = f"{_PREFIXES[kind]}{number:04d}-{secrets.token_hex(4)}"
    participation = Participation.objects.create(
        study=study,
        participant=Participant.objects.create(
            project_id=study.dataset.project_id, pseudonym=pseudonym
        ),
        stimulus_list_id=chosen.pk,
        kind=kind,
        number=number,
        token=_token(study, kind, ticket),
        trial_count=len(order),
        expires_at=timezone.now() + IDLE_LIMIT,
    )
    Trial.objects.bulk_create(
        Trial(participation=participation, position=position, stimulus_id=pk)
        for position, pk in enumerate(order, start=1)
    )
    return participation


def _token(study: Study, kind: str, ticket: str) -> str:
    digest = salted_hmac("participation", f"{study.pk}/{kind}/{ticket}", algorithm="sha256")
    return digest.hexdigest()[:32]
