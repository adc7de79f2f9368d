"""The fields that keep a question to some trials: a row of ticks for each way of sorting them."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from judgments.admin.shared.setting_fields import LinesField
from judgments.admin.shared.stale import mark_of
from judgments.domain.lists.sets import MaterialSet, stimuli_in
from judgments.models import Study
from sayso.spec.lists import BLOCK, GROUP, SET
from sayso.wording import listed, quoted

ITEM = "item"
_TITLES = {
    BLOCK: "Blocks",
    GROUP: "Groups of participants",
    SET: "Sets of materials",
    "role": "Roles",
    "condition": "Conditions",
    ITEM: "Items",
}
_MOST_LEVELS = 12  # Of a column that is no factor.
_MOST_TICKS = 100
_LONGEST_LEVEL = 40  # In characters.


def describe_only(only: Mapping[str, Sequence[str]]) -> str:
    parts = (f"{name.replace(SET, 'set')} {listed(levels, 6)}" for name, levels in only.items())
    return f"Only for {'; '.join(parts)}"


class OnlyFields:
    """Adds them to ``form``. Whatever is ``stored`` is offered too, so that a save keeps it."""

    def __init__(
        self,
        form: forms.Form,
        study: Study,
        sets: Sequence[MaterialSet],
        stored: Mapping[str, list[str]],
    ) -> None:
        self.form, self.stored = form, stored
        offered = _levels_of_trials(study, sets)
        self._items = set(offered.pop(ITEM, [])) | set(stored.get(ITEM, []))
        self._levels: dict[str, dict[str, str]] = {}  # By column, and by the tick's value.
        self.field_of: dict[str, str] = {}  # By column.
        for column in offered | dict(stored):
            if column != ITEM:
                self._add_ticks(column, [*offered.get(column, []), *stored.get(column, [])])
        self._add_items()

    def _add_ticks(self, column: str, levels: Sequence[str]) -> None:
        is_plain = column.isascii() and column.isidentifier()
        name = self.field_of[column] = f"only_{column if is_plain else mark_of(column)}"
        ticks = self._levels[column] = {_tick_value(level): level for level in levels}
        self.form.fields[name] = forms.MultipleChoiceField(
            required=False,
            label=_TITLES.get(column, f"Levels of {quoted(column)}"),
            choices=[(value, level or "(empty)") for value, level in ticks.items()],
            widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
        )
        self.form.initial[name] = [_tick_value(level) for level in self.stored.get(column, [])]

    def _add_items(self) -> None:
        name = self.field_of[ITEM] = f"only_{ITEM}"
        self.form.fields[name] = LinesField(
            required=False,
            label=_TITLES[ITEM],
            help_text="One on each line, as the materials name them. If several sets have such "
            "an item, tick the set too.",
            widget=forms.Textarea({"rows": 2, "dir": "auto"}),
            validators=[self._check_items],
        )
        self.form.initial[name] = "\n".join(self.stored.get(ITEM, []))

    def _check_items(self, typed: list[str]) -> None:
        if unknown := [item for item in typed if item not in self._items]:
            raise forms.ValidationError(
                f"The materials have no item {listed(unknown)}. Give each on a line of its own, "
                f"such as {listed(sorted(self._items)[:1])}."
            )

    def only(self, values: dict[str, Any]) -> dict[str, list[str]]:
        only = dict(self.stored)
        for column, name in self.field_of.items():
            if name in self.form.changed_data:
                levels = self._levels.get(column, {})
                only[column] = list(dict.fromkeys(levels.get(each, each) for each in values[name]))
        return {column: levels for column, levels in only.items() if levels}


def _tick_value(level: str) -> str:
    """A form would lose an empty level, and change the spacing of another."""
    return level if level and level == " ".join(level.split()) else json.dumps(level)


def _levels_of_trials(study: Study, sets: Sequence[MaterialSet]) -> dict[str, list[str]]:
    """What tells some of the study's trials from others, with its levels; and all the items."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    found[BLOCK] = dict.fromkeys([*study.blocks, *study.spec.lists.repeat_in])
    found[GROUP] = dict.fromkeys(study.spec.lists.groups)
    found[SET] = dict.fromkeys(each.name for each in sets)
    found["role"] = {}
    for each in sets:
        for name, levels in each.dataset.factors:
            found[name] |= dict.fromkeys(levels)
    sorts_trials = {*found, "condition"}
    for materials, stimulus in stimuli_in(sets).values():
        cells = dict.fromkeys(materials.dataset.columns, "") | stimulus.levels
        cells |= {
            "role": materials.role(stimulus),
            "condition": stimulus.condition,
            ITEM: stimulus.item.label,
        }
        for column, level in cells.items():
            found[column][str(level)] = None

    offered = {ITEM: list(found.pop(ITEM, {}))}
    for column, seen in found.items():
        levels = [level for level in seen if level]
        if column in sorts_trials:
            is_offered = 2 <= len(levels) <= _MOST_TICKS
        else:
            are_short = all(len(level) <= _LONGEST_LEVEL for level in levels)
            is_offered = are_short and len(seen) >= 2 and len(levels) <= _MOST_LEVELS
        if is_offered:
            offered[column] = levels
    return offered
