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
from judgments.domain.exports import has_answers, judgments_of, trial_table
from judgments.domain.imports import imported_trials
from judgments.models import Dataset, ImportedResults, Study
from judgments.rendering import Chapter, render_chapters
from sayso.wording import counted, listed

_CACHE_SECONDS = 3600


def render_report(
    studies: Sequence[Study], *, simulated: bool, **choices: Any
) -> SafeString | None:
    """Studies of one dataset are pooled where they asked the same thing; None without answers.

    ``choices`` are further arguments of `sayso.analyze`.
    """
    alike: dict[str, list[Study]] = defaultdict(list)
    for s in studies:
        if has_answers(s, simulated=simulated):
            asked = [s.task, s.question, s.labels, s.contrast_factor, s.signal, s.noise]
            alike[repr(asked)].append(s)
    if not alike:
        return None

    def render() -> SafeString:
        titled = len(studies) > 1
        return render_chapters(
            [_chapter(group, simulated, titled, choices) for group in alike.values()]
        )

    # Answers are never changed, so their number and the latest one identify them.
    data = judgments_of(studies, simulated=simulated).aggregate(Count("pk"), Max("received_at"))
    key = repr([[s.pk for s in studies], alike, simulated, data, choices])
    return _cached(key, render)


def render_import(results: ImportedResults, **choices: Any) -> SafeString | None:
    def render() -> SafeString:
        analysis = sayso.analyze(imported_trials(results), **results.analysis, **choices)
        return render_chapters([Chapter(analysis)])

    return _cached(
        repr([results.pk, results.dataset.created_at, results.analysis, choices]), render
    )


def _cached(key: str, render: Callable[[], SafeString]) -> SafeString | None:
    digest = hashlib.sha256(key.encode()).hexdigest()
    report: SafeString | None = cache.get_or_set(f"report/{digest}", render, _CACHE_SECONDS)
    return report


def analysis_options(study: Study) -> dict[str, Any]:
    """Signal against noise, within each combination of the other factors."""
    factor, crossed = study.contrast_factor, [name for name, _ in study.dataset.factors]
    if not factor:
        return {}
    others = [level for level in target_levels(study.dataset)[factor] if level not in study.signal]
    return {
        "signal": {factor: study.signal},
        "noise": {factor: study.noise or others},
        "by": [name for name in crossed if name != factor],
    }


def _chapter(
    studies: list[Study], simulated: bool, titled: bool, choices: dict[str, Any]
) -> Chapter:
    study, trials = studies[0], trial_table(studies, simulated=simulated)
    remarks = []
    if unfinished := trials.loc[trials["finished"] == "no", "participant"].nunique():
        remarks.append(f"Includes {counted(unfinished, 'participant')} who did not finish (yet).")

    options = analysis_options(study)
    if options:
        factor = study.contrast_factor
        seen = set(trials.loc[trials["role"] == "target", factor])
        for side in ("signal", "noise"):
            options[side] = {factor: [level for level in options[side][factor] if level in seen]}
        if not (options["signal"][factor] and options["noise"][factor]):
            remarks.append("Signal detection appears once signal and noise both have answers.")
            options = {}
        elif study.dataset.kind == Dataset.Kind.ROUND_TRIP:
            unchanged = counted(int((trials["flags"] == "unchanged").sum()), "answer")
            remarks.append(
                "Signal detection here shows how well people tell these versions apart. A "
                "translated sentence need not be ungrammatical, and some come back unchanged "
                f"({unchanged} here)."
            )
    if not options:
        choices = choices | {"per_participant": False}
    title = f"{study.task_summary}: {listed(studies)}" if titled else ""
    return Chapter(sayso.analyze(trials, **options, **choices), title, remarks)
