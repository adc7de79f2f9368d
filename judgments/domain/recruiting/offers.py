"""Offer a study on a platform; pause, stop and delete the offer. Nothing here spends money."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from judgments.domain import studies
from judgments.domain.recruiting.accounts import asking, recruiter_of, seal
from judgments.domain.recruiting.budget import LIVE, holdings
from judgments.domain.recruiting.orders import OPENING, lock_recruitment, place_order, withdraw
from judgments.domain.recruiting.platforms import (
    MTURK,
    PROLIFIC,
    has_api,
    offer_of,
    public_address,
)
from judgments.domain.recruiting.standing import UNSUBMITTED
from judgments.integrations.recruiting.base import Kind, State, Status
from judgments.models import Order, Posting, Recruitment, Study, User
from sayso import InputError


def create_recruitment(
    study: Study,
    platform: str,
    *,
    author: User,
    settings: dict[str, Any],
    secret: str = "",
    replaces: Recruitment | None = None,
    **terms: Any,
) -> Recruitment:
    """A draft where Sayso does the posting, and otherwise a link that is open at once."""
    if not replaces:
        require_published(study)
    new = Recruitment(
        study=study,
        platform=platform,
        settings=settings | {"address": public_address(), "author": author.username},
        sealed=secret and seal(secret),
        state=State.DRAFT,
        created_at=timezone.now(),
        **terms,
    )
    if has_api(new):
        with asking():
            quote = recruiter_of(new).quote(offer_of(new), new.places)
        new.currency = quote.currency
        new.fee_cents = max(-(-quote.total_cents // new.places) - new.reward_cents, 0)
    else:
        new.state, new.published_by, new.due_at = State.OPEN, author.username, timezone.now()

    with transaction.atomic():
        study = studies.lock_study(study)
        if replaces and has_api(new):
            delete_recruitment(replaces, author=author)
        elif replaces:  # A link is changed in place, as the platform has it and people use it.
            old = study.recruitments.get(pk=replaces.pk)
            new.pk, new.settings = old.pk, old.settings | new.settings
            for name in ("key", "state", "published_by", "created_at", "ended_at", "erased_at"):
                setattr(new, name, getattr(old, name))
        _require_one_currency(new)
        new.save()
        if platform == PROLIFIC:
            earlier = Posting.objects.filter(
                recruitment__study__in=[study.pk, *settings["blocks"]],
                recruitment__platform=PROLIFIC,
                state__in=[*LIVE, State.ENDED],
            )
            blocked = list(earlier.values_list("remote_id", flat=True))
            posting = new.postings.create(state=State.DRAFT, places=new.places)
            details = {"places": new.places, "memo": {"blocked": blocked}}
            place_order(new, Kind.CREATE, posting, ordered_by=author.username, **details)
    return new


def require_published(study: Study) -> None:
    if study.state != Study.State.PUBLISHED:
        step = "Publish" if study.is_draft else "Reopen"
        raise InputError(f"{step} the study first, under Link.")


def _require_one_currency(new: Recruitment) -> None:
    """Or its cap and its totals would mean nothing."""
    others, currency = new.study.recruitments.exclude(key=new.key), new.currency
    others.filter(state=State.DELETED, submissions=None).update(currency="")
    other = others.exclude(currency__in=["", currency]).first()
    if currency and other:
        raise InputError(
            f"This study pays in {other.currency}, and this offer would be in {currency}. "
            "Make the offer in a copy of the study."
        )


def offer_compensation(recruitment: Recruitment, *, author: User) -> Recruitment:
    """MTurk pays only for assignments, so those who submitted none get a HIT of their own."""
    offers = recruitment.study.recruitments.filter(state__in=[State.DRAFT, *LIVE])
    covered = [pk for each in offers for pk in each.settings.get("compensates", [])]
    unpaid = recruitment.submissions.filter(UNSUBMITTED).exclude(worker="").exclude(pk__in=covered)
    if recruitment.platform != MTURK or not (people := [each.pk for each in unpaid]):
        raise InputError("Nobody is left who finished, never submitted, and has no such HIT.")
    settings = recruitment.settings | {
        "title": f"Payment for: {recruitment.settings['title']}"[:128],
        "description": "You finished our study, but the HIT was not submitted. Submit this one.",
        "compensates": people,
    }
    terms: dict[str, Any] = {"places": len(people), "reward_cents": recruitment.reward_cents}
    return create_recruitment(
        recruitment.study, MTURK, author=author, settings=settings, approves_finishers=True, **terms
    )


@transaction.atomic
def halt_recruitment(recruitment: Recruitment, *, author: User, for_good: bool = True) -> None:
    """Those who have started can finish, and are paid. Only Prolific knows a pause."""
    recruitment = lock_recruitment(recruitment)
    if not has_api(recruitment):
        recruitment.state, recruitment.ended_at = State.ENDED, timezone.now()
        recruitment.save(update_fields=["state", "ended_at"])
        return
    kinds = [k for k in OPENING if k != Kind.CREATE or recruitment.platform == MTURK]
    unsent = recruitment.orders.filter(kind__in=kinds, state__in=["queued", "failed"], sent_at=None)
    for order in unsent.select_for_update():
        withdraw(order)
    kind = Kind.STOP if for_good or recruitment.platform == MTURK else Kind.PAUSE
    pending = recruitment.orders.filter(state__in=Order.UNSETTLED, submission=None)
    latest = dict(pending.values_list("posting", "kind"))
    for each in holdings(recruitment):
        if each.is_offered and latest.get(each.posting.pk) not in (kind, Kind.STOP):
            place_order(recruitment, kind, each.posting, ordered_by=author.username)


@transaction.atomic
def halt_study(study: Study, *, author: User, for_good: bool) -> None:
    """A platform would otherwise go on sending people, at a cost."""
    (studies.close_study if for_good else studies.pause_study)(study)
    for recruitment in filter(has_api, study.recruitments.all()):
        halt_recruitment(recruitment, author=author, for_good=for_good)


@transaction.atomic
def reopen_link(recruitment: Recruitment) -> None:
    recruitment = lock_recruitment(recruitment)
    if has_api(recruitment) or recruitment.erased_at:
        raise InputError("This offer cannot be reopened so. Make a new one.")
    recruitment.state, recruitment.ended_at = State.OPEN, None
    recruitment.due_at = timezone.now()
    recruitment.save(update_fields=["state", "ended_at", "due_at"])


@transaction.atomic
def delete_recruitment(recruitment: Recruitment, *, author: User) -> None:
    """Take a draft or finished HITs off the platform. Submissions and the ledger stay here."""
    recruitment = lock_recruitment(recruitment)
    held = holdings(recruitment)
    if any(each.is_offered for each in held):
        raise InputError("This offer is published. Stop it first.")
    if recruitment.submissions.filter(status__in=[Status.ACTIVE, Status.SUBMITTED]).exists():
        raise InputError("Some people are still working, or await your review. Decide those first.")
    if recruitment.platform == PROLIFIC and recruitment.state == State.ENDED:
        raise InputError("Prolific deletes only drafts.")
    unsent = recruitment.orders.filter(submission=None, state__in=["queued", "failed"])
    for order in unsent.filter(sent_at=None).select_for_update():
        withdraw(order)
    remaining = recruitment.postings.exclude(state=State.DELETED)
    for posting in remaining:
        if not posting.orders.filter(kind=Kind.DELETE, state__in=Order.UNSETTLED).exists():
            place_order(recruitment, Kind.DELETE, posting, ordered_by=author.username)
    if not remaining:
        recruitment.state = State.DELETED
        recruitment.save(update_fields=["state"])
