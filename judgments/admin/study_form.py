"""The form of a study's Task step."""

from typing import Any

from django import forms
from django.forms.boundfield import BoundField
from django.http import QueryDict
from django.utils.text import slugify

from judgments.admin.contrast_form import ContrastForm
from judgments.domain import wording
from judgments.domain.datasets import target_levels
from judgments.domain.studies import EDITABLE_AFTER_PUBLISHING, MAX_TRIALS
from judgments.models import Dataset, Study
from judgments.models.studies import CONFIDENCE_LABELS, new_completion_code

_MARKDOWN = "Markdown works here: **bold**, *italic*, lists and links."
_COPIED = ("title", "slug", "task", "question", "consent", "instructions", "completion_code")
_NUMBERS = ("items_per_list", "places")


class StudyForm(ContrastForm):
    title = forms.CharField(
        max_length=200, help_text="Participants see it, so do not give the hypothesis away."
    )
    slug = forms.SlugField(
        max_length=60,
        required=False,
        label="Name in the link (optional)",
        help_text="Letters, digits and hyphens. By default it is made from the title.",
    )
    task = forms.ChoiceField(choices=Study.Task.choices, widget=forms.RadioSelect)
    points = forms.IntegerField(min_value=2, max_value=10, required=False, label="Points")
    labels = forms.CharField(
        required=False,
        max_length=1000,
        help_text="One on each line, from worst to best: two for the ends, or one for every point.",
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )
    question = forms.CharField(max_length=300, help_text="Shown under every sentence.")
    consent = forms.CharField(
        max_length=20_000,
        label="Consent form",
        help_text=f"Add who you are and what your ethics board requires. {_MARKDOWN}",
        widget=forms.Textarea({"rows": 7, "dir": "auto"}),
    )
    instructions = forms.CharField(
        max_length=20_000,
        help_text="Sayso adds which keys to press.",
        widget=forms.Textarea({"rows": 7, "dir": "auto"}),
    )
    completion_code = forms.CharField(
        max_length=100, help_text="Shown once every answer is stored. Paste your panel’s, if any."
    )
    places = forms.IntegerField(
        min_value=1,
        max_value=1_000_000,
        required=False,
        label="Places (optional)",
        help_text="Nobody new is let in while this many have finished or are taking part.",
    )
    items_per_list = forms.IntegerField(
        min_value=1,
        max_value=MAX_TRIALS,
        required=False,
        label="Item sets per participant (optional)",
        help_text="By default, all. A lower number spreads large materials over more lists.",
    )

    def __init__(self, data: QueryDict | None, *, dataset: Dataset, study: Study | None) -> None:
        self._study = study
        super().__init__(data, initial=self._initial(study))
        self.offer(target_levels(dataset))
        if study:
            self.start_from(study.contrast_factor, study.signal, study.noise)
        self.is_frozen = study is not None and study.state != Study.State.DRAFT
        for name, each in self.fields.items():
            each.disabled = self.is_frozen and name not in EDITABLE_AFTER_PUBLISHING

    def _initial(self, study: Study | None) -> dict[str, Any]:
        initial: dict[str, Any] = {"points": 7, "labels": "\n".join(wording.LIKERT_ENDS)}
        if study is None:
            return initial | {
                "task": Study.Task.YES_NO,
                "question": wording.QUESTIONS[Study.Task.YES_NO],
                "consent": wording.CONSENT,
                "instructions": wording.INSTRUCTIONS,
                "completion_code": new_completion_code(),
            }
        if not study.has_confidence:
            initial = {"points": len(study.labels), "labels": "\n".join(filter(None, study.labels))}
        return initial | {name: getattr(study, name) for name in (*_COPIED, *_NUMBERS)}

    def groups(self) -> list[tuple[str, list[BoundField]]]:
        layout = {
            "Name": ["title", "slug"],
            "Task": ["task", "points", "labels", "question"],
            "Signal and noise": ["contrast_factor", "signal", "noise"],
            "What participants read": ["consent", "instructions", "completion_code"],
            "Size": ["places", "items_per_list"],
        }
        return [(title, [self[name] for name in names]) for title, names in layout.items()]

    def clean(self) -> dict[str, Any]:
        """Leave in ``cleaned_data`` exactly the settings of a study."""
        data = super().clean()
        points, lines = data.pop("points", None), data.get("labels", "")
        data["labels"] = list(CONFIDENCE_LABELS)
        if data.get("task") == Study.Task.LIKERT and "points" not in self.errors:
            self._clean_scale(points, [line.strip() for line in lines.splitlines() if line.strip()])
        if data.get("slug") == "":
            data["slug"] = self._free_slug(data.get("title", ""))
        for name in {"consent", "instructions"} & data.keys():
            data[name] = data[name].replace("\r\n", "\n")
        if self.is_frozen:
            return {name: data[name] for name in EDITABLE_AFTER_PUBLISHING & data.keys()}
        return data

    def _clean_scale(self, points: int | None, labels: list[str]) -> None:
        if points is None:
            self.add_error("points", "Say how many points the scale has, from 2 to 10.")
        elif len(labels) == points:
            self.cleaned_data["labels"] = labels
        elif len(labels) in (0, 2):
            worst, best = labels or ("", "")
            self.cleaned_data["labels"] = [worst, *[""] * (points - 2), best]
        else:
            found = f"Found {len(labels)} for {points} points."
            self.add_error("labels", f"{found} Give two, for the ends, or one for every point.")

    def _free_slug(self, title: str) -> str:
        stem = slugify(title)[:50].strip("-") or "study"
        others = Study.objects.exclude(pk=self._study.pk if self._study else 0)
        taken = set(others.filter(slug__startswith=stem).values_list("slug", flat=True))
        candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
        return next(slug for slug in candidates if slug not in taken)
