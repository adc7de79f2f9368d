"""Try an analysis plan's steps on stored answers, and take in the tables that it joins."""

import csv
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from judgments.domain.lists.sets import datasets_of
from judgments.domain.results.exports import judgments_of, trial_columns, trial_table
from judgments.domain.results.imports import id_mark, stored_csv, unprepared_trials
from judgments.domain.results.stored_plans import Owner
from judgments.models import ImportedResults, Study
from sayso import InputError
from sayso.io.export import unguarded
from sayso.io.files.opening import Upload
from sayso.spec.steps import MAX_TABLE_CHARACTERS, Join, Step
from sayso.wording import listed

if TYPE_CHECKING:
    import pandas as pd

MOST_TRIED = 100_000  # A page waits while they are read.


def columns_of(owner: Owner) -> list[str]:
    if isinstance(owner, Study):
        return trial_columns([owner])
    return list(map(unguarded, next(csv.reader(next(stored_csv(owner)).splitlines(True)))))


def conditions_of(owner: Owner) -> list[str]:
    if isinstance(owner, ImportedResults):
        return dict(owner.levels).get("condition", [])
    return sorted({name for dataset in datasets_of(owner) for name in dataset.conditions})


def trials_to_try(owner: Owner) -> "pd.DataFrame | None":
    """A study's real answers, or else its simulated ones; None if there are none, or very many."""
    if isinstance(owner, ImportedResults):
        return unprepared_trials(owner) if owner.trial_count <= MOST_TRIED else None
    for simulated in (False, True):
        if count := judgments_of([owner], simulated=simulated).count():
            return trial_table([owner], simulated=simulated) if count <= MOST_TRIED else None
    return None


def try_steps(trials: "pd.DataFrame", steps: Sequence[Step]) -> tuple[list[dict[str, Any]], str]:
    """The record of each step up to the first that fails, and why that one does."""
    from sayso.analyses.preparing.applying import StepError, apply_steps

    try:
        return apply_steps(trials, steps).attrs["preparation"], ""
    except StepError as error:
        return error.done, str(error.__cause__)
    except InputError as error:
        return [], str(error)


def table_to_join(owner: Owner, file: Upload, on: Sequence[str], *, has_original_ids: bool) -> str:
    """As CSV, with pseudonyms for the IDs of imported results, and nothing that names people."""
    from sayso.analyses.preparing.joining import key_column, table_of
    from sayso.io.files.side_tables import as_csv
    from sayso.io.results.people import personal_columns

    table = table_of(Join(on=list(on), table=as_csv(file, MAX_TABLE_CHARACTERS)))
    keys = {key_column(table, name, {}): name for name in on}
    table = table.drop(columns=[name for name in on if name in table and name not in keys])
    table = table.rename(columns=keys)
    if "participant" in on and has_original_ids:
        assert isinstance(owner, ImportedResults)
        ids = table["participant"].dropna().unique()
        pseudonyms = {each: owner.id_marks.get(id_mark(owner.dataset_id, each)) for each in ids}
        if not any(pseudonyms.values()):
            raise InputError(
                f"None of the table’s IDs, such as {listed(ids[:2])}, was in the imported files. "
                "Check its column of participants."
            )
        table = table.assign(participant=table["participant"].map(pseudonyms))
        table = table.dropna(subset="participant")
    personal = [name for name in personal_columns(table, len(table)) if name not in on]
    return table.drop(columns=personal).to_csv(index=False, lineterminator="\n")
