"""The monitor, the reports and their downloads."""

import shlex
from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.text import slugify

from judgments.admin.analysis_forms import ReportForm
from judgments.admin.common import attachment, csv_download, get_dataset, get_study, page
from judgments.admin.steps import step_page
from judgments.domain.enrolment import IDLE_LIMIT, count_lists
from judgments.domain.exports import trials_csv
from judgments.domain.imports import results_of
from judgments.domain.reports import analysis_options, render_import, render_report
from judgments.models import Dataset, Participation, Study
from judgments.rendering import render_document
from sayso import InputError

_LATEST = 30


def choose_data(request: HttpRequest, studies: Sequence[Study]) -> dict[str, Any]:
    """Real data, unless simulated data is asked for or is all that there is."""
    sittings = Participation.objects.filter(study__in=studies)
    real, simulated = (sittings.filter(kind=kind).count() for kind in ("real", "simulated"))
    kind = request.GET.get("data")
    if kind not in ("real", "simulated"):
        kind = "simulated" if simulated and not real else "real"
    return {"kind": kind, "real_count": real, "simulated_count": simulated}


def study_monitor(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_study(request, slug)
    context = choose_data(request, [study])
    lists = count_lists(study, context["kind"])
    sittings = study.participations.filter(kind=context["kind"]).order_by("-number")
    return step_page(
        request,
        study,
        "monitor",
        lists=lists,
        totals={
            name: sum(getattr(c, name) for c in lists) for name in ("finished", "active", "dropped")
        },
        fullest=max(1, *(c.taken for c in lists)),
        latest=sittings.select_related("participant", "stimulus_list")[:_LATEST],
        idle_minutes=IDLE_LIMIT.seconds // 60,
        **context,
    )


def _report(request: HttpRequest, source: Study | Dataset) -> dict[str, Any]:
    studies = [source] if isinstance(source, Study) else list(source.studies.all())
    context = choose_data(request, studies)
    form = ReportForm(request.GET)
    choices = form.cleaned_data if form.is_valid() else {}
    context |= {"form": form, "choices": choices}
    try:
        if isinstance(source, Dataset) and (results := results_of(source)):
            return context | {"report": render_import(results, **choices), "results": results}
        report = render_report(studies, simulated=context["kind"] == "simulated", **choices)
    except InputError as error:
        return context | {"error": error}
    return context | {"report": report}


def study_report(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_study(request, slug)
    context = _report(request, study)
    command = _command(study, _trials_name(slug, context["kind"]), context["choices"])
    return step_page(request, study, "report", tab="report", command=command, **context)


def _command(study: Study, filename: str, choices: dict[str, Any]) -> str:
    options = analysis_options(study)
    words = ["sayso", "analyze", filename]
    for side in ("signal", "noise"):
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
