"""One offer on a platform: its state, its controls, and the confirmation of a cost."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from judgments.admin.common import attempt, get_recruitment, researcher
from judgments.admin.recruiting.forms import OUTCOMES
from judgments.admin.recruiting.payments import open_orders
from judgments.admin.steps import page_in_tab
from judgments.admin.study_forms.base import whole
from judgments.domain.recruiting import offers, opening, platforms, reconciling, standing
from judgments.domain.recruiting.budget import budget_of, holdings
from judgments.domain.recruiting.following import check_soon
from judgments.domain.recruiting.payments import decisions_for, orders_of
from judgments.integrations.recruiting.base import Kind, State
from judgments.models import Order, Recruitment
from sayso import InputError
from sayso.io.files import Upload

_PER_PAGE = 100


def offer_page(
    request: HttpRequest, offer: Recruitment, template: str, **context: Any
) -> HttpResponse:
    context |= {
        "offer": offer,
        "title": platforms.title_of(offer),
        "platform": platforms.name_of(offer),
        "has_api": platforms.has_api(offer),
    }
    template = f"recruiting/{template}"
    return page_in_tab(request, offer.study, "recruit", "platforms", template, **context)


def recruitment(request: HttpRequest, pk: int) -> HttpResponse:
    offer = get_recruitment(request, pk)
    if request.method == "POST":
        return _control(request, offer)
    counts, show = standing.count_standings(offer), request.GET.get("show", "")
    people = standing.with_standing(offer.submissions.select_related("participation__participant"))
    people = people.filter(standing=show) if show in counts else people
    shown = Paginator(people.order_by("-pk"), _PER_PAGE).get_page(request.GET.get("page"))
    bonuses = offer.orders.filter(kind=Kind.BONUS, state__in=Order.STANDING)
    extra = list(bonuses.values_list("submission", "cents"))
    held = holdings(offer)
    return offer_page(
        request,
        offer,
        "recruitment",
        link=platforms.link_of(offer),
        has_moved=offer.settings["address"] != settings.PUBLIC_URL,
        codes=[(OUTCOMES[o], code) for o, code in offer.settings.get("codes", {}).items() if code],
        held=held,
        budget=budget_of(offer.study),
        planned=sum(each.planned for each in held if each.posting.remote_id or each.is_offered),
        taken=sum(each.taken for each in held),
        closed_places=sum(
            max(h.planned - h.taken, 0) for h in held if h.posting.state == State.ENDED
        ),
        lacking=offer.state != State.DRAFT and held and standing.places_lacking(offer),
        warning=opening.pay_warning(offer),
        counts=counts,
        standings=[(name, standing.STANDINGS[name], count) for name, count in counts.items()],
        show=show if show in counts else "",
        shown=shown,
        rows=[
            (each, standing.STANDINGS[each.standing], sum(c for pk, c in extra if pk == each.pk))
            for each in shown
        ],
        decisions=decisions_for(offer),
        approvals=", ".join(standing.approval_list(offer)),
        **open_orders(orders_of(offer.study).filter(recruitment=offer)),
    )


def _control(request: HttpRequest, offer: Recruitment) -> HttpResponse:
    author, action = researcher(request), request.POST.get("action", "")
    if action == "compensate":
        try:
            return redirect("admin:recruitment", offers.offer_compensation(offer, author=author).pk)
        except InputError as error:
            messages.error(request, str(error))
    finish = "Those who have started can still finish."
    actions: dict[str, tuple[Callable[[], object], str]] = {
        "pause": (lambda: offers.halt_recruitment(offer, author=author, for_good=False), finish),
        "stop": (lambda: offers.halt_recruitment(offer, author=author), finish),
        "reopen": (lambda: offers.reopen_link(offer), "The link is open again."),
        "delete": (lambda: offers.delete_recruitment(offer, author=author), "Deletion is ordered."),
        "check": (lambda: check_soon(offer), "Sayso is asking now."),
        "reconcile": (lambda: _reconcile(request, offer), "The export is reconciled."),
    }
    if action in actions:
        attempt(request, *actions[action])
    return redirect("admin:recruitment", offer.pk)


def _reconcile(request: HttpRequest, offer: Recruitment) -> None:
    if not (files := request.FILES.getlist("export")):
        raise InputError("Choose the file that Prolific gave you.")
    upload = Upload(files[0].name or "The file", files[0].read(reconciling.MAX_BYTES + 1))
    reconciling.reconcile_export(offer, upload)


class AddedForm(forms.Form):
    added = whole("Places to add", 1, opening.MAX_PLACES)


def recruitment_cost(request: HttpRequest, pk: int) -> HttpResponse:
    offer, form = get_recruitment(request, pk, edit=True), AddedForm(request.GET)
    try:
        if not form.is_valid():
            raise InputError(f"Add from 1 to {opening.MAX_PLACES:,} places.")
        added = 0 if offer.state == State.DRAFT else form.cleaned_data["added"] or 0
        if request.method != "POST":
            estimate, budget = opening.estimate_opening(offer, added), budget_of(offer.study)
            after = budget.committed + estimate.quote.total_cents
            hourly = opening.hourly_cents(offer)
            return offer_page(
                request,
                offer,
                "cost",
                estimate=estimate,
                rewards=estimate.places * offer.reward_cents,
                fees=estimate.quote.total_cents - estimate.places * offer.reward_cents,
                hourly=hourly,
                warning=opening.pay_warning(offer),
                budget=budget,
                after=after,
                is_over_cap=budget.cap is not None and after > budget.cap,
            )
        confirmed = request.POST.get("confirmed", "")
        opening.open_places(offer, added=added, confirmed=confirmed, author=researcher(request))
        messages.success(request, f"Ordered. Sayso is telling {platforms.name_of(offer)}.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("admin:recruitment", pk)
