"""The analysis plan of a study or of imported results: its steps, its models, and its files.

An entry's address has a mark of its contents. So a stale page can never change or delete another
entry than the one that it showed.
"""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import slugify

from judgments.admin.results.plan_forms import EntryForm, JoinForm, ModelForm
from judgments.admin.shared.fields import read_upload
from judgments.admin.shared.pages import (
    attachment,
    attempt,
    confirm_deletion,
    get_dataset,
    get_study,
    page,
    posted,
)
from judgments.admin.shared.setting_fields import field_for
from judgments.admin.shared.stale import guard_edits, mark_of, require_seen
from judgments.admin.shared.steps import page_in_tab
from judgments.domain.results import preparation, preregistration
from judgments.domain.results.imports import results_of
from judgments.domain.results.stored_plans import (
    Owner,
    has_participants,
    marked_plan,
    plan_of,
    store_plan,
)
from judgments.models import Project, Study
from sayso import InputError
from sayso.io.files.opening import Upload
from sayso.spec.analysis_plan import AnalysisPlan, read_plan
from sayso.spec.models import ModelPlan
from sayso.spec.settings import Section
from sayso.spec.steps import STEP_KINDS, Exclude, Join, MakeFactors, Step

_TEXTS = ("hypotheses", "sample_reason")
_KINDS: dict[str, type[Section]] = {**STEP_KINDS, "model": ModelPlan}
_MOST_LABELS = 200
_CHANGED = "Nothing was changed: the plan was changed after you opened the page. Here it is now."
_GONE = "That has been changed or deleted meanwhile. Here is the plan as it is now."
_AS_NEW = (
    "Nothing was saved: this was changed or deleted after you opened it. Saving again adds yours "
    "as a new one."
)


def study_plan(request: HttpRequest, slug: str) -> HttpResponse:
    is_edit = bool({"add", "edit", "delete"} & {*request.GET})
    study = get_study(request, slug, edit=is_edit)
    return _respond(request, study, study.dataset.project)


def dataset_plan(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_dataset(request, pk, edit=bool({"add", "edit", "delete"} & {*request.GET}))
    if (results := results_of(dataset)) is None:
        return redirect("admin:dataset", pk)
    return _respond(request, results, dataset.project)


def plan_url(owner: Owner) -> str:
    if isinstance(owner, Study):
        return reverse("admin:study_plan", args=[owner.slug])
    return reverse("admin:dataset_plan", args=[owner.dataset_id])


def _respond(request: HttpRequest, owner: Owner, project: Project) -> HttpResponse:
    def show(template: str, **context: Any) -> HttpResponse:
        context |= {"part": f"research/parts/{template}.html", "plan_url": plan_url(owner)}
        if isinstance(owner, Study):
            return page_in_tab(request, owner, "report", "plan", "study/plan", **context)
        return page(request, "dataset_plan", project, dataset=owner.dataset, **context)

    plan = plan_of(owner)
    if "download" in request.GET:
        return _download(owner, request.GET["download"])
    if "delete" in request.GET:
        return _delete(request, owner, project, plan)
    if "add" in request.GET or "edit" in request.GET:
        return _edit(request, owner, plan, show)
    if "up" in request.POST:
        attempt(request, lambda: _move_up(request, owner, plan), "The order is changed.")
        return redirect(plan_url(owner))
    if file := request.FILES.get("plan"):
        upload = Upload(file.name or "The plan", read_upload(file))
        attempt(request, lambda: _replace(request, owner, plan, upload), "The plan is loaded.")
        return redirect(plan_url(owner))
    texts = guard_edits(_texts_form(request, plan)) if isinstance(owner, Study) else None
    if texts and texts.is_valid():
        typed = {name: text.replace("\r\n", "\n") for name, text in texts.cleaned_data.items()}
        attempt(request, lambda: store_plan(owner, plan.dump() | typed), "The texts are saved.")
        return redirect(plan_url(owner))
    return show("plan", texts=texts, **_overview(owner, plan))


def _texts_form(request: HttpRequest, plan: AnalysisPlan) -> forms.Form:
    data = request.POST if _TEXTS[0] in request.POST else None
    form = forms.Form(data, initial=plan.model_dump(include={*_TEXTS}))
    form.fields.update({name: field_for(AnalysisPlan.model_fields[name]) for name in _TEXTS})
    return form


def _mark(entry: Section) -> str:
    return mark_of(entry.dump())


def _overview(owner: Owner, plan: AnalysisPlan) -> dict[str, Any]:
    trials = preparation.trials_to_try(owner) if plan.steps else None
    records, error = ([], "") if trials is None else preparation.try_steps(trials, plan.steps)
    outcomes: list[dict[str, Any]] = [*records, {"error": error}, *[{}] * len(plan.steps)]
    marked = marked_plan(owner) if isinstance(owner, Study) else plan
    return {
        "plan_steps": [
            {"mark": _mark(step), "words": step.as_planned(), **outcome}
            for step, outcome in zip(plan.steps, outcomes, strict=False)
        ],
        "plan_models": [(_mark(a), b) for a, b in zip(plan.models, marked.models, strict=True)],
        "is_tried": trials is not None,
        "is_simulated": trials is not None and "yes" in set(trials.get("simulated", [])),
        "has_participants": isinstance(owner, Study) and has_participants(owner),
        "kinds": [(key, (kind.action, kind.about)) for key, kind in STEP_KINDS.items()],
        "seen": _mark(plan),
    }


def _find(plan: AnalysisPlan, mark: str) -> tuple[str, int] | None:
    for name in ("steps", "models"):
        marks = list(map(_mark, getattr(plan, name)))
        if mark in marks:
            return name, marks.index(mark)
    return None


def _edit(
    request: HttpRequest, owner: Owner, plan: AnalysisPlan, show: Callable[..., HttpResponse]
) -> HttpResponse:
    found, key = _find(plan, request.GET.get("edit", "")), request.GET.get("add", "")
    is_gone = "edit" in request.GET and not found
    if is_gone and request.method != "POST":
        messages.error(request, _GONE)
        return redirect(plan_url(owner))
    entry = getattr(plan, found[0])[found[1]] if found else None
    kind = type(entry) if entry else _KINDS.get(key)
    if kind is None:
        raise Http404
    key = "model" if kind is ModelPlan else kind.model_fields["do"].default
    place = found[1] if found else len(plan.models if kind is ModelPlan else plan.steps)
    earlier = plan.model_copy(update={"steps": plan.steps[:place]})
    form, labels = _form(request, owner, kind, earlier, entry)
    if is_gone and form.is_valid():
        form.add_error(None, _AS_NEW)
    if form.is_valid():
        try:
            save_entry(owner, plan, form.entry, place if found else None)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"The {'model' if kind is ModelPlan else 'step'} is saved.")
            return redirect(plan_url(owner))
    action = f"?add={key}" + (f"&edit={request.GET['edit']}" if found else "")
    title, about = getattr(kind, "action", "A model in the plan"), getattr(kind, "about", "")
    return show("plan_entry", form=form, action=action, title=title, about=about, labels=labels)


