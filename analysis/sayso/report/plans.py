"""A study's plans of analysis, which its report and its archive share, and their chapters."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from sayso.analyses.full import analyze
from sayso.analyses.modelling.fitting import fit, read_for
from sayso.analyses.options import BLOCK_NAME, FOR_RATINGS, PARTICIPANT_GROUP
from sayso.analyses.preparing.applying import read_prepared
from sayso.errors import InputError
from sayso.io.results.formats import Sources
from sayso.report.outline import Chapter
from sayso.spec.analysis_plan import AnalysisPlan, parse_plan
from sayso.spec.checking import checked
from sayso.spec.models import ModelPlan
from sayso.stats.regression.formula import parse_formula
from sayso.wording import counted

# A title; `where` and perhaps `response` for the reader; `options` for `analyze`; `facts`,
# `remarks` and `round_trip`; and perhaps `has_ratings`, of single sentences. `steps` prepare the
# trials first. With `model`, the chapter is that model of an analysis plan and nothing else.
Plan = Mapping[str, Any]
Reader = Callable[[], pd.DataFrame]

_FOR_MODELS = ("sample", "task", "points")
_FAULT = "A fault in Sayso kept this chapter from being made. The log has the details."


def with_analysis_plan(plans: Sequence[Plan], analysis: AnalysisPlan) -> list[dict[str, Any]]:
    """Each chapter gets the steps, and each model a chapter after them: planned ones first."""
    if analysis.is_empty:
        return [dict(plan) for plan in plans]
    steps = {"steps": analysis.dump()["steps"]}
    # The first chapter's subset applies too, but not its choice of a set or a question.
    shared = {key: plans[0][key] for key in ("question",) if key in plans[0]}
    shared |= {"where": plans[0].get("subset", {}), "facts": {}, "remarks": [], "round_trip": False}
    shared["options"] = {k: v for k, v in plans[0]["options"].items() if k in _FOR_MODELS}
    some_are_planned = any(model.planned for model in analysis.models)
    models = []
    for number, model in sorted(
        enumerate(analysis.models, 1), key=lambda each: not each[1].planned
    ):
        title = model.title or f"Model {number}"
        if some_are_planned or "planning" in plans[0]["facts"]:
            title += " (planned)" if model.planned else " (not planned)"
        models.append(shared | steps | {"title": title, "model": model.dump()})
    return [*({**plan, **steps} for plan in plans), *models]


def read_planned(plan: Plan, source: Sources, **reading: Any) -> pd.DataFrame:
    """The trials of a plan's chapter. ``reading`` has further arguments of `read_results`."""
    given = {name: value for name, value in reading.items() if value is not None}
    options = {"response": plan.get("response")} | plan.get("question", {}) | given
    options["where"] = plan["where"] | given.get("where", {})
    steps = parse_plan({"steps": plan.get("steps", [])}, "The analysis plan")
    read = partial(read_prepared, plan=steps, sample=plan["options"].get("sample", "usable"))
    if "model" not in plan:
        return read(source, **options)
    formula = parse_formula(plan["model"]["formula"])
    return read_for(source, formula, read, has_steps=bool(steps.steps), **options)


class _Stop(BaseException):
    """Carries what ``progress`` raised past the handlers that keep a report going."""


def follow_plans(
    plans: Sequence[tuple[Plan, Reader]],
    choices: Mapping[str, Any],
    progress: Callable[[], None] = lambda: None,
) -> list[Chapter]:
    """A chapter that fails says why, unless all do. ``progress`` may raise to stop them all."""

    def tick() -> None:
        try:
            progress()
        except Exception as error:
            raise _Stop(error) from error

    chapters, errors = [], list[Exception]()
    for plan, read in plans:
        try:
            chapters.append(follow_plan(plan, read(), {**choices, "progress": tick}))
        except _Stop as stop:
            raise stop.args[0] from None
        except InputError as error:
            chapters.append(Chapter(None, plan["title"], [error.summary]))
            errors.append(error)
        except Exception as error:
            logging.getLogger(__name__).exception("The chapter %r failed.", plan["title"])
            chapters.append(Chapter(None, plan["title"], [_FAULT]))
            errors.append(error)
    if len(errors) == len(plans):
        raise errors[0] if errors else InputError("There are no answers to analyse.")
    return chapters


def follow_plan(plan: Plan, trials: pd.DataFrame, choices: Mapping[str, Any]) -> Chapter:
    """``choices`` are further arguments of `analyze`, and have the last word."""
    options, remarks = dict(plan["options"]), list(plan["remarks"])
    trials.attrs["notices"] = []  # How we read our own export is of no interest.
    if "model" in plan:
        options |= {name: choices[name] for name in (*_FOR_MODELS, "progress") if name in choices}
        arguments = checked(ModelPlan, plan["model"]).arguments()
        del arguments["title"]  # The chapter has it.
        return Chapter(fit(trials, **arguments, **options), plan["title"], remarks)
    options.setdefault("test_set", plan["round_trip"])
    if not plan.get("has_ratings", True) and any(name in choices for name in FOR_RATINGS):
        remarks.append("The options for ratings do not apply to these answers, and are not used.")
        choices = {name: value for name, value in choices.items() if name not in FOR_RATINGS}
    if "signal" in choices:
        by = [name for name in options.get("by", []) if name not in (choices["signal"] or {})]
        options = {name: v for name, v in options.items() if name not in ("signal", "noise")}
        options["by"] = by
    elif "signal" in options and "study_task" in trials:
        (factor,) = options["signal"]
        seen = set(trials.loc[trials["role"] == "target", factor])
        for side in {"signal", "noise"} & {*options}:
            options[side] = {factor: [level for level in options[side][factor] if level in seen]}
        if not all(options[side][factor] for side in {"signal", "noise"} & {*options}):
            remarks.append("Signal detection appears once signal and noise both have answers.")
            options = {n: v for n, v in options.items() if n not in ("signal", "noise")}
            options["by"] = [
                n for n in options.get("by", []) if n in (BLOCK_NAME, PARTICIPANT_GROUP)
            ]
    options |= choices
    if not options.get("signal"):
        options["per_participant"] = False
    elif plan["round_trip"]:
        unchanged = counted(int(trials["flags"].str.contains("unchanged").sum()), "answer")
        remarks.append(
            "Signal detection here shows how well people tell these versions apart. A "
            "translated sentence need not be ungrammatical, and some come back unchanged "
            f"({unchanged} here)."
        )
    analysis = analyze(trials, **options)
    return Chapter(analysis, plan["title"], remarks, trials, options, plan["facts"])
