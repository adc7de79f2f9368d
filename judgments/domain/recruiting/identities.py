"""Platform IDs: the one table that has them, and their erasure."""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import CharField, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from judgments.domain.questionnaire import questions_of
from judgments.domain.recruiting.budget import LIVE, holdings
from judgments.domain.recruiting.orders import lock_recruitment
from judgments.domain.recruiting.payments import label_of
from judgments.domain.recruiting.standing import FINISHED, STANDINGS, with_standing
from judgments.domain.studies import lock_study
from judgments.integrations.recruiting.base import Status
from judgments.models import Order, Profile, Recruitment, Study, Submission
from sayso import InputError
from sayso.io.export import csv_lines


def identities_csv(recruitment: Recruitment) -> Iterator[str]:
    header = ["participant", "platform_id", "submission_id", "status", "code", "standing"]
    rows = with_standing(recruitment.submissions.all()).values_list(
        "participation__participant__pseudonym", "worker", "remote_id", "status", "code", "standing"
    )
    return csv_lines(header, ([*row[:-1], STANDINGS[row[-1]].title] for row in rows))


@transaction.atomic
def erase_people(recruitment: Recruitment, keys: Sequence[int]) -> None:
    """The hash of their submission stays, or the next look at the platform would restore them."""
    recruitment = lock_recruitment(recruitment)
    if not (chosen := recruitment.submissions.filter(pk__in=keys)):
        raise InputError("Tick at least one person.")
    same = Submission.objects.filter(recruitment__study=recruitment.study)
    rows = same.filter(worker__in=chosen.exclude(worker="").values("worker"))
    chosen = Submission.objects.filter(pk__in=list(rows.values_list("pk", flat=True)))
    erase_ids(
        recruitment.study, chosen, Profile.objects.filter(participation__submission__in=chosen)
    )


@transaction.atomic
def erase_study(study: Study) -> None:
    """Every ID, typed ones too, and every hash of one. The platforms are then left alone."""
    study = lock_study(study)
    for each in study.recruitments.all():
        if each.state in LIVE or any(holding.is_offered for holding in holdings(each)):
            raise InputError("Stop recruiting first, under Platforms.")
    everyone = Submission.objects.filter(recruitment__study=study)
    erase_ids(study, everyone, Profile.objects.filter(participation__study=study))
    everyone.update(key=Cast("pk", CharField()))
    study.recruitments.update(erased_at=timezone.now(), due_at=None, sealed="")


def erase_ids(study: Study, submissions: QuerySet[Submission], profiles: QuerySet[Profile]) -> None:
    is_working = Q(status=Status.ACTIVE, participation__expires_at__gt=timezone.now())
    is_owed = (FINISHED & Q(status=Status.ACTIVE)) | Q(status=Status.SUBMITTED)
    is_ordered = Q(orders__state__in=[*Order.UNSETTLED, Order.State.FAILED])
    needed = submissions.filter(is_working | is_owed | is_ordered)
    if problems := [
        f"{label_of(each)} is working, or not yet paid or decided." for each in needed.distinct()
    ]:
        raise InputError("Nothing was erased, since these IDs are needed to pay.", problems)
    # People do paste their ID where the completion code belongs.
    submissions.update(worker="", remote_id="", code="")
    typed = {question.name for question in questions_of(study) if question.kind == "identifier"}
    profiles.update(identity="")
    for profile in profiles if typed else []:
        profile.background = {n: r for n, r in profile.background.items() if n not in typed}
        profile.save(update_fields=["background"])
