"""Set the gradience of any datasets side by side."""

from django.http import HttpRequest, HttpResponse

from judgments.admin.common import attachment, get_project, page, visible_projects
from judgments.domain.comparisons import MOST_COMPARED, offered_sources, render_comparison
from judgments.rendering import render_document
from sayso import InputError


def compare(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_project(request, pk)
    sources = offered_sources(visible_projects(request))
    sources.sort(key=lambda source: source.project != project)
    chosen = [source for source in sources if source.key in request.GET.getlist("with")]
    report, error = None, None
    try:
        report = render_comparison(chosen) if chosen else None
    except InputError as refusal:
        error = refusal
    if report and "download" in request.GET:
        document = render_document("Gradience, side by side", report)
        return HttpResponse(document, headers=attachment("gradience.html"))
    context = {"sources": sources, "chosen": chosen, "most": MOST_COMPARED}
    return page(request, "compare", project, report=report, error=error, **context)
