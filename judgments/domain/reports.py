"""Analyse stored answers, by the same path as `sayso analyze` on their export."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Max
from django.utils.safestring import SafeString

import sayso
from judgments.domain.datasets import target_levels
from judgments.domain.exports import analysed_judgments, judgments_of, kind_of, trial_table
from judgments.domain.imports import imported_trials
from judgments.domain.places import status_filters
from judgments.domain.sets import SET_COLUMN, MaterialSet, sets_of
from judgments.models import Dataset, Exclusion, ImportedResults, Participation, Study
from judgments.rendering import Chapter, render_chapters
from sayso.wording import counted, listed, quoted

_CACHE_SECONDS = 3600
# Studies that differ in one of these asked something else, and are not pooled.
_ASKED = (
    *("task", "question", "labels", "reference", "reference_value", "pair_factor"),
    *("presentation", "deadline_ms", "context_column", "prompt_column"),
)


def render_report(
    studies: Sequence[Study], *, simulated: bool, dataset: Dataset | None = None, **choices: Any
) -> SafeString | None:
    """A chapter for each set of materials, or for ``dataset`` alone; None without answers.

    Studies are pooled where they asked the same thing of the same sets. ``choices`` are further
    arguments of `sayso.analyze`.
    """
    alike: dict[str, list[tuple[Study, MaterialSet]]] = defaultdict(list)
    for study in studies:
        sets, judgments = sets_of(study), analysed_judgments(study, simulated=simulated)
        answered = judgments.values_list("trial__stimulus__item__dataset", flat=True).distinct()
        asked = [getattr(study, name) for name in _ASKED]
        asked += [(each.dataset.pk, each.as_fillers) for each in sets]
        for each in sets:
            if (
                not each.as_fillers
                and dataset in (None, each.dataset)
                and each.dataset.pk in answered
            ):
                own = each.contrast
                key = [asked, each.number, own.contrast_factor, own.signal, own.noise]
                alike[repr(key)].append((study, each))
    if not alike:
        return None

    def render() -> SafeString:
        chapters, analysed = [], []
        for group in alike.values():
            title = _title(group, is_one_of_several=len(studies) > 1)
            try:
                chapters.append(_chapter(group, simulated, title, choices))
                analysed += group
            except sayso.InputError as error:
                if len(alike) == 1:
                    raise
                chapters.append(Chapter(None, title, [error.summary]))
        if dataset and len(alike) > 1:
            chapters += _across_scales(analysed, simulated)
        return render_chapters(chapters)

    return cached(repr([alike, fingerprint(studies, simulated), choices]), render)


def _across_scales(parts: list[tuple[Study, MaterialSet]], simulated: bool) -> list[Chapter]:
    tables = {}
    for study, materials in parts:
        usable = study.participations.filter(status_filters()["finished"], kind=kind_of(simulated))
        if not study.is_forced_choice and usable.exists():
            where = rows_of_set(study, materials, simulated)
            tables[f"{study.slug}, {study.task_summary.lower()}"] = trial_table(
                [study], simulated=simulated, where=where
            )
    return [Chapter(sayso.compare_gradience(tables), "Side by side")] if len(tables) > 1 else []


def fingerprint(studies: Sequence[Study], simulated: bool) -> list[object]:
    """Answers and exclusions are only ever added or lifted, so counts identify them."""
    sittings = Participation.objects.filter(study__in=studies, kind=kind_of(simulated))
    return [
        [(study.pk, study.places, study.rules_changed_at, simulated) for study in studies],
        [(e.contrast.signal, e.contrast.noise) for study in studies for e in sets_of(study)],
        judgments_of(studies, simulated=simulated).aggregate(Count("pk"), Max("received_at")),
        Exclusion.objects.filter(participation__in=sittings).aggregate(
            Count("pk"), Count("lifted_at")
        ),
    ]


def render_import(results: ImportedResults, **choices: Any) -> SafeString | None:
    def render() -> SafeString:
        analysis = sayso.analyze(imported_trials(results), **results.analysis, **choices)
        return render_chapters([Chapter(analysis)])

    return cached(repr([results.pk, results.dataset.created_at, results.analysis, choices]), render)


def cached(key: str, render: Callable[[], SafeString]) -> SafeString | None:
    digest = hashlib.sha256(key.encode()).hexdigest()
    report: SafeString | None = cache.get_or_set(f"report/{digest}", render, _CACHE_SECONDS)
    return report


def analysis_options(study: Study, materials: MaterialSet) -> dict[str, Any]:
    """Signal against noise, within each combination of the other factors."""
    own, crossed = materials.contrast, [name for name, _ in materials.dataset.factors]
    if study.is_forced_choice:
        is_paired = study.pair_factor in crossed
        return {
            "by": [
                n for n in crossed if (n != study.pair_factor if is_paired else n in study.between)
            ]
        }
    if not (factor := own.contrast_factor):
        return {}
    others = [
        level for level in target_levels(materials.dataset)[factor] if level not in own.signal
    ]
    return {
        "signal": {factor: own.signal},
        "noise": {factor: own.noise or others},
        "by": [name for name in crossed if name != factor],
    }


def rows_of_set(study: Study, materials: MaterialSet, simulated: bool) -> dict[str, list[str]]:
    """The ``where`` that keeps one set of a study's several, with the sets of fillers."""
    if len(sets := sets_of(study)) == 1:
        return {}
    judgments = judgments_of([study], simulated=simulated)
    answered = set(judgments.values_list("trial__stimulus__item__dataset", flat=True).distinct())
    fillers = [each.name for each in sets if each.as_fillers and each.dataset.pk in answered]
    return {SET_COLUMN: [materials.name, *fillers]}


def _title(group: list[tuple[Study, MaterialSet]], *, is_one_of_several: bool) -> str:
    study, materials = group[0]
    if is_one_of_several:
        return f"{study.task_summary}: {listed([each for each, _ in group])}"
    return materials.name if len(sets_of(study)) > 1 else ""


def _chapter(
    group: list[tuple[Study, MaterialSet]], simulated: bool, title: str, choices: dict[str, Any]
) -> Chapter:
    studies, (study, materials) = [study for study, _ in group], group[0]
    where = rows_of_set(study, materials, simulated)
    trials = trial_table(studies, simulated=simulated, where=where)
    remarks = [
        f"The exclusion rules of {quoted(each)} were changed on {each.rules_changed_at:%d %B %Y}, "
        "after the first participant had arrived."
        for each in studies
        if each.rules_changed_at and not simulated
    ]
    options = analysis_options(study, materials)
    if "signal" in options:
        factor = materials.contrast.contrast_factor
        seen = set(trials.loc[trials["role"] == "target", factor])
        for side in ("signal", "noise"):
            options[side] = {factor: [level for level in options[side][factor] if level in seen]}
        if not (options["signal"][factor] and options["noise"][factor]):
            remarks.append("Signal detection appears once signal and noise both have answers.")
            options = {}
        elif materials.dataset.kind == Dataset.Kind.ROUND_TRIP:
            unchanged = counted(int(trials["flags"].str.contains("unchanged").sum()), "answer")
            remarks.append(
                "Signal detection here shows how well people tell these versions apart. A "
                "translated sentence need not be ungrammatical, and some come back unchanged "
                f"({unchanged} here)."
            )
    if "signal" not in options:
        choices = choices | {"per_participant": False}
    return Chapter(sayso.analyze(trials, **options, **choices), title, remarks)
