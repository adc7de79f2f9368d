"""Decide on submissions, and pay. Either everyone who was chosen gets the order, or nobody."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judgments.domain.raters import digest
from judgments.domain.recruiting.budget import require_within_cap
from judgments.domain.recruiting.orders import (
    PAYING,
    lock_recruitment,
    place_order,
    record_success,
    withdraw,
)
from judgments.domain.recruiting.platforms import (
    MTURK,
    PROLIFIC,
    SONA,
    has_api,
    money,
    name_of,
    title_of,
)
from judgments.domain.recruiting.standing import REVIEWS
from judgments.integrations.recruiting import mturk, prolific
from judgments.integrations.recruiting.base import Kind, Status, in_units
from judgments.models import Order, Recruitment, Study, Submission, User
from sayso import InputError
from sayso.io.export import csv_lines

MAX_BONUS_CENTS = 50_000
MAX_MESSAGE = 900
# The statuses from which each platform takes each decision.
_DECIDABLE: dict[tuple[str, Kind], tuple[Status, ...]] = {
    (PROLIFIC, Kind.APPROVE): (Status.SUBMITTED, Status.ACTIVE, Status.TIMED_OUT),
    (PROLIFIC, Kind.REJECT): (Status.SUBMITTED,),
    (PROLIFIC, Kind.ASK_RETURN): (Status.SUBMITTED, Status.ACTIVE),
    (MTURK, Kind.APPROVE): (Status.SUBMITTED, Status.REJECTED),
    (MTURK, Kind.REJECT): (Status.SUBMITTED,),
    (SONA, Kind.APPROVE): (Status.SUBMITTED, Status.ACTIVE),
}


def decisions_for(recruitment: Recruitment) -> list[Kind]:
    return [kind for platform, kind in _DECIDABLE if platform == recruitment.platform]


def label_of(submission: Submission) -> str:
    """The pseudonym, since platform IDs stay out of messages and of the ledger."""
    sitting = submission.participation
    return sitting.participant.pseudonym if sitting else f"submission {submission.pk}"


def _chosen(
    recruitment: Recruitment, keys: Sequence[int], obstacle: Callable[[Submission], str]
) -> list[Submission]:
    if not (chosen := list(recruitment.submissions.filter(pk__in=keys))):
        raise InputError("Tick at least one person.")
    problems = []
    for each in chosen:
        if not each.worker:
            problems.append(f"{label_of(each)}: their IDs are erased.")
        elif has_api(recruitment) and not each.is_listed:
            problems.append(
                f"{label_of(each)}: {name_of(recruitment)} has no submission of theirs."
            )
        elif reason := obstacle(each):
            problems.append(f"{label_of(each)}: {reason}.")
    if problems:
        raise InputError("Nothing was ordered. Untick these, and try again.", problems)
    return chosen


@transaction.atomic
def decide_submissions(
    recruitment: Recruitment, keys: Sequence[int], kind: Kind, *, author: User, text: str = ""
) -> int:
    """Approve, reject or ask for a return; say how many orders that took. A repeat takes none."""
    recruitment = lock_recruitment(recruitment)
    if kind not in decisions_for(recruitment):
        raise InputError(f"Sayso cannot do this on {name_of(recruitment)}.")
    is_long = (recruitment.platform, kind) == (PROLIFIC, Kind.REJECT)
    least = prolific.SHORTEST_REJECTION if is_long else int(kind != Kind.APPROVE)
    if not least <= len(text := text.strip()) <= MAX_MESSAGE:
        raise InputError(f"Give them a reason of {least} to {MAX_MESSAGE} characters.")
    reviews = recruitment.orders.filter(kind__in=REVIEWS)
    repeats = set(reviews.filter(kind=kind, state__in=Order.STANDING).values_list("submission"))
    pending = set(reviews.filter(state__in=Order.UNSETTLED).values_list("submission"))

    def obstacle(each: Submission) -> str:
        if (each.pk,) in repeats:
            return ""
        if (each.pk,) in pending:
            return "another decision is on its way"
        is_decidable = each.status in _DECIDABLE[recruitment.platform, kind]
        return "" if is_decidable else f"their submission is {each.status.replace('_', ' ')}"

    new = [each for each in _chosen(recruitment, keys, obstacle) if (each.pk,) not in repeats]
    for each in new:
        if kind == Kind.APPROVE:
            order_reward(recruitment, each, author.username)
        else:
            place_order(recruitment, kind, each, text=text, ordered_by=author.username)
    return len(new)


def order_reward(recruitment: Recruitment, submission: Submission, by: str) -> Order:
    return place_order(
        recruitment,
        Kind.APPROVE,
        submission,
        cents=recruitment.reward_cents,
        fee_cents=recruitment.fee_cents,
        memo={"was_rejected": submission.status == Status.REJECTED},
        ordered_by=by,
    )


def record_reward(recruitment: Recruitment, submission: Submission, by: str) -> None:
    """Enter an approval that has been made, by an order of ours or elsewhere."""
    order = submission.orders.filter(kind=Kind.APPROVE, state__in=Order.STANDING).first()
    if order and order.state == Order.State.QUEUED and not order.sent_at:
        withdraw(order)
        order = None
    record_success(order or order_reward(recruitment, submission, by))


@transaction.atomic
def record_as_paid(recruitment: Recruitment, keys: Sequence[int], *, author: User) -> None:
    recruitment = lock_recruitment(recruitment)
    if has_api(recruitment):
        raise InputError(f"Sayso learns from {name_of(recruitment)} who was paid there.")
    for each in _chosen(recruitment, keys, lambda _: ""):
        record_reward(recruitment, each, f"{author.username}, on {name_of(recruitment)}")


@transaction.atomic
def record_as_unpaid(recruitment: Recruitment, keys: Sequence[int], *, author: User) -> None:
    """They leave the approval list, and no longer hold up the erasure of IDs."""
    recruitment = lock_recruitment(recruitment)
    if has_api(recruitment):
        raise InputError(f"Reject them, or ask for a return, on {name_of(recruitment)}.")
    paid = recruitment.orders.filter(kind=Kind.APPROVE, state__in=Order.STANDING)

    def obstacle(each: Submission) -> str:
        return "they are paid, or about to be" if paid.filter(submission=each).exists() else ""

    for each in _chosen(recruitment, keys, obstacle):
        record_success(place_order(recruitment, Kind.REJECT, each, ordered_by=author.username))


def fee_on(recruitment: Recruitment, cents: int) -> int:
    """On Prolific, in the reward's proportion until it names the fee."""
    if recruitment.platform == MTURK:
        return mturk.fee_for(cents)
    return -(-cents * recruitment.fee_cents // max(recruitment.reward_cents, 1))


@transaction.atomic
def order_bonuses(
    recruitment: Recruitment, keys: Sequence[int], *, cents: int, text: str, once: str, author: User
) -> int:
    """``once`` comes with the form, so that sending that twice pays once."""
    recruitment = lock_recruitment(recruitment)
    if not has_api(recruitment):
        raise InputError(f"Pay bonuses on {name_of(recruitment)} itself.")
    if not 0 < cents <= MAX_BONUS_CENTS or not 0 < len(text := text.strip()) <= MAX_MESSAGE:
        most = money(MAX_BONUS_CENTS, recruitment.currency)
        raise InputError(f"A bonus needs a reason, and an amount of up to {most}.")
    terms: dict[str, Any] = {"cents": cents, "fee_cents": fee_on(recruitment, cents)}
    count = 0
    for each in _chosen(recruitment, keys, lambda _: ""):
        if not Order.objects.filter(token=(token := digest("bonus", f"{once}/{each.pk}"))).exists():
            details = {"token": token, "text": text, "ordered_by": author.username}
            place_order(recruitment, Kind.BONUS, each, **terms, **details)
            count += 1
    require_within_cap(recruitment.study)
    return count


def orders_of(study: Study) -> QuerySet[Order]:
    related = ("recruitment", "submission__participation__participant")
    return Order.objects.filter(recruitment__study=study).select_related(*related)


def ledger_of(study: Study) -> QuerySet[Order]:
    return orders_of(study).filter(kind__in=PAYING)


def payment_name(order: Order) -> str:
    if order.kind == Kind.BONUS:
        return "bonus"
    return "credit" if order.recruitment.platform == SONA else "reward"


def ledger_csv(study: Study) -> Iterator[str]:
    header = "participant platform payment amount fee currency state ordered_by decided_by reason"

    def row(order: Order) -> list[object]:
        assert order.submission
        times = (order.ordered_at, order.settled_at)
        return [
            *(label_of(order.submission), title_of(order.recruitment), payment_name(order)),
            *(in_units(order.cents), in_units(order.fee_cents), order.recruitment.currency),
            *(order.state, order.ordered_by, order.decided_by, order.text),
            *(time and timezone.localtime(time).isoformat(timespec="seconds") for time in times),
        ]

    rows = map(row, ledger_of(study).iterator())
    return csv_lines([*header.split(), "ordered_at", "settled_at"], rows)
