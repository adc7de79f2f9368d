"""What a study has promised to pay, and its spending cap.

The cap stops new promises. It never stops an approval: work that was offered and done is paid.
"""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, F, Q, Sum

from judgments.domain.recruiting.platforms import MTURK, has_api, money
from judgments.domain.studies import lock_study
from judgments.integrations.recruiting.base import Kind, State, Status
from judgments.models import Order, Posting, Recruitment, Study
from sayso import InputError

LIVE = (State.OPEN, State.PAUSED)
_OWED = (Status.SUBMITTED, Status.APPROVED, Status.UNKNOWN)
_TOTAL = Sum(F("cents") + F("fee_cents"), default=0)


@dataclass(frozen=True, slots=True)
class Holding:
    """``planned`` includes places that are on order; ``taken`` those who are or may be owed."""

    posting: Posting
    planned: int
    taken: int
    is_offered: bool

    @property
    def held(self) -> int:
        return max(self.planned * self.is_offered, self.taken)


@dataclass(frozen=True, slots=True)
class Budget:
    """With fees. ``committed`` includes ``paid``."""

    paid: int
    committed: int
    cap: int | None
    currency: str

    @property
    def is_over_cap(self) -> bool:
        return self.cap is not None and self.committed > self.cap


def holdings(recruitment: Recruitment) -> list[Holding]:
    is_mturk = recruitment.platform == MTURK  # It lists only those who have submitted.
    is_working = Q(status=Status.ACTIVE) & (Q() if is_mturk else Q(is_listed=True))
    owed = recruitment.submissions.filter(Q(status__in=_OWED) | is_working)
    taken = dict(owed.values_list("posting").annotate(Count("pk")).order_by())
    kinds = [Kind.PUBLISH, Kind.RESUME, Kind.ADD_PLACES, *[Kind.CREATE] * is_mturk]
    opening = recruitment.orders.filter(kind__in=kinds, state__in=Order.UNSETTLED)
    # A rejected assignment costs nothing, but its place does not come free.
    rejected = recruitment.submissions.filter(status=Status.REJECTED)
    lost = Counter(rejected.values_list("posting", flat=True) if is_mturk else [])
    ordered = dict(opening.order_by("places").values_list("posting", "places"))
    return [
        Holding(
            posting,
            max(posting.places, ordered.get(posting.pk, 0)) - lost[posting.pk],
            taken.get(posting.pk, 0),
            posting.state in LIVE or posting.pk in ordered,
        )
        for posting in recruitment.postings.all()
    ]


def budget_of(study: Study) -> Budget:
    orders, rewards, currency = Order.objects.filter(recruitment__study=study), 0, ""
    for each in study.recruitments.all():
        currency = currency or each.currency
        if has_api(each):
            places = sum(holding.held for holding in holdings(each))
        else:
            places = each.submissions.filter(status=Status.APPROVED).count()
        rewards += places * (each.reward_cents + each.fee_cents)
    bonuses = orders.filter(kind=Kind.BONUS, state__in=Order.STANDING)
    paid = orders.filter(kind__in=[Kind.APPROVE, Kind.BONUS], state=Order.State.DONE)
    return Budget(
        paid.aggregate(total=_TOTAL)["total"],
        rewards + bonuses.aggregate(total=_TOTAL)["total"],
        study.spending_cap_cents,
        currency,
    )


def require_within_cap(study: Study) -> None:
    """Call it last in the transaction that makes a promise, with the study locked."""
    budget = budget_of(study)
    if budget.cap is not None and budget.committed > budget.cap:
        total, cap = (money(cents, budget.currency) for cents in (budget.committed, budget.cap))
        raise InputError(
            f"This would commit {total} in all, over the study’s spending cap of {cap}. Nothing "
            "was ordered. Raise the cap under Payments, or order less."
        )


@transaction.atomic
def set_cap(study: Study, cents: int | None) -> None:
    budget = budget_of(study := lock_study(study))
    if cents is not None and cents < budget.committed:
        raise InputError(
            f"{money(budget.committed, budget.currency)} is committed already. Set the cap to at "
            "least that, or stop recruiting first."
        )
    Study.objects.filter(pk=study.pk).update(spending_cap_cents=cents)