def _form(
    request: HttpRequest, owner: Owner, kind: type[Section], earlier: AnalysisPlan, entry: Any
) -> tuple[EntryForm, list[str]]:
    """Also the conditions' labels, where the form asks for some."""
    initial, data = entry.dump() if entry else {}, posted(request)
    if kind is ModelPlan:
        return ModelForm(data, initial, is_study=isinstance(owner, Study)), []
    columns = list(dict.fromkeys([*preparation.columns_of(owner), *earlier.columns()]))
    if kind is Join:
        return JoinForm(data, request.FILES or None, owner, columns, initial), []
    labels = preparation.conditions_of(owner)[:_MOST_LABELS]
    if kind is MakeFactors and not entry:
        initial["levels"] = {label: [] for label in labels}
    form = EntryForm(data, kind, columns, initial)
    return form, labels if kind is Exclude or "where" in form.fields else []


def save_entry(owner: Owner, plan: AnalysisPlan, entry: Section, place: int | None = None) -> None:
    """In that place, or at the end. A step of imported results must work on them."""
    name = "steps" if isinstance(entry, Step) else "models"
    entries = list(getattr(plan, name))
    place = len(entries) if place is None else place
    if entry in entries[:place] + entries[place + 1 :]:
        raise InputError("The plan has exactly this already.")
    entries[place : place + 1] = [entry]
    # A study's later answers may bring the labels that its first ones lack.
    if name == "steps" and not isinstance(owner, Study):
        trials = preparation.trials_to_try(owner)
        if trials is not None and (error := preparation.try_steps(trials, entries[: place + 1])[1]):
            raise InputError(error)
    store_plan(owner, plan.dump() | {name: [each.dump() for each in entries]})


def _move_up(request: HttpRequest, owner: Owner, plan: AnalysisPlan) -> None:
    require_seen(request, _mark(plan), _CHANGED)
    if not (found := _find(plan, request.POST["up"])) or not found[1]:
        raise InputError(_CHANGED)
    data, (name, place) = plan.dump(), found
    data[name].insert(place - 1, data[name].pop(place))
    store_plan(owner, data)


def _replace(request: HttpRequest, owner: Owner, plan: AnalysisPlan, file: Upload) -> None:
    require_seen(request, _mark(plan), _CHANGED)
    loaded = read_plan(file)
    if not isinstance(owner, Study) and any(
        isinstance(step, Join) and "participant" in step.on for step in loaded.steps
    ):
        raise InputError(
            "The plan joins a table of participants, whose names may be those of other results. "
            "Take that step out, and add it on this page afterwards."
        )
    store_plan(owner, loaded.dump())


def _delete(
    request: HttpRequest, owner: Owner, project: Project, plan: AnalysisPlan
) -> HttpResponse:
    if not (found := _find(plan, request.GET["delete"])):
        messages.error(request, _GONE)
        return redirect(plan_url(owner))
    data, (name, place) = plan.dump(), found
    entry = getattr(plan, name)[place]
    del data[name][place]
    return confirm_deletion(
        request,
        project,
        entry.action if isinstance(entry, Step) else entry.title or "the model",
        lambda: store_plan(owner, data),
        back=plan_url(owner),
        then=plan_url(owner),
        warning="This is taken out of the plan; the answers stay.\n"
        + (entry.as_planned() if isinstance(entry, Step) else entry.formula),
    )


def _download(owner: Owner, form: str) -> HttpResponse:
    stem = owner.slug if isinstance(owner, Study) else slugify(owner.dataset.name) or "results"
    if form == "toml":
        headers = attachment(f"{stem}-plan.toml")
        return HttpResponse(plan_of(owner).as_toml(), "application/toml", headers=headers)
    if not isinstance(owner, Study) or form not in preregistration.FORMATS:
        raise Http404
    headers = attachment(f"{stem}-preregistration.{form}")
    document = preregistration.preregistration(owner, form)
    return HttpResponse(document, "application/octet-stream", headers=headers)
