"""Watch, cancel and resume a job."""

import re
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from judgments.admin.common import get_job, page
from judgments.domain.computations import MODEL
from judgments.domain.evaluations import EVALUATE
from judgments.domain.jobs import cancel_job, resume_job
from judgments.domain.language_models import TRAIN
from judgments.domain.round_trip_jobs import resume_without_empty
from judgments.models import Job

_LISTED_RUNS = 20
_OF_DATASETS = {MODEL: "dataset_model", EVALUATE: "dataset_evaluation"}


def chosen_run(request: HttpRequest, jobs: QuerySet[Job]) -> dict[str, Any]:
    """The run that was asked for, or the latest; and the others."""
    jobs, asked = jobs.defer("result").order_by("-pk"), request.GET.get("run", "")
    runs = list(jobs[:_LISTED_RUNS])
    found = jobs.filter(pk=asked).first() if re.fullmatch("[0-9]{1,18}", asked) else None
    return {"job": found or next(iter(runs), None), "runs": runs}


def job_url(job: Job) -> str:
    """The page that shows a job."""
    if job.kind == TRAIN:
        return reverse("admin:project_models", args=[job.project_id])
    if job.dataset_id and (name := _OF_DATASETS.get(job.kind)):
        return reverse(f"admin:{name}", args=[job.dataset_id], query={"run": job.pk})
    if job.dataset_id:
        return reverse("admin:dataset", args=[job.dataset_id])
    if job.study:
        return reverse(f"admin:study_{job.kind}", args=[job.study.slug], query={"run": job.pk})
    return reverse("admin:project_power", args=[job.project_id], query={"run": job.pk})


def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_job(request, pk)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return page(request, "parts/progress", job.project, job=job)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_job(request, pk)
    cancel_job(job)
    return redirect(job_url(job))


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_job(request, pk)
    (resume_without_empty if "skip_empty" in request.POST else resume_job)(job)
    return redirect(job_url(job))
