"""Where a specification and its materials meet: what they suggest, and what must be in them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from textwrap import shorten
from typing import Any

from judgments.domain.lists.sentences import holds_passages, target_levels
from judgments.domain.lists.sets import SET_COLUMN, MaterialSet, columns_of, stimuli_in
from judgments.domain.lists.trial_content import SENTENCE, facts_of
from judgments.domain.studies.trial_places import levels_of_places
from judgments.models import Dataset, Item, Stimulus
from sayso.io.columns import OF_A_QUESTION, plain, question_columns
from sayso.io.materials.cues import cue_column, read_cues
from sayso.io.materials.formatting import quoted_names
from sayso.io.materials.visuals import cell_runs, visual_name
from sayso.spec.settings import Fault, Key, value_at
from sayso.spec.study import StudySpec
from sayso.wording import listed, quoted

_DEPENDENT = {
    "questions": ("question", "Questions"),
    "instruction_pages": ("page of instructions", "Texts"),
}


def suggested_by(dataset: Dataset) -> dict[Key, Any]:
    """The settings that would show these materials' contexts, pictures, questions and feedback."""
    stimuli = Stimulus.objects.filter(item__dataset=dataset)
    rows = list(stimuli.values_list("item__role", "levels"))
    cues = [(role, read_cues(levels)) for role, levels in rows]
    context = cue_column(dataset.columns, "context")
    has_passages = holds_passages((levels for _, levels in rows), context)
    suggested = {
        "context_column": context if has_passages else "",
        "picture_column": _picture_column(dataset, [levels for _, levels in rows]),
        "asks_comprehension": any(cue.question and cue.answer for _, cue in cues),
        "gives_feedback": any(
            role == Item.Role.PRACTICE and (cue.expected or cue.feedback) for role, cue in cues
        ),
    }
    return {("presentation", name): value for name, value in suggested.items() if value}


def _picture_column(dataset: Dataset, rows: Sequence[dict[str, str]]) -> str:
    """Only if a cell has an extension or names a stored file: "picture" may also be a factor."""
    named = filter(None, (cue_column(dataset.columns, cue) for cue in ("image", "video")))
    stored = set(dataset.recordings.values_list("name", flat=True))

    def names_file(cell: str, column: str) -> bool:
        files = [run.file for run in cell_runs(cell, column, {}, "") if run.file]
        return cell in files or not stored.isdisjoint(map(visual_name, files))

    found = (name for name in named if any(names_file(row.get(name, ""), name) for row in rows))
    return next(found, "")


def faults_against(spec: StudySpec, sets: Sequence[MaterialSet]) -> Iterator[Fault]:
    factors = [name for each in sets for name, _ in each.dataset.factors]
    columns = list(dict.fromkeys([*factors, *columns_of(sets)]))
    known = {"factor": list(dict.fromkeys(factors)), "column": [*columns, SET_COLUMN]}
    for key, value, traits, _ in spec.settings():
        if traits.names in known and value:
            names = value if isinstance(value, list) else [value]
            yield from unknown_names(key, traits.names, names, known[traits.names])
    for each in sets:
        yield from _contrast_faults(each)
    taken = set(map(plain, columns))
    for place, question in enumerate(spec.further_questions, start=1):
        if taken.intersection(map(plain, question_columns(question.name, OF_A_QUESTION).values())):
            remedy = f"The materials have a column like {quoted(question.name)}. Rename one."
            yield Fault(("questions", place, "name"), remedy)
    yield from _quote_faults(spec, columns)
    yield from _only_faults(spec, sets, columns)


