"""Place orders, and record how they ended. The caller holds the study's lock.

An order is queued while it has certainly had no effect, and sent from just before its call. One
that stays sent for long is unclear, and is shown to a person.
"""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from judgments.domain.recruiting.budget import require_within_cap
from judgments.domain.recruiting.platforms import MTURK
from judgments.domain.studies import lock_study
from judgments.integrations.recruiting.base import Kind, State, Status
from judgments.models import Order, Posting, Recruitment, Submission, User
from sayso import InputError

SET_UP_LANE = "set-up"
PAYING = (Kind.APPROVE, Kind.BONUS)
OPENING = (Kind.CREATE, Kind.PUBLISH, Kind.RESUME, Kind.ADD_PLACES)
_STATE_AFTER = {
    Kind.PUBLISH: State.OPEN,
    Kind.PAUSE: State.PAUSED,
    Kind.RESUME: State.OPEN,
    Kind.STOP: State.ENDED,
    Kind.DELETE: State.DELETED,
}
_STATUS_AFTER = {Kind.APPROVE: Status.APPROVED, Kind.REJECT: Status.REJECTED}


def lock_recruitment(recruitment: Recruitment) -> Recruitment:
    """One lock covers a study's places, its money and its people."""
    study = lock_study(recruitment.study)
    return study.recruitments.get(pk=recruitment.pk)


def place_order(
    recruitment: Recruitment, kind: Kind, about: Posting | Submission | None = None, **fields: Any
) -> Order:
    if kind in (Kind.SET_UP, Kind.QUALIFY) or about is None:
        lane = SET_UP_LANE
    elif isinstance(about, Posting):
        lane = f"posting/{about.pk}"
    else:
        lane = f"{'bonus' if kind == Kind.BONUS else 'review'}/{about.pk}"
    if kind not in (Kind.BONUS, Kind.QUALIFY):  # A new decision replaces one that failed.
        failed = recruitment.orders.filter(lane=lane, state=Order.State.FAILED)
        failed.exclude(kind=Kind.CREATE).update(state=Order.State.CANCELLED)
    if isinstance(about, Submission):
        is_own = about.recruitment_id == recruitment.pk
        fields |= {"submission": about, "posting_id": about.posting_id if is_own else None}
    else:
        fields |= {"posting": about}
    now = timezone.now()
    return recruitment.orders.create(kind=kind, lane=lane, ordered_at=now, due_at=now, **fields)


def record_success(order: Order, remote_id: str = "") -> None:
    now, own = timezone.now(), Order.objects.filter(pk=order.pk, state__in=Order.UNSETTLED)
    if not own.update(state=Order.State.DONE, error="", settled_at=now):
        return
    recruitment, kind = Recruitment.objects.filter(pk=order.recruitment_id), Kind(order.kind)
    posting = Posting.objects.filter(orders=order)
    if kind == Kind.SET_UP:
        recruitment.update(qualification=remote_id)
    elif kind == Kind.CREATE:
        is_live = order.recruitment.platform == MTURK
        posting.update(remote_id=remote_id, state=State.OPEN if is_live else State.DRAFT)
    elif kind == Kind.ADD_PLACES:
        posting.update(places=order.places, label="")
    elif kind in _STATE_AFTER:
        posting.update(state=_STATE_AFTER[kind], label="")
    elif kind in _STATUS_AFTER:
        Submission.objects.filter(orders=order).update(status=_STATUS_AFTER[kind], label="")
    if order.posting_id and not order.submission_id:
        restate(recruitment.get())
        recruitment.update(due_at=now)


def restate(recruitment: Recruitment) -> None:
    """A recruitment is as alive as the liveliest of its postings."""
    states = set(recruitment.postings.values_list("state", flat=True))
    ranked = (State.OPEN, State.PAUSED, State.ENDED, State.DRAFT, State.DELETED)
    recruitment.state = next((state for state in ranked if state in states), recruitment.state)
    has_ended = recruitment.state in (State.ENDED, State.DELETED)
    recruitment.ended_at = (recruitment.ended_at or timezone.now()) if has_ended else None
    recruitment.save(update_fields=["state", "ended_at"])


def withdraw(order: Order) -> None:
    Order.objects.filter(pk=order.pk).update(state=Order.State.CANCELLED, settled_at=timezone.now())
    if order.kind == Kind.CREATE:
        Posting.objects.filter(orders=order).update(state=State.DELETED)
        restate(Recruitment.objects.get(pk=order.recruitment_id))


@transaction.atomic
def decide_order(order: Order, decision: str, *, tries: int, author: User) -> None:
    """Send it ``again``, take it as ``done``, or ``drop`` it.

    ``tries`` is what the page showed, so that an old page cannot send a bonus once more.
    """
    recruitment = lock_recruitment(order.recruitment)
    order = Order.objects.select_for_update().get(pk=order.pk)
    is_waiting = order.state == Order.State.QUEUED and decision == "drop"
    if order.tries != tries or not (
        is_waiting or order.state in (Order.State.FAILED, Order.State.UNCLEAR)
    ):
        raise InputError("This order has changed meanwhile. Look at it again.")
    if decision != "drop" and order.submission and not order.submission.worker:
        raise InputError("This person’s IDs are erased, so the order can only be dropped.")
    if decision == "drop" and order.kind == Kind.CREATE and recruitment.platform == MTURK:
        lifetime = timedelta(days=recruitment.settings["days"])
        if order.sent_at and order.sent_at + lifetime > timezone.now():
            raise InputError(
                "This HIT may be open, and nobody would follow it. Stop the offer instead; Sayso "
                "then expires the HIT as soon as it finds it."
            )
    order.decided_by, order.tries = author.username, tries + 1
    order.state, order.error, order.due_at = Order.State.QUEUED, "", timezone.now()
    order.save()
    if decision == "drop":
        withdraw(order)
    elif decision == "done" and order.kind in PAYING:
        record_success(order)
    elif decision != "again":
        raise InputError("Choose what to do with this order.")
    elif order.kind in (*OPENING, Kind.BONUS):
        require_within_cap(recruitment.study)
