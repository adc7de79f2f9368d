"""Models and power analyses, which can take minutes and so run as jobs."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import sayso
from judgments.domain.lists.sentences import target_levels
from judgments.domain.lists.sets import MaterialSet, sets_of
from judgments.domain.results.analysis_plans import analysis_options, trials_of_set
from judgments.domain.results.exports import has_answers
from judgments.domain.results.freshness import data_state
from judgments.domain.results.imports import imported_trials
from judgments.domain.results.runs import store_one
from judgments.domain.storage.jobs import store_result
from judgments.models import Dataset, ImportedResults, Job, Project, Study
from judgments.models.studies import new_seed
from sayso import InputError
from sayso.design.proposal import propose_formula
from sayso.spec.checking import checked
from sayso.spec.models import ORDINAL, ModelPlan

MODEL = "model"
POWER = "power"
_REPORT_EVERY_SECONDS = 0.5

Progress = Callable[[int], None]


def factors_of(materials: MaterialSet) -> tuple[list[str], dict[str, list[str]]]:
    """The names of those that vary within item sets, and all with their levels."""
    factors = {name: levels for name, levels in materials.dataset.factors if len(levels) > 1}
    crossed = list(factors)
    if factor := materials.contrast.factor:
        factors[factor] = target_levels(materials.dataset)[factor]
    return crossed, factors


def proposed_formula(study: Study, materials: MaterialSet) -> str:
    """A crossed factor varies within item sets, and within participants unless it is between."""
    crossed, factors = factors_of(materials)
    within = [name for name in factors if name not in study.spec.lists.between]
    return propose_formula(factors, {"participant": within, "item": crossed})


def proposed_for_import(results: ImportedResults) -> str:
    from sayso.analyses.modelling.by_design import proposal
    from sayso.analyses.selection import select_trials

    design = {name: results.analysis.get(name) for name in ("signal", "noise", "by")}
    return proposal(select_trials(imported_trials(results), **design))


def start_model(
    source: Study | Dataset, *, simulated: bool = False, set_number: int = 0, **options: Any
) -> Job:
    """``options`` are those of a `ModelPlan`."""
    fit = checked(ModelPlan, {"family": ORDINAL} | options).arguments()
    chosen = {"simulated": simulated, "set": set_number, "fit": fit}
    if isinstance(source, Dataset):
        return source.jobs.create(kind=MODEL, project=source.project, options=chosen)
    if not has_answers(source, simulated=simulated):
        raise InputError("There are no answers to fit yet.")
    return source.jobs.create(kind=MODEL, project=source.dataset.project, options=chosen)


def fit_model(job: Job, report_progress: Progress) -> None:
    from sayso.report.outline import Chapter

    state = data_state(job)  # Before the answers are read, so that no later one goes unnoticed.
    if job.study:
        simulated, sets = job.options["simulated"], sets_of(job.study)
        if job.options["set"] >= len(sets):
            raise InputError("These materials are no longer in the study.")
        trials, task = trials_of_set(job.study, sets[job.options["set"]], simulated=simulated), None
    else:
        results = ImportedResults.objects.get(dataset__jobs=job)
        trials, task = imported_trials(results), results.analysis.get("task")
    model = sayso.fit(trials, **job.options["fit"], task=task, progress=_counting(report_progress))
    store_one(job, Chapter(model, trials=trials), model.to_dict() | {"state": state})


def design_of(study: Study) -> dict[str, Any]:
    """The arguments of `sayso.Effects` that a study settles."""
    (crossed, factors), question = factors_of(sets_of(study)[0]), study.spec.judgment
    points = None if question.is_ratio_scale else question.scale_points
    return {
        "factors": factors,
        "between": [name for name in factors if name in study.spec.lists.between],
        "nested": [name for name in factors if name not in crossed],
        "points": points and min(points, 1001),
    }


def pilot_effects(source: Study | ImportedResults, *, simulated: bool) -> "sayso.Effects":
    if isinstance(source, ImportedResults):
        return sayso.effects_from_pilot(imported_trials(source), task=source.analysis.get("task"))
    materials = sets_of(source)[0]
    trials = trials_of_set(source, materials, simulated=simulated)
    return sayso.effects_from_pilot(trials, factors=list(factors_of(materials)[1]))


def pilot_assumptions(
    study: Study, *, simulated: bool, groups: list[dict[str, str]]
) -> "sayso.Assumptions":
    """Estimate assumptions from two of a study's groups, given by their other factors' levels."""
    materials = sets_of(study)[0]
    trials = trials_of_set(study, materials, simulated=simulated)
    options = analysis_options(study, materials)
    levels = trials[options["by"]].to_records(index=False).tolist()
    wanted = {tuple(group[name] for name in options["by"]) for group in groups}
    return sayso.assumptions_from_pilot(trials[[row in wanted for row in levels]], **options)


def start_power(
    project: Project,
    assumptions: "sayso.Assumptions | sayso.Effects",
    *,
    study: Study | None,
    participants: list[int],
    items: list[int],
    simulations: int,
) -> Job:
    from sayso.analyses.planning import plan_designs
    from sayso.design.factorial import lay_out_trials

    seed = new_seed()
    designs = plan_designs(participants, items, simulations, seed)
    assumed = asdict(assumptions)
    if isinstance(assumptions, sayso.Effects):
        assumed["factors"] = list(assumptions.factors.items())  # PostgreSQL would reorder keys.
        lay_out_trials(assumptions, min(participants), min(items))
    options = {"assumptions": assumed, "designs": designs, "seed": seed}
    return Job.objects.create(
        kind=POWER,
        project=project,
        study=study,
        options=options | {"simulations": simulations},
        total=len(designs) * simulations,
    )


def simulate_power(job: Job, report_progress: Progress) -> None:
    from sayso.analyses import planning
    from sayso.report.outline import Chapter

    simulations, seed = job.options["simulations"], job.options["seed"]
    so_far = json.loads(job.result) if job.result else job.options | {"designs": []}
    result = sayso.Power.from_dict(so_far)
    tick = _counting(report_progress, start=len(result.designs) * simulations)
    for participants, items in job.options["designs"][len(result.designs) :]:
        design = planning.simulate_power(
            result.assumptions, participants, items, simulations, seed, tick
        )
        result = replace(result, designs=(*result.designs, design))
        store_result(job, result.to_dict())
    store_one(job, Chapter(result), result.to_dict())


def _counting(report_progress: Progress, start: int = 0) -> Callable[[], None]:
    """Count steps, and report them no more often than a person could see."""
    done, reported_at = start, time.monotonic()

    def tick() -> None:
        nonlocal done, reported_at
        done += 1
        if time.monotonic() - reported_at > _REPORT_EVERY_SECONDS:
            report_progress(done)
            reported_at = time.monotonic()

    return tick
