"""Studies and imported results whose gradience can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.utils.safestring import SafeString

import sayso
from judgments.domain.exports import trial_table
from judgments.domain.imports import imported_trials
from judgments.domain.reports import cached, fingerprint, rows_of_set
from judgments.domain.sets import sets_of
from judgments.models import Dataset, ImportedResults, Participation, Project, Study
from judgments.rendering import Chapter, render_chapters
from sayso import InputError

if TYPE_CHECKING:
    import pandas as pd

MOST_COMPARED = 12


@dataclass(frozen=True, slots=True)
class Source:
    """A study's real or simulated answers, or an imported dataset."""

    key: str
    name: str
    project: Project
    study: Study | None = None
    simulated: bool = False
    dataset: Dataset | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def trials(self) -> "pd.DataFrame":
        if self.study is None:
            return imported_trials(ImportedResults.objects.get(dataset=self.dataset))
        where = rows_of_set(self.study, sets_of(self.study)[0], self.simulated)
        return trial_table([self.study], simulated=self.simulated, where=where)


def offered_sources(projects: QuerySet[Project]) -> list[Source]:
    from sayso.analyses.side_by_side import OPTIONS

    imported = ImportedResults.objects.filter(dataset__project__in=projects).defer("table")
    sources = [
        Source(
            f"d{each.dataset_id}",
            each.dataset.name,
            each.dataset.project,
            dataset=each.dataset,
            options={name: value for name, value in each.analysis.items() if name in OPTIONS},
        )
        for each in imported.select_related("dataset__project").order_by("pk")
        if each.analysis.get("task") != Study.Task.FORCED_CHOICE
    ]
    studies = Study.objects.filter(dataset__project__in=projects).exclude(
        task=Study.Task.FORCED_CHOICE
    )
    answered = Participation.objects.filter(study__in=studies, answer_count__gt=0)
    kinds = set(answered.values_list("study", "kind").distinct())
    return sources + [
        Source(
            f"{kind}{s.pk}",
            f"{s.title}, {s.task_summary.lower()}",
            s.dataset.project,
            s,
            kind == "simulated",
        )
        for s in studies.select_related("dataset__project")
        for kind in ("real", "simulated")
        if (s.pk, kind) in kinds
    ]


def render_comparison(sources: Sequence[Source]) -> SafeString | None:
    if len(sources) > MOST_COMPARED:
        raise InputError(f"Tick up to {MOST_COMPARED} datasets.")

    def render() -> SafeString:
        tables, options = {}, {}
        for place, source in enumerate(sources, start=1):
            is_clear = (
                sum((s.name, s.simulated) == (source.name, source.simulated) for s in sources) == 1
            )
            name = (
                source.name
                if is_clear and source.name not in tables
                else f"{source.name} ({place})"
            )
            tables[name], options[name] = source.trials(), source.options
        return render_chapters([Chapter(sayso.compare_gradience(tables, options=options))])

    states = [
        fingerprint([s.study], s.simulated) if s.study else s.dataset and s.dataset.created_at
        for s in sources
    ]
    return cached(repr([sources, states]), render)
