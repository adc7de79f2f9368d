"""The reports and their downloads."""

import shlex
from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.text import slugify

from judgments.admin.analysis_forms import ReportForm
from judgments.admin.common import attachment, csv_download, get_dataset, get_study, page
from judgments.admin.steps import step_page
from judgments.domain.exports import trials_csv
from judgments.domain.imports import results_of
from judgments.domain.reports import analysis_options, render_import, render_report, rows_of_set
from judgments.domain.sets import MaterialSet, sets_of, studies_using
from judgments.models import Dataset, Participation, Study
from judgments.rendering import render_document
from sayso import InputError


def choose_data(request: HttpRequest, studies: Sequence[Study]) -> dict[str, Any]:
    """Real data, unless simulated data is asked for or is all that there is."""
    sittings = Participation.objects.filter(study__in=studies)
    real, simulated = (sittings.filter(kind=kind).count() for kind in ("real", "simulated"))
    kind = request.GET.get("data")
    if kind not in ("real", "simulated"):
        kind = "simulated" if simulated and not real else "real"
    return {"kind": kind, "real_count": real, "simulated_count": simulated}


def _report(request: HttpRequest, source: Study | Dataset) -> dict[str, Any]:
    studies = [source] if isinstance(source, Study) else list(studies_using(source))
    context = choose_data(request, studies)
    form = ReportForm(request.GET)
    del form.fields["filter_raters" if studies else "sample"]  # A study has rules of its own.
    choices = form.cleaned_data if form.is_valid() else {}
    context |= {"form": form, "choices": choices}
    try:
        if isinstance(source, Dataset) and (results := results_of(source)):
            return context | {"report": render_import(results, **choices), "results": results}
        dataset = source if isinstance(source, Dataset) else None
        report = render_report(
            studies, simulated=context["kind"] == "simulated", dataset=dataset, **choices
        )
    except InputError as error:
        return context | {"error": error}
    return context | {"report": report}


def study_report(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_study(request, slug)
    context = _report(request, study)
    commands = [
        _command(study, each, context["kind"], context["choices"])
        for each in sets_of(study)
        if not each.as_fillers
    ]
    return step_page(request, study, "report", tab="report", commands=commands, **context)


def _command(study: Study, materials: MaterialSet, kind: str, choices: dict[str, Any]) -> str:
    options = analysis_options(study, materials)
    options["where"] = rows_of_set(study, materials, simulated=kind == "simulated")
    words = ["sayso", "analyze", _trials_name(study.slug, kind)]
    for side in ("where", "signal", "noise"):
        for factor, levels in options.get(side, {}).items():
            words += [word for level in levels for word in (f"--{side}", f"{factor}={level}")]
    if options.get("by"):
        words += ["--by", ",".join(options["by"])]
    for name, value in choices.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)


def dataset_report(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk)
    context = _report(request, dataset)
    return page(request, "dataset_report", dataset.project, dataset=dataset, **context)


def study_report_file(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_study(request, slug)
    return _report_file(request, study, study.title, slug)


def dataset_report_file(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk)
    stem = slugify(dataset.name) or "dataset"
    return _report_file(request, dataset, dataset.name, stem)


def _report_file(
    request: HttpRequest, source: Study | Dataset, title: str, stem: str
) -> HttpResponse:
    context = _report(request, source)
    if not context.get("report"):
        raise Http404
    if context["kind"] == "simulated":
        title, stem = f"{title} (simulated)", f"{stem}-simulated"
    document = render_document(title, context["report"])
    return HttpResponse(document, headers=attachment(f"{stem}-report.html"))


def study_trials(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    kind = "simulated" if request.GET.get("data") == "simulated" else "real"
    lines = trials_csv([get_study(request, slug)], simulated=kind == "simulated")
    return csv_download(lines, _trials_name(slug, kind))


def _trials_name(slug: str, kind: str) -> str:
    return f"{slug}-simulated-trials.csv" if kind == "simulated" else f"{slug}-trials.csv"