def pointing_to_their_cause(faults: Iterable[Fault], old: StudySpec, new: StudySpec) -> list[Fault]:
    """A question that was left alone can be at fault through a change on another page."""

    def reworded(fault: Fault) -> Fault:
        section, *rest = fault.key
        if section not in _DEPENDENT or not rest or not fault.message.startswith("There is no "):
            return fault
        entry = value_at(new, fault.key[:2])
        if entry not in getattr(old, str(section)):
            return fault
        noun, tab = _DEPENDENT[str(section)]
        missing = fault.message.removeprefix("There is no ").partition("”. ")[0] + "”"
        message = (
            f"The {noun} {quoted(shorten(entry.text, 60, placeholder='…'))} needs the {missing}, "
            f"which would be gone. Change that {noun} first, under Task, {tab}."
        )
        return Fault(fault.key, message)

    return list(map(reworded, faults))


def _quote_faults(spec: StudySpec, columns: list[str]) -> Iterator[Fault]:
    for place, placeholder in enumerate(spec.placeholders):
        if clashing := [name for name in placeholder.names if name in (*columns, SENTENCE)]:
            remedy = f"The materials have a column {listed(clashing)}. Rename the placeholder."
            yield Fault(("placeholders", place, "names"), remedy)
    answers = [question.name for question in spec.questions if question.name]
    known = [*columns, SENTENCE, *spec.placeholder_names, *answers]
    spellings = list(map(plain, known))
    for place, question in enumerate(spec.questions):
        in_text = quoted_names(question.text)
        for name in dict.fromkeys(question.quotes):
            # Braces round anything else, as in {a/the}, are text.
            if name.isidentifier() or get_close_matches(plain(name), spellings, 1, 0.8):
                key = ("questions", place, "text" if name in in_text else "options")
                yield from unknown_names(key, "column or placeholder", [name], known)


def _only_faults(
    spec: StudySpec, sets: Sequence[MaterialSet], columns: list[str]
) -> Iterator[Fault]:
    """A level that nothing has would keep a question, or a page, from everyone."""
    if not (spec.instruction_pages or any(question.only for question in spec.questions)):
        return
    places = levels_of_places(spec, sets)
    groups = [level for name in spec.lists.group_columns for level in places[name]]
    for place, page in enumerate(spec.instruction_pages):
        yield from unknown_names(
            ("instruction_pages", place, "only_for"), "group", page.only_for, groups
        )

    @cache
    def levels_of(name: str) -> list[str]:
        found = (facts_of(its_set, s).get(name, "") for its_set, s in stimuli_in(sets).values())
        return places.get(name) or list(dict.fromkeys(found))

    known = list(dict.fromkeys([*places, *columns, SET_COLUMN, "role", "item", "condition"]))
    for place, question in enumerate(spec.questions):
        key = ("questions", place, "only")
        yield from unknown_names(key, "column", question.only, known)
        for name in filter(known.__contains__, question.only):
            yield from unknown_names(key, f"{name} called", question.only[name], levels_of(name))


def _contrast_faults(materials: MaterialSet) -> Iterator[Fault]:
    contrast, key = materials.contrast, ("materials", materials.number, "contrast")
    if not contrast.factor:
        return
    classes = target_levels(materials.dataset)
    if (levels := classes.get(contrast.factor)) is None:
        yield from unknown_names((*key, "factor"), "factor", [contrast.factor], classes)
        return
    yield from unknown_names((*key, "signal"), "level", contrast.signal, levels)
    yield from unknown_names((*key, "noise"), "level", contrast.noise, levels)
    if not contrast.signal or set(contrast.signal) >= set(levels):
        remedy = f"Give at least one level of {quoted(contrast.factor)}, but not all."
        yield Fault((*key, "signal"), remedy)


def unknown_names(
    key: Key, noun: str, names: Collection[str], known: Collection[str]
) -> Iterator[Fault]:
    by_folded = {name.casefold(): name for name in known}
    for name in (name for name in names if name not in known):
        remedy = f"Choose from {listed(known)}." if known else "Take it out."
        if nearest := get_close_matches(name.casefold(), by_folded, 1):
            remedy = f"Did you mean {quoted(by_folded[nearest[0]])}?"
        yield Fault(key, f"There is no {noun} {quoted(name)}. {remedy}")
