"""Give a newcomer a list and an order of trials, and take their background and their comment."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judgments.domain.exclusions import apply_rules
from judgments.domain.places import ListCount, count_lists
from judgments.domain.questionnaire import SCREEN, Reply, as_text, failed_questions, questions_of
from judgments.domain.studies import lock_study
from judgments.models import Participant, Participation, Profile, Study, Trial
from sayso import InputError
from sayso.design.orders import trial_order
from sayso.design.quotas import open_lists

MAX_COMMENT = 5000
_PREFIXES = {"real": "p", "simulated": "simulated-", "preview": "preview-"}


class NotAdmittedError(Exception):
    """``reason`` is draft, paused, closed or full."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Arrival:
    """What the consent form brought along.

    ``simulator`` is careful or careless for the people of `sayso simulate`. They skip the
    questionnaire, and rules apply only to the careless ones.
    """

    browser: str = ""
    filled_hidden_field: bool = False
    list_number: int | None = None
    simulator: str = ""


def admitting_lists(study: Study, kind: str) -> list[ListCount]:
    """Previews are always let in, and dry runs until the study closes; neither needs a place."""
    if kind == Participation.Kind.REAL and study.state != Study.State.PUBLISHED:
        raise NotAdmittedError(study.state)
    if kind == Participation.Kind.SIMULATED and study.state == Study.State.CLOSED:
        raise NotAdmittedError(study.state)
    lists = count_lists(study, kind)
    places = study.places if kind == Participation.Kind.REAL else None
    has_place = open_lists([each.taken for each in lists], places)
    if not any(has_place):
        raise NotAdmittedError("full")
    return [each for each, is_open in zip(lists, has_place, strict=True) if is_open]


def find_participation(study: Study, *, kind: str, ticket: str) -> Participation | None:
    return Participation.objects.filter(token=_token(study, kind, ticket)).first()


@transaction.atomic
def enrol_participant(
    study: Study, *, kind: str, ticket: str, arrival: Arrival | None = None
) -> Participation:
    """Record consent and plan the trials. One ticket gives one participation, however often sent.

    The newcomer gets the list with the fewest usable people of their kind, finished or active.
    """
    study, arrival = lock_study(study), arrival or Arrival()
    if earlier := find_participation(study, kind=kind, ticket=ticket):
        return earlier
    wanted = arrival.list_number if kind == Participation.Kind.PREVIEW else None
    simulator = arrival.simulator if kind == Participation.Kind.SIMULATED else ""
    lists = admitting_lists(study, kind)
    chosen = min(lists, key=lambda c: (c.number != wanted, c.taken, c.finished, c.dropped))
    number = (study.participations.filter(kind=kind).aggregate(n=Max("number"))["n"] or 0) + 1
    asks_first = study.questionnaire and not simulator
    sitting = Participation(
        study=study,
        stimulus_list=study.lists.get(pk=chosen.pk),
        kind=kind,
        number=number,
        token=_token(study, kind, ticket),
        stage=Participation.Stage.QUESTIONNAIRE if asks_first else Participation.Stage.TRIALS,
        is_exempt=simulator == "careful",
        expires_at=timezone.now() + timedelta(minutes=study.idle_minutes),
    )
    slots = sitting.stimulus_list.slots
    order = trial_order(slots, study.constraints, seed=sitting.seed_for("order"))
    # Sorting by arrival makes resampling, which sorts participants, the same on every installation.
    pseudonym = f"{_PREFIXES[kind]}{number:04d}-{secrets.token_hex(4)}"
    project = study.dataset.project_id
    sitting.participant = Participant.objects.create(project_id=project, pseudonym=pseudonym)
    sitting.trial_count = len(order)
    sitting.save()
    Profile.objects.create(
        participation=sitting,
        consent=study.consent,
        browser=_digest("browser", f"{project}/{arrival.browser}") if arrival.browser else "",
        filled_hidden_field=arrival.filled_hidden_field,
    )
    Trial.objects.bulk_create(
        Trial(
            participation=sitting,
            position=position,
            stimulus_id=slot.stimulus,
            other_id=slot.other,
            role=slot.role,
            block=slot.block,
        )
        for position, slot in enumerate(order, start=1)
    )
    if arrival.browser and study.rules.get("repeats"):
        apply_rules(study, study.participations.filter(pk=sitting.pk))
    return sitting


@transaction.atomic
def record_background(sitting: Participation, replies: Mapping[str, Reply]) -> None:
    """The first replies stand, so going back does not get someone past the screening."""
    study, stages = sitting.study, Participation.Stage
    own = study.participations.filter(pk=sitting.pk)
    is_first = own.filter(stage=stages.QUESTIONNAIRE).update(
        stage=stages.SCREENED_OUT if failed_questions(study, replies, SCREEN) else stages.TRIALS,
        expires_at=timezone.now() + timedelta(minutes=study.idle_minutes),
    )
    if is_first:
        typed = (
            as_text(replies.get(q.name)) for q in questions_of(study) if q.kind == "identifier"
        )
        identity = "".join(next(typed, "").casefold().split())
        Profile.objects.filter(pk=sitting.pk).update(
            background=dict(replies),
            identity=identity and _digest("identity", f"{study.dataset.project_id}/{identity}"),
        )
        apply_rules(study, own)


@transaction.atomic
def record_comment(sitting: Participation, comment: str) -> None:
    """A second comment is added to the first, and a repeated one is not."""
    if not (sitting.finished_at and sitting.study.asks_comment):
        raise InputError("A comment can be left only at the end of a study that asks for one.")
    profile = Profile.objects.select_for_update().get(pk=sitting.pk)
    comment = comment.replace("\r\n", "\n").replace("\0", "").strip()
    if not profile.comment.endswith(comment):
        profile.comment = f"{profile.comment}\n\n{comment}".strip()
    if len(comment) > MAX_COMMENT or len(profile.comment) > 4 * MAX_COMMENT:
        raise InputError(f"A comment can have up to {MAX_COMMENT:,} characters.")
    profile.save(update_fields=["comment"])


def _token(study: Study, kind: str, ticket: str) -> str:
    return _digest("participation", f"{study.pk}/{kind}/{ticket}")


def _digest(purpose: str, value: str) -> str:
    return salted_hmac(purpose, value, algorithm="sha256").hexdigest()[:32]
