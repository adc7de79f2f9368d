"""The report of a study or of a dataset, its runs, and the trial table."""

import json
import shlex
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from judgments.admin.results.report_form import ReportForm
from judgments.admin.shared.data_choice import choose_data
from judgments.admin.shared.jobs import chosen_run, job_url
from judgments.admin.shared.pages import (
    can_edit,
    get_dataset,
    get_study,
    page,
    posted,
    table_download,
)
from judgments.admin.shared.steps import step_page
from judgments.domain.lists.sets import sets_of
from judgments.domain.results import reports
from judgments.domain.results.analysis_plans import Plan, offered_levels, usual_options
from judgments.domain.results.exports import trials_csv
from judgments.domain.results.imports import results_of
from judgments.domain.results.stored_plans import levels_of
from judgments.models import Dataset, Job, Project, Study


def _report(request: HttpRequest, source: reports.Source, project: Project) -> dict[str, Any] | Job:
    """What the page shows, or the run that a form started. An editor's first look starts one."""
    studies = reports.studies_of(source)
    context = choose_data(request, studies)
    simulated = context["kind"] == "simulated"
    runs = reports.reports_of(source, simulated=simulated)
    if not reports.answer_count(source, simulated=simulated):
        return context
    if request.method == "GET" and not runs.exists() and can_edit(request, project):
        reports.start_report(source, simulated=simulated)
    context |= chosen_run(request, runs) | {"has_answers": True}
    job = context["job"]
    changes = job.options["changes"] if job else {}
    if "again" in request.POST:
        return reports.start_report(source, simulated=simulated, changes=changes)
    form = context["form"] = _form(request, source, studies, changes)
    if form.is_valid():
        return reports.start_report(source, simulated=simulated, changes=form.changes())
    if context["result"]:
        context["record"] = json.loads(job.result)
    return context


def _form(
    request: HttpRequest, source: reports.Source, studies: list[Study], changes: dict[str, Any]
) -> ReportForm:
    if isinstance(source, Dataset) and (results := results_of(source)):
        levels, usual = levels_of(results), results.analysis
    else:
        sets = sets_of(studies[0])
        if isinstance(source, Study):
            sets = [materials for materials in sets if not materials.as_fillers]
        else:
            sets = [materials for materials in sets if materials.dataset == source]
        levels = offered_levels(studies, [materials.dataset for materials in sets])
        usual = usual_options(studies[0], sets[0])
    return ReportForm(
        posted(request),
        levels,
        usual=usual,
        changes=changes,
        is_imported=not studies,
        is_amended=any(study.version for study in studies),
    )


def study_report(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_study(request, slug)
    context = _report(request, study, study.dataset.project)
    if isinstance(context, Job):
        return redirect(job_url(context))
    plans = context.get("record", {}).get("plans", [])
    commands = [_command(_trials_name(slug, context["kind"]), plan) for plan in plans]
    return step_page(request, study, "report", tab="report", commands=commands, **context)


def _command(file: str, plan: Plan) -> str:
    """Spell out the `sayso analyze` command that follows this plan."""
    words = ["sayso", "analyze", file]
    # PostgreSQL does not keep the order of an object's keys.
    first = dict.fromkeys(["signal", "noise", "by", "method"])
    options = first | dict(sorted(plan["options"].items()))
    options |= {"where": plan["where"], "response": plan.get("response")}
    if plan.get("steps"):
        options["plan"] = "plan.toml"
    if plan.get("round_trip"):
        options["test_set"] = True
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            for column, levels in value.items():
                for level in levels:
                    words += [flag, f"{column}={level}"]
        elif value is True:
            words.append(flag)
        elif value:
            words += [flag, ",".join(value) if name == "by" else str(value)]
    return shlex.join(words)


def dataset_report(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk)
    context = _report(request, dataset, dataset.project)
    if isinstance(context, Job):
        return redirect(job_url(context))
    return page(request, "dataset_report", dataset.project, dataset=dataset, **context)


def study_trials(request: HttpRequest, slug: str) -> HttpResponseBase:
    kind = "simulated" if request.GET.get("data") == "simulated" else "real"
    lines = trials_csv([get_study(request, slug)], simulated=kind == "simulated")
    return table_download(request, lines, _trials_name(slug, kind).removesuffix(".csv"))


def _trials_name(slug: str, kind: str) -> str:
    return f"{slug}-simulated-trials.csv" if kind == "simulated" else f"{slug}-trials.csv"
