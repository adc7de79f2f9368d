"""A study's trial table and its lists, as CSV."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from django.db.models import F, QuerySet

import sayso
from judgments.models import Item, Judgment, Participation, Stimulus, Study
from sayso.io.columns import STUDY_COLUMNS, TRIAL_COLUMNS
from sayso.io.export import csv_lines

if TYPE_CHECKING:
    import pandas as pd


def judgments_of(studies: Sequence[Study], *, simulated: bool) -> QuerySet[Judgment]:
    """Real and simulated answers are never mixed, and previews are in neither."""
    kind = Participation.Kind.SIMULATED if simulated else Participation.Kind.REAL
    return Judgment.objects.filter(
        trial__participation__study__in=studies, trial__participation__kind=kind
    )


def trials_csv(studies: Sequence[Study], *, simulated: bool) -> Iterator[str]:
    """A row per answered trial, for studies of one dataset."""
    columns = studies[0].dataset.columns
    rows = (row for study in studies for row in _trial_rows(study, columns, simulated))
    return csv_lines([*TRIAL_COLUMNS, *columns, *STUDY_COLUMNS], rows)


def trial_table(studies: Sequence[Study], *, simulated: bool) -> "pd.DataFrame":
    """Read back from the export, so that a report and `sayso analyze` cannot disagree."""
    trials = sayso.read_results("".join(trials_csv(studies, simulated=simulated)).encode())
    trials.attrs["notices"] = []  # How we read our own export is of no interest.
    return trials


def has_answers(study: Study, *, simulated: bool) -> bool:
    answers = judgments_of([study], simulated=simulated)
    return answers.exclude(trial__stimulus__item__role=Item.Role.PRACTICE).exists()


def _trial_rows(study: Study, columns: list[str], simulated: bool) -> Iterator[list[object]]:
    stimuli = Stimulus.objects.filter(item__dataset=study.dataset).select_related("item").in_bulk()
    judgments = (
        judgments_of([study], simulated=simulated)
        .order_by("trial__participation__number", "trial__position")
        .values_list(
            "trial__participation__participant__pseudonym",
            "trial__participation__stimulus_list__number",
            "trial__participation__finished_at",
            "trial__stimulus",
            "trial__position",
            "response",
            "confidence",
            "rt_ms",
            "confidence_rt_ms",
            "received_at",
        )
    )
    for row in judgments.iterator():
        who, list_number, finished, pk, position, response, confidence, rt, second_rt, when = row
        stimulus = stimuli[pk]
        yield [
            *(who, stimulus.item.label, stimulus.condition, stimulus.text),
            *(_yes_no(response) if study.has_confidence else response, confidence, rt),
            *map(stimulus.levels.get, columns),
            *(stimulus.item.role, second_rt, study.scale_points, study.slug, list_number, position),
            *(_yes_no(finished), _yes_no(simulated), when.isoformat(timespec="milliseconds")),
        ]


def _yes_no(value: object) -> str:
    return "yes" if value else "no"


def lists_csv(study: Study) -> Iterator[str]:
    rows = (
        Stimulus.objects.filter(lists__study=study)
        .annotate(number=F("lists__number"))
        .order_by("number", "item__position")
        .values_list("number", "item__label", "item__role", "condition", "text")
    )
    return csv_lines(["list", "item", "role", "condition", "text"], rows.iterator())
