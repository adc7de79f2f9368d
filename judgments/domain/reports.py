"""Analyse stored answers, by the same path as `sayso analyze` on their export."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.core.cache import cache
from django.utils.safestring import SafeString

import sayso
from judgments.domain.exports import judgments_of, trials_csv
from judgments.models import Dataset, Item, Study
from judgments.rendering import Chapter, render_chapters
from sayso.wording import counted, listed

_CACHE_SECONDS = 3600


def render_report(studies: Sequence[Study], *, simulated: bool) -> SafeString | None:
    """Studies of one dataset are pooled where they asked the same thing; None without answers."""
    alike: dict[str, list[Study]] = defaultdict(list)
    for s in studies:
        answers = judgments_of([s], simulated=simulated)
        if answers.exclude(trial__stimulus__item__role=Item.Role.PRACTICE).exists():
            asked = [s.task, s.question, s.labels, s.contrast_factor, s.signal, s.noise]
            alike[repr(asked)].append(s)
    if not alike:
        return None

    titled = len(studies) > 1
    tables = [(g, "".join(trials_csv(g, simulated=simulated)).encode()) for g in alike.values()]
    digest = hashlib.sha256(repr([titled, alike]).encode())
    for _, table in tables:
        digest.update(table)
    report: SafeString | None = cache.get_or_set(
        f"report/{digest.hexdigest()}",
        lambda: render_chapters([_chapter(group, table, titled) for group, table in tables]),
        _CACHE_SECONDS,
    )
    return report


def analysis_options(study: Study) -> dict[str, Any]:
    """Signal against noise, within each combination of the other factors."""
    factor, levels = study.contrast_factor, dict(study.dataset.factors)
    if not factor:
        return {}
    return {
        "signal": {factor: study.signal},
        "noise": {factor: study.noise or [v for v in levels[factor] if v not in study.signal]},
        "by": [name for name in levels if name != factor],
    }


def _chapter(studies: list[Study], table: bytes, titled: bool) -> Chapter:
    study = studies[0]
    trials = sayso.read_results(table)
    trials.attrs["notices"] = []  # How we read our own export is of no interest.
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
            remarks.append(
                "Signal detection here shows how well people tell these versions apart. "
                "A translated sentence need not be ungrammatical."
            )
    title = f"{study.task_summary}: {listed(studies)}" if titled else ""
    return Chapter(sayso.analyze(trials, **options), title, remarks)
