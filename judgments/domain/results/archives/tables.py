"""A study's own tables, as the rows of an archive."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from typing import Any

from judgments.domain.lists.sets import columns_of, sets_of
from judgments.domain.results.archives import contents
from judgments.domain.results.archives.amendments import described_amendments
from judgments.domain.results.archives.contents import values_of
from judgments.domain.results.archives.redaction import RESEARCHER, Redactor
from judgments.domain.results.exports import kind_of, trials_csv
from judgments.domain.results.monitor import participants_csv, with_details
from judgments.models import Exclusion, Stimulus, Study, Trial
from sayso.io.columns import BETWEEN_OPTIONS, ORDINALS
from sayso.io.export import csv_lines, unguarded
from sayso.spec.analysis_plan import AnalysisPlan
from sayso.spec.questions.base import TEXT
from sayso.spec.stored import to_stored

Rows = Iterator[Sequence[object]]

_TEXTS = ("text", *(f"{ordinal}_text" for ordinal in ORDINALS[1:]))


def _cell(value: object) -> object:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat() if isinstance(value, datetime) else value


def _changed(
    lines: Iterable[str],
    changes: Mapping[str, Callable[[str], str]],
    *,
    hides_shown_text: bool = False,
) -> Iterator[str]:
    """Apply each function to its column of a CSV table, if that has one."""
    rows = (list(map(unguarded, row)) for row in csv.reader(lines))
    header = next(rows)
    places = [(header.index(name), change) for name, change in changes.items() if name in header]
    texts = [header.index(name) for name in _TEXTS if name in header]
    shown = header.index("shown_text") if hides_shown_text and "shown_text" in header else None

    def changed(row: list[str]) -> list[str]:
        for place, change in places:
            row[place] = change(row[place])
        if shown is not None:  # A stand-in has neither marks nor placeholders.
            row[shown] = BETWEEN_OPTIONS.join(filter(None, (row[place] for place in texts)))
        return row

    return csv_lines(header, map(changed, rows))


class Tables:
    def __init__(self, study: Study, *, simulated: bool, redactor: Redactor) -> None:
        self._study, self._simulated, self._redact = study, simulated, redactor
        self.sets = sets_of(study)
        self._participations = study.participations.filter(kind=kind_of(simulated))
        datasets = [materials.dataset for materials in self.sets]
        self._stimuli = Stimulus.objects.filter(item__dataset__in=datasets).order_by("pk")
        self._ids = {pk: n for n, pk in enumerate(self._stimuli.values_list("pk", flat=True), 1)}

    def description(self) -> dict[str, Any]:
        study, spec = self._study, self._redact.spec(self._study.spec)
        history = values_of(study, contents.HISTORY)
        if study.planned_analysis:
            planned = AnalysisPlan.from_stored(study.planned_analysis)
            history["planned_analysis"] = self._redact.analysis(planned).stored()
        datasets = [materials.dataset for materials in self.sets]
        return {
            "name": study.slug,
            "specification": to_stored(spec, without=lambda setting: setting.traits.is_secret),
            "history": {
                name: value.isoformat() if isinstance(value, datetime) else value
                for name, value in history.items()
            },
            "sets": [values_of(dataset, contents.DATASET) for dataset in datasets],
            "lists": list(study.lists.values(*contents.LIST)),
            "amendments": list(described_amendments(study, datasets, self._ids, self._redact)),
        }

    def files(self) -> Iterator[tuple[str, Iterable[str]]]:
        makers = (self._materials, self._lists, self._people, self._answers, self._exclusions)
        for (path, (header, _)), rows in zip(contents.TABLES.items(), makers, strict=True):
            yield path, csv_lines(header, (list(map(_cell, row)) for row in rows()))
        people = participants_csv(self._study, simulated=self._simulated, with_text=False)
        reasons = cache(self._redact.reasons)
        yield "participants.csv", _changed(people, {"exclusion_reason": reasons})

    def trials(self) -> Iterator[str]:
        redact = self._redact
        changes: dict[str, Callable[[str], str]] = {"exclusion_reason": redact.reasons}
        if redact.withholds:
            changes |= {name: partial(redact.level, name) for name in columns_of(self.sets)}
            changes |= dict.fromkeys(_TEXTS, redact.sentence)
            changes["question_response"] = redact.options
        # A typed answer's own column is "response", or else its question's name.
        for number, question in enumerate(self._study.spec.questions):
            response, shown = "response", "options_shown"
            if number:
                response, shown = question.name, f"{question.name}_{shown}"
            if question.answer_kind == TEXT:
                changes[response] = redact.answer
            elif getattr(question, "options_column", ""):
                changes[response] = changes[shown] = redact.options
        export = trials_csv([self._study], simulated=self._simulated)
        cached = {name: cache(change) for name, change in changes.items()}
        return _changed(export, cached, hides_shown_text=redact.withholds)

    def _materials(self) -> Rows:
        numbers, redact = {m.dataset.pk: m.number + 1 for m in self.sets}, self._redact
        for stimulus in self._stimuli.select_related("item", "round_trip").iterator():
            item, trip = stimulus.item, getattr(stimulus, "round_trip", None)
            values = values_of(stimulus, contents.STIMULUS)
            values |= redact.stimulus(stimulus.text, stimulus.levels)
            origin = dict.fromkeys(contents.ROUND_TRIP, "")
            if trip:
                origin = values_of(trip, contents.ROUND_TRIP)
            origin["intermediate"] = redact.sentence(origin["intermediate"])
            place = (numbers[item.dataset_id], item.label, item.role, item.position)
            yield self._ids[stimulus.pk], *place, *values.values(), *origin.values()

    def _lists(self) -> Rows:
        for dealt in self._study.lists.iterator():
            for slot in dealt.slots:
                shown = self._ids[slot.stimulus], self._ids.get(slot.other or 0)
                rest = [self._ids[key] for key in slot.rest]
                place = slot.role, slot.condition, slot.block
                yield dealt.number, *shown, *place, rest or None, slot.extra or None

    def _people(self) -> Rows:
        for participation in with_details(self._participations).order_by("number").iterator():
            profile = values_of(participation.profile, contents.PROFILE)
            profile["background"] = self._redact.background(profile["background"])
            profile["comment"] = self._redact.comment(profile["comment"])
            who = participation.participant.pseudonym, participation.stimulus_list.number
            values = values_of(participation, contents.PARTICIPATION)
            yield *who, *values.values(), *profile.values()

    def _answers(self) -> Rows:
        trials = Trial.objects.filter(participation__in=self._participations)
        trials = trials.order_by("participation__number", "position")
        columns = (*contents.TRIAL, *(f"judgment__{name}" for name in contents.JUDGMENT))
        names, questions = (*contents.TRIAL, *contents.JUDGMENT), self._study.spec.questions
        typed = [number for number, each in enumerate(questions) if each.answer_kind == TEXT]
        rows = trials.values_list("participation__number", "stimulus", "other", *columns)
        for number, first, second, *stored in rows.iterator():
            values = dict(zip(names, stored, strict=True))
            if rest := (values["details"] or {}).get("rest"):
                values["details"]["rest"] = [self._ids[key] for key in rest]
            if values["question_response"]:
                values["question_response"] = self._redact.options(values["question_response"])
            answers = [values, *(values["further_answers"] or [])]
            for answer in (answers[place] for place in typed if place < len(answers)):
                if answer.get("entry"):
                    answer["entry"] = self._redact.answer(answer["entry"])
            if values["entry"] is not None:
                values["entry"] = json.dumps(values["entry"], ensure_ascii=False)
            yield number, self._ids[first], self._ids.get(second), *values.values()

    def _exclusions(self) -> Rows:
        exclusions = Exclusion.objects.filter(participation__in=self._participations)
        for exclusion in exclusions.select_related("participation"):
            values = values_of(exclusion, contents.EXCLUSION)
            values["reason"] = self._redact.reasons(exclusion.reason)
            if exclusion.lifted_by:
                values["lift_reason"] = self._redact.comment(exclusion.lift_reason)
            values |= {name: values[name] and RESEARCHER for name in ("author", "lifted_by")}
            yield exclusion.participation.number, *values.values()
