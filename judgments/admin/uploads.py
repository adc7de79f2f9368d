"""Bring sentences in: a CSV of materials, or plain sentences for round-trip translation."""

import base64
from collections import Counter
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

import sayso
from judgments.admin.common import attachment, get_project, page
from judgments.admin.forms import (
    MaterialsFileForm,
    PreviewedMaterialsForm,
    SentencesForm,
    read_upload,
)
from judgments.domain.datasets import store_materials
from judgments.domain.round_trips import start_round_trips
from judgments.integrations.engines import get_engine, round_trip_pivots
from judgments.models import Project
from judgments.paths import EXAMPLES
from sayso.design.roundtrip import TranslationError

_ENGINE = "apertium"
_PREVIEWED_ROWS = {"target": 16, "filler": 4, "practice": 2}


def upload_materials(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_project(request, pk, edit=True)
    if "content" in request.POST:
        previewed = PreviewedMaterialsForm(request.POST)
        previewed.is_valid()
        if content := previewed.cleaned_data.get("content"):
            name = previewed.cleaned_data.get("name", "Materials")
            return _preview_or_store(
                request, project, content, name, request.POST.getlist("factor")
            )

    form = MaterialsFileForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        file = form.cleaned_data["file"]
        return _preview_or_store(
            request, project, read_upload(file), PurePath(file.name).stem[:200]
        )
    return page(request, "upload", project, form=form)


def _preview_or_store(
    request: HttpRequest,
    project: Project,
    content: bytes,
    name: str,
    factors: list[str] | None = None,
) -> HttpResponse:
    from sayso.io.materials import DesignError

    context: dict[str, Any] = {"form": MaterialsFileForm()}
    try:
        materials = sayso.read_materials(content, factors=factors)
    except DesignError as error:
        context |= {"error": error, "columns": error.columns, "chosen": error.factors}
    except sayso.InputError as error:
        return page(request, "upload", project, error=error, **context)
    else:
        if "store" in request.POST:
            dataset = store_materials(project, materials, name=name)
            messages.success(request, "The materials are stored.")
            return redirect("admin:dataset", dataset.pk)
        context |= _describe(materials)

    carried = {"content": base64.b64encode(content).decode(), "name": name}
    context["previewed"] = PreviewedMaterialsForm(initial=carried)
    return page(request, "upload" if "error" in context else "upload_preview", project, **context)


def _describe(materials: "sayso.Materials") -> dict[str, Any]:
    return {
        "materials": materials,
        "factors": list(materials.factors.items()),
        "counts": Counter({s.item: s.role for s in materials.sentences}.values()),
        "columns": materials.file_columns,
        "chosen": materials.file_factors,
        "sample": [
            sentence
            for role, most in _PREVIEWED_ROWS.items()
            for sentence in [s for s in materials.sentences if s.role == role][:most]
        ],
    }


def example_materials(request: HttpRequest) -> HttpResponse:
    content = (EXAMPLES / "d-linking.csv").read_bytes()
    return HttpResponse(content, "text/csv; charset=utf-8", headers=attachment("d-linking.csv"))


def upload_sentences(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_project(request, pk, edit=True)
    engine = get_engine(_ENGINE)
    error: Exception | None = None
    try:
        ready = round_trip_pivots(engine)
    except TranslationError as broken:
        return page(request, "round_trip", project, engine=engine, fault=broken)

    form = SentencesForm(request.POST or None, request.FILES or None, ready=ready)
    if form.is_valid():
        options = {name: form.cleaned_data[name] for name in ("name", "source", "pivots")}
        try:
            sentences = form.sentences()
            dataset = start_round_trips(project, sentences.by_line, engine=_ENGINE, **options)
        except sayso.InputError as refused:
            error = refused
        else:
            for notice in sentences.notices:
                messages.info(request, notice)
            return redirect("admin:dataset", dataset.pk)
    return page(request, "round_trip", project, form=form, engine=engine, ready=ready, error=error)
