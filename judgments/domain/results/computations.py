"""Ordinal models and power analyses, which can take minutes and so run as jobs."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, replace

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

MODEL = "model"
POWER = "power"
_REPORT_EVERY_SECONDS = 0.5

Progress = Callable[[int], None]


def proposed_formula(study: Study, materials: MaterialSet) -> str:
    """A crossed factor varies within item sets, and within participants unless it is between."""
    crossed = {name: levels for name, levels in materials.dataset.factors if len(levels) > 1}
    factors = dict(crossed)
    if factor := materials.contrast.factor:
        factors[factor] = target_levels(materials.dataset)[factor]
    within = [name for name in factors if name not in study.spec.lists.between]
    return propose_formula(factors, {"participant": within, "item": list(crossed)})


def proposed_for_import(results: ImportedResults) -> str:
    from sayso.analyses.modelling.by_design import proposal
    from sayso.analyses.selection import select_trials

    design = {name: results.analysis.get(name) for name in ("signal", "noise", "by")}
    return proposal(select_trials(imported_trials(results), **design))


def start_model(
    source: Study | Dataset, *, simulated: bool = False, set_number: int = 0, **options: str
) -> Job:
    """``options`` are the formula, scale, link and coding of `sayso.fit`."""
    from sayso.stats.regression.formula import parse_formula

    parse_formula(options["formula"], options["scale"])
    chosen = {"simulated": simulated, "set": set_number, "fit": options}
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
    assumptions: "sayso.Assumptions",
    *,
    study: Study | None,
    participants: list[int],
    items: list[int],
    simulations: int,
) -> Job:
    from sayso.analyses.planning import plan_designs

    seed = new_seed()
    designs = plan_designs(participants, items, simulations, seed)
    options = {"assumptions": asdict(assumptions), "designs": designs, "seed": seed}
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
