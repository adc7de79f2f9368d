"""Watch, cancel and resume a job."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from judgments.admin.common import get_job, page
from judgments.domain.computations import MODEL
from judgments.domain.jobs import cancel_job, resume_job
from judgments.domain.round_trip_jobs import resume_without_empty
from judgments.models import Job


def job_url(job: Job) -> str:
    """The page that shows a job."""
    if job.dataset_id and job.kind == MODEL:
        return reverse("admin:dataset_model", args=[job.dataset_id], query={"run": job.pk})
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
