"""Apply a plan's steps in turn, and record what each removed."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

import pandas as pd

from sayso.analyses.preparing import columns, excluding, joining, rows
from sayso.analyses.preparing.working import Working
from sayso.analyses.sample import take_sample
from sayso.analyses.selection import has_role, keep_rows
from sayso.errors import InputError
from sayso.io.doubts import DoubtError
from sayso.io.results.formats import Sources
from sayso.io.results.reader import as_choices, as_trials, read_results
from sayso.spec import steps
from sayso.spec.analysis_plan import AnalysisPlan, parse_plan, read_plan

PlanSource = AnalysisPlan | Mapping[str, Any] | str | PathLike[str]

_ACTIONS: dict[type[steps.Step], Callable[[Working, Any], None]] = {
    steps.MakeFactors: columns.make_factors,
    steps.Join: joining.join,
    steps.Derive: columns.derive,
    steps.Exclude: excluding.exclude,
    steps.Trim: rows.trim,
    steps.Keep: rows.keep,
    steps.Drop: rows.drop,
}


class StepError(InputError):
    """``done`` has the records of the steps before the one that failed."""

    def __init__(self, error: InputError, step: steps.Step, done: list[dict[str, Any]]) -> None:
        summary = f"Step {len(done) + 1} of the plan ({step.action.lower()}): {error.summary}"
        super().__init__(summary, error.problems)
        self.done = done


def prepare(trials: Sources, plan: PlanSource, *, sample: str = "usable") -> pd.DataFrame:
    """Return the trial table after the steps of an analysis plan.

    Parameters
    ----------
    trials
        A trial table, or anything that `read_results` reads without options.
    plan
        The path of a plan's file, or a dict with its keys.
    sample
        In a study's export, whose answers means, SDs and counts are taken from.

    Returns
    -------
    A frame whose ``attrs["preparation"]`` says what each step did and removed. `analyze` and `fit`
    put that into their reports.

    Examples
    --------
    >>> step = {"do": "trim", "lowest": 200}
    >>> trials = prepare(b"subject,rating,rt\\na,5,150\\na,3,900\\n", {"steps": [step]})
    >>> len(trials), trials.attrs["preparation"][0]["trials_removed"]
    (1, 1)
    """
    if isinstance(plan, Mapping):
        plan = parse_plan(dict(plan), "The plan").with_tables(joining.open_table)
    elif not isinstance(plan, AnalysisPlan):
        plan = read_plan(plan)
    if isinstance(trials, pd.DataFrame):
        return apply_steps(as_trials(trials), plan.steps, sample)
    return read_prepared(trials, plan=plan, sample=sample)


def read_prepared(
    source: Sources, *, plan: AnalysisPlan, sample: str = "usable", **reading: Any
) -> pd.DataFrame:
    """``where`` comes after the steps, so that it can name their columns and changes no z-score."""
    if not plan.steps:
        return read_results(source, **reading)
    where, pseudonyms = as_choices(reading.pop("where", None), "where"), dict[str, str]()
    try:
        trials = read_results(source, pseudonyms_given=pseudonyms, **reading)
    except DoubtError:
        if not where:
            raise
        # The other rows cannot be read with these, as when they are of another task.
        trials = read_results(source, pseudonyms_given=pseudonyms, where=where, **reading)
    prepared = keep_rows(apply_steps(trials, plan.steps, sample, pseudonyms), where)
    return prepared.reset_index(drop=True)


def apply_steps(
    trials: pd.DataFrame,
    chosen: Sequence[steps.Step],
    sample: str = "usable",
    pseudonyms: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    attrs, trials = dict(trials.attrs), trials.reset_index(drop=True)
    trials.attrs = {"renamed": attrs.get("renamed", {})}
    is_sampled = trials.index.isin(take_sample(trials, sample, [])[0].index)
    is_judged = (
        trials["response"].notna() & ~has_role(trials, "practice") & ~has_role(trials, "check")
    )
    work = Working(trials, pd.Series(is_sampled), is_judged & is_sampled, pseudonyms or {})
    records = list(attrs.get("preparation", ()))
    for number, step in enumerate(chosen):
        before = work.analysed
        work.notes, work.excluded = [], {}
        try:
            _ACTIONS[type(step)](work, step)
            if (after := work.analysed).empty:
                raise InputError("It leaves no answers. Change it, or take it out.")
        except InputError as error:
            raise StepError(error, step, records[len(records) - number :]) from error
        people = [part["participant"].nunique() for part in (before, after)]
        if where := getattr(step, "where", None):  # A report must not name anybody's own ID.
            step = step.model_copy(update={"where": work.with_pseudonyms(where)})
        records.append(
            {
                "step": step.in_words(),
                "trials_removed": len(before) - len(after),
                "trials_left": len(after),
                "participants_removed": people[0] - people[1],
                "participants_left": people[1],
                "excluded": work.excluded,
                "notes": work.notes,
            }
        )
    prepared = work.trials.reset_index(drop=True)
    prepared.attrs = attrs | {"preparation": records}
    return prepared
