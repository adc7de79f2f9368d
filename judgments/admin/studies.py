"""A study's steps up to recruiting."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from judgments.admin.common import confirm_deletion, csv_download, get_dataset, get_study, page
from judgments.admin.steps import progress_of, step_page, step_url
from judgments.admin.study_form import StudyForm
from judgments.domain import studies, wording
from judgments.domain.datasets import count_roles
from judgments.domain.exports import lists_csv
from judgments.models import Item, Stimulus, Study
from sayso import InputError

_LISTS_SHOWN = 16


def new_study(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk, edit=True)
    form = StudyForm(request.POST or None, dataset=dataset, study=None)
    if form.is_valid():
        try:
            created = studies.create_study(dataset, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The study is saved as a draft, and its lists are made.")
            return redirect(step_url(created, "preview"))
    context = {"form": form, "dataset": dataset, "questions": wording.QUESTIONS}
    return page(request, "study/new", dataset.project, **context)


def study(request: HttpRequest, slug: str) -> HttpResponse:
    (progress,) = progress_of(Study.objects.filter(pk=get_study(request, slug).pk))
    return redirect(progress.next_url)


def study_materials(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    targets = Stimulus.objects.filter(lists__study=found, item__role=Item.Role.TARGET)
    cells = targets.values_list("condition", "lists__number").annotate(Count("pk"))
    counts = {(condition, number): count for condition, number, count in cells}
    lists = list(found.lists.annotate(length=Count("stimuli")).order_by("number"))
    shown = lists[:_LISTS_SHOWN]
    balance = [
        (condition, [counts.get((condition, each.number), 0) for each in shown])
        for condition in found.dataset.conditions
    ]
    return step_page(
        request,
        found,
        "materials",
        counts=count_roles(found.dataset),
        lists=shown,
        list_count=len(lists),
        balance=balance,
        is_uneven=len({count for _, row in balance for count in row}) > 1,
    )


def study_lists(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return csv_download(lists_csv(get_study(request, slug)), f"{slug}-lists.csv")


def study_task(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    form = StudyForm(request.POST or None, dataset=found.dataset, study=found)
    if form.is_valid():
        try:
            saved = studies.update_study(found, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The changes are saved.")
            return redirect("admin:study", saved.slug)
    return step_page(request, found, "task", form=form, questions=wording.QUESTIONS)


def study_preview(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    return step_page(request, found, "preview", link=_link(request, found), lists=found.lists.all())


def study_recruit(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    link = _link(request, found)
    list_count = found.lists.count()
    return step_page(
        request,
        found,
        "recruit",
        link=link,
        is_local=urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1"),
        list_count=list_count,
        is_uneven=bool(found.places and found.places % list_count),
    )


def _link(request: HttpRequest, study: Study) -> str:
    path = reverse("participate:welcome", args=[study.slug])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


@require_POST
def publish(request: HttpRequest, slug: str) -> HttpResponse:
    studies.publish_study(get_study(request, slug))
    messages.success(request, "The study is open.")
    return redirect("admin:study_recruit", slug)


@require_POST
def close(request: HttpRequest, slug: str) -> HttpResponse:
    studies.close_study(get_study(request, slug))
    messages.success(request, "The study is closed. Those who have started can still finish.")
    return redirect("admin:study_recruit", slug)


def remove_study(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug, edit=True)
    project = found.dataset.project
    back, then = step_url(found, "task"), reverse("admin:project", args=[project.pk])
    return confirm_deletion(
        request, project, found.title, lambda: studies.delete_study(found), back=back, then=then
    )
