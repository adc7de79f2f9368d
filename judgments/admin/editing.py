"""Edit one item set, filler or practice sentence."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from judgments.admin.common import get_dataset, page
from judgments.domain.editing import blank_stimuli, delete_item, save_item
from judgments.models import Dataset, Item, Stimulus
from sayso import InputError
from sayso.limits import MAX_CHARACTERS


class ItemForm(forms.Form):
    label = forms.CharField(max_length=100, label="Number or name of the item")

    def __init__(self, *args: Any, label: str, stimuli: list[Stimulus], columns: list[str]) -> None:
        super().__init__(*args)
        self.fields["label"].initial = label
        self._stimuli, self._columns = stimuli, columns
        for place, stimulus in enumerate(stimuli):
            self.fields[f"text{place}"] = forms.CharField(
                max_length=MAX_CHARACTERS,
                required=not stimulus.is_dropped,  # An engine may have returned nothing.
                label=stimulus.condition,
                initial=stimulus.text,
                widget=forms.Textarea({"rows": 2, "dir": "auto", "class": "sentence"}),
            )
            for index, column in enumerate(columns):
                self.fields[f"level{place}_{index}"] = forms.CharField(
                    required=False,
                    label=f"{column} of {stimulus.condition}",
                    initial=stimulus.levels.get(column),
                )

    def versions(self) -> dict[str, tuple[str, dict[str, str]]]:
        found = {}
        for place, stimulus in enumerate(self._stimuli):
            given = {c: self.cleaned_data[f"level{place}_{n}"] for n, c in enumerate(self._columns)}
            levels = {name: level for name, level in (stimulus.levels | given).items() if level}
            found[stimulus.condition] = (
                self.cleaned_data[f"text{place}"].replace("\r\n", "\n"),
                levels,
            )
        return found


def edit_item(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk, edit=True)
    wanted, role = request.GET.get("item", ""), request.GET.get("role", Item.Role.FILLER)
    if role not in Item.Role.values or not (wanted.isdecimal() or wanted == ""):
        raise Http404
    item = get_object_or_404(dataset.items, pk=wanted[:18]) if wanted else None
    stimuli = list(item.stimuli.order_by("pk")) if item else blank_stimuli(dataset, role)
    is_uploaded = dataset.kind == Dataset.Kind.UPLOADED
    columns = [c for c in dataset.columns if is_uploaded and c not in dict(dataset.factors)]
    form = ItemForm(
        request.POST or None, label=item.label if item else "", stimuli=stimuli, columns=columns
    )
    try:
        if item and "delete" in request.POST:
            delete_item(item)
        elif form.is_valid():
            label = form.cleaned_data["label"]
            save_item(dataset, item, label=label, role=role, versions=form.versions())
        else:
            return page(request, "item", dataset.project, dataset=dataset, item=item, form=form)
    except InputError as error:
        return page(
            request, "item", dataset.project, dataset=dataset, item=item, form=form, error=error
        )
    messages.success(request, "The materials are changed.")
    return redirect("admin:dataset", pk)
