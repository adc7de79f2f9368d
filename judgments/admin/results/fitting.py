"""Pages that fit a model and show its result, or put it into the analysis plan."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from judgments.admin.results.plan_forms import ModelForm
from judgments.admin.results.plans import plan_url, save_entry
from judgments.admin.shared.data_choice import choose_data
from judgments.admin.shared.jobs import chosen_run, job_url
from judgments.admin.shared.pages import get_dataset, get_study, page, posted, refusal_shown_in
from judgments.admin.shared.steps import step_page
from judgments.domain.lists.sets import sets_of
from judgments.domain.results import computations
from judgments.domain.results.imports import results_of
from judgments.domain.results.preparation import columns_of
from judgments.domain.results.stored_plans import Owner, plan_of
from judgments.models import Study
from sayso import InputError
from sayso.spec.models import ORDINAL


def study_model(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_study(request, slug)
    sets = [materials for materials in sets_of(study) if not materials.as_fillers]
    by_number = {str(materials.number): materials for materials in sets}
    chosen = by_number.get(request.GET.get("set", ""), sets[0])
    further = [question.name for question in study.spec.further_questions]
    columns = ["rating", *further, "rt_ms", *chosen.dataset.columns, "position"]
    context = choose_data(request, [study]) | {"columns": columns}
    context |= {"sets": sets, "set_number": chosen.number}
    started = _model(request, study, computations.proposed_formula(study, chosen), context)
    return started or step_page(request, study, "report", "model", **context)


def dataset_model(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk)
    if (results := results_of(dataset)) is None:
        return redirect("admin:dataset", pk)
    context = {"kind": "real", "dataset": dataset, "columns": columns_of(results)}
    try:
        proposal = computations.proposed_for_import(results)
    except InputError:
        proposal = ""  # The report explains what is wrong.
    started = _model(request, results, proposal, context)
    return started or page(request, "dataset_model", dataset.project, **context)


def _model(
    request: HttpRequest, owner: Owner, proposal: str, context: dict[str, Any]
) -> HttpResponse | None:
    """Start a fit and go to it, or else fill ``context`` for the page."""
    source, plan = owner if isinstance(owner, Study) else owner.dataset, plan_of(owner)
    context |= chosen_run(request, source.jobs.filter(kind=computations.MODEL))
    context["columns"] = list(dict.fromkeys([*context["columns"], *plan.columns()]))
    context |= {"plan_url": plan_url(owner), "step_count": len(plan.steps)}
    initial = {"formula": proposal, "coding": "sum", "small_sample": True}
    if "run" in request.GET and (job := context["job"]):
        initial = {"family": ORDINAL} | job.options["fit"]
        context["kind"] = "simulated" if job.options["simulated"] else "real"
        context["set_number"] = job.options["set"]
    form = context["form"] = ModelForm(posted(request), initial, is_study=isinstance(owner, Study))
    if not form.is_valid():
        return None
    with refusal_shown_in(form):
        if "to_plan" in request.POST:
            save_entry(owner, plan, form.entry)
            messages.success(request, "The model is in the plan, and so in every new report.")
            return redirect(plan_url(owner))
        simulated, set_number = context["kind"] == "simulated", context.get("set_number", 0)
        options = form.entry.dump()
        job = computations.start_model(
            source, simulated=simulated, set_number=set_number, **options
        )
        return redirect(job_url(job))
    return None
