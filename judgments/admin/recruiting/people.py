"""Decide on the people who were ticked, after a page that says what will happen."""

import re
import secrets
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from judgments.admin.common import csv_download, get_recruitment, researcher
from judgments.admin.recruiting.fields import MoneyField
from judgments.admin.recruiting.recruitment import offer_page
from judgments.admin.study_forms.base import passage
from judgments.domain.recruiting import identities, payments
from judgments.domain.recruiting.standing import standing_as
from judgments.integrations.recruiting.base import Kind
from judgments.models import Recruitment, User
from sayso import InputError
from sayso.wording import counted

ACTIONS = {
    "approve": "Approve",
    "reject": "Reject",
    "ask_return": "Ask for a return from",
    "bonus": "Pay a bonus to",
    "record": "Record as paid",
    "waive": "Record as not to be paid",
    "erase": "Erase the IDs of",
}


class DecisionForm(forms.Form):
    cents = MoneyField(
        "Bonus for each person", payments.MAX_BONUS_CENTS, "In pounds or dollars, as in 0.50."
    )
    text = passage(
        "Reason", "They may be shown it.", rows=3, most=payments.MAX_MESSAGE, required=True
    )
    once = forms.CharField(max_length=32, widget=forms.HiddenInput)

    def __init__(self, data: Any, action: str) -> None:
        super().__init__(data, initial={"once": secrets.token_hex(16)})
        if action != "bonus":
            del self.fields["cents"]
        if action not in ("bonus", "reject", "ask_return"):
            del self.fields["text"]


@require_POST
def recruitment_decide(request: HttpRequest, pk: int) -> HttpResponse:
    offer = get_recruitment(request, pk)
    action, _, whom = request.POST.get("action", "").partition(":")
    keys = {int(key) for key in re.findall("[0-9]{1,18}", " ".join(request.POST.getlist("who")))}
    pool = standing_as(offer, "to_pay") if whom == "all" else offer.submissions.all()
    people = [s for s in pool.select_related("participation__participant") if whom or s.pk in keys]
    if action not in ACTIONS or not people:
        messages.error(request, "Tick at least one person.")
        return redirect("admin:recruitment", pk)

    form, error = DecisionForm(request.POST if "once" in request.POST else None, action), None
    chosen, cents = [each.pk for each in people], offer.reward_cents * (action == "approve")
    fee = offer.fee_cents * (action == "approve")
    if form.is_valid():
        cents = form.cleaned_data.get("cents", cents)
        fee = payments.fee_on(offer, cents) if action == "bonus" else fee
        # A bonus is confirmed with its total in sight, so that 150 is not paid for 1.50.
        if action != "bonus" or request.POST.get("seen") == str(cents):
            try:
                done = _decide(offer, chosen, action, researcher(request), **form.cleaned_data)
            except InputError as refusal:
                error = refusal
            else:
                messages.success(request, done)
                return redirect("admin:recruitment", pk)
    return offer_page(
        request,
        offer,
        "decide",
        action=action,
        verb=ACTIONS[action],
        names=[payments.label_of(each) for each in people],
        who=",".join(map(str, chosen)),
        form=form,
        error=error,
        cents=cents,
        total=len(people) * (cents + fee),
    )


def _decide(offer: Recruitment, keys: list[int], action: str, author: User, **given: Any) -> str:
    if action == "erase":
        identities.erase_people(offer, keys)
        return "Their IDs are erased."
    if action == "record":
        payments.record_as_paid(offer, keys, author=author)
        return "They are in the ledger as paid."
    if action == "waive":
        payments.record_as_unpaid(offer, keys, author=author)
        return "They are recorded as not to be paid."
    if action == "bonus":
        count = payments.order_bonuses(offer, keys, author=author, **given)
    else:
        text = given.get("text", "")
        count = payments.decide_submissions(offer, keys, Kind(action), author=author, text=text)
    return f"Placed {counted(count, 'order')}." if count else "That had been ordered already."


def recruitment_ids(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    offer = get_recruitment(request, pk, edit=True)
    return csv_download(identities.identities_csv(offer), f"{offer.study.slug}-platform-ids.csv")
