"""A study's way from a preview to closing, and its copy or deletion."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from judgments.admin.common import (
    attempt,
    confirm_deletion,
    get_study,
    page,
    posted,
    public_link,
    researcher,
)
from judgments.admin.steps import progress_of, step_page, step_url
from judgments.admin.study_forms.base import tick
from judgments.admin.study_forms.sample import PlacesForm
from judgments.admin.study_settings import save_settings
from judgments.domain import studies
from judgments.domain.coverage import outlook_for, view_coverage
from judgments.domain.readiness import review_study
from judgments.domain.recruiting.offers import halt_study
from judgments.models import Study
from sayso import InputError


def study(request: HttpRequest, slug: str) -> HttpResponse:
    (progress,) = progress_of(Study.objects.filter(pk=get_study(request, slug).pk))
    return redirect(progress.next_url)


def study_preview(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    lists = found.lists.defer("entries")
    return step_page(request, found, "preview", link=_link(request, found), lists=lists)


def study_recruit(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    form = PlacesForm(posted(request), found)
    if save_settings(request, form):
        return publish(request, slug) if "publish" in request.POST else redirect(request.path)
    link, review = _link(request, found), review_study(found)
    return step_page(
        request,
        found,
        "recruit",
        "recruit",
        form=form,
        link=link,
        is_local=urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1"),
        review=review,
        balance=review.balance,
        coverage=(view := view_coverage(found, "real") if found.has_batches else None),
        outlook=view and outlook_for(found, view, review.likely_minutes),
    )


def _link(request: HttpRequest, study: Study) -> str:
    path = reverse("participate:welcome", args=[study.slug])
    return public_link(request, path)


@require_POST
def publish(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug)
    attempt(request, lambda: studies.publish_study(found), "The study is open.")
    return redirect("admin:study_recruit", slug)


@require_POST
def pause(request: HttpRequest, slug: str) -> HttpResponse:
    halt_study(get_study(request, slug), author=researcher(request), for_good=False)
    messages.success(request, "The study is paused. Those who have started can still finish.")
    return redirect("admin:study_recruit", slug)


@require_POST
def close(request: HttpRequest, slug: str) -> HttpResponse:
    halt_study(get_study(request, slug), author=researcher(request), for_good=True)
    messages.success(request, "The study is closed. Those who have started can still finish.")
    return redirect("admin:study_recruit", slug)


class CopyForm(forms.Form):
    title = forms.CharField(max_length=200, help_text="Participants see it.")
    with_materials = tick(
        "Copy the materials too",
        "You can then edit them. Or else both studies share them, and one report pools both.",
    )


def copy_study(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug, edit=True)
    form = CopyForm(posted(request), initial={"title": found.title})
    if form.is_valid():
        try:
            copy = studies.copy_study(found, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(
                request, "This is the copy. It is a draft, with a link and a seed of its own."
            )
            return redirect(step_url(copy, "task"))
    return page(request, "study/copy", found.dataset.project, study=found, form=form)


def remove_study(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_study(request, slug, edit=True)
    project = found.dataset.project
    back, then = step_url(found, "task"), reverse("admin:project", args=[project.pk])
    return confirm_deletion(
        request, project, found.title, lambda: studies.delete_study(found), back=back, then=then
    )
