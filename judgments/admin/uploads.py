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
    comma_separated,
    read_upload,
)
from judgments.domain.datasets import store_materials
from judgments.domain.round_trips import start_round_trips
from judgments.domain.template import template_workbook
from judgments.integrations.engines import get_engine, round_trip_pivots
from judgments.models import Project
from judgments.paths import EXAMPLES
from sayso.design.roundtrip import TranslationError
from sayso.io.sentences import MAX_BYTES

_ENGINE = "apertium"
_READING = ("format", "encoding", "item", "text", "split")
_PREVIEWED_ROWS = {"target": 16, "filler": 4, "practice": 2}


def upload_materials(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_project(request, pk, edit=True)
    if "content" in request.POST:
        previewed = PreviewedMaterialsForm(request.POST)
        if previewed.is_valid():
            return _preview_or_store(request, project, previewed.cleaned_data)

    form = MaterialsFileForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        file = form.cleaned_data["file"]
        given = {"content": read_upload(file), "name": PurePath(file.name).stem[:200]}
        return _preview_or_store(request, project, given)
    return page(request, "upload", project, form=form)


def _preview_or_store(
    request: HttpRequest, project: Project, given: dict[str, Any]
) -> HttpResponse:
    options = {name: given[name] for name in _READING if given.get(name)}
    options["split"] = comma_separated(given.get("split", ""))
    sheets = request.POST.getlist("sheet")
    context: dict[str, Any] = {"form": MaterialsFileForm(), "sheets": sheets}
    try:
        materials = sayso.read_materials(
            given["content"],
            factors=request.POST.getlist("factor") if "by_hand" in request.POST else None,
            sheet=sheets,
            **options,
        )
    except sayso.InputError as error:
        found = {name: getattr(error, name, []) for name in ("columns", "factors", "choices")}
        context |= {"error": error, "columns": found["columns"], "chosen": found["factors"]}
        context["parts"] = found["choices"] or sheets
    else:
        if "store" in request.POST:
            dataset = store_materials(project, materials, name=given["name"] or "Materials")
            messages.success(request, "The materials are stored.")
            return redirect("admin:dataset", dataset.pk)
        context |= _describe(materials)

    if len(given["content"]) <= MAX_BYTES:
        carried = given | {"content": base64.b64encode(given["content"]).decode()}
        context["previewed"] = PreviewedMaterialsForm(initial=carried)
    return page(request, "upload" if "error" in context else "upload_preview", project, **context)


def _describe(materials: "sayso.Materials") -> dict[str, Any]:
    from sayso.io.materials.formats import FORMATS

    place = {item: n for n, item in enumerate(dict.fromkeys(s.item for s in materials.sentences))}
    by_item = sorted(materials.sentences, key=lambda sentence: place[sentence.item])
    return {
        "format": FORMATS[materials.format],
        "parts": materials.parts,
        "materials": materials,
        "factors": list(materials.factors.items()),
        "counts": Counter({s.item: s.role for s in materials.sentences}.values()),
        "columns": materials.file_columns,
        "chosen": materials.file_factors,
        "sample": [
            sentence
            for role, most in _PREVIEWED_ROWS.items()
            for sentence in [s for s in by_item if s.role == role][:most]
        ],
    }


def example_materials(request: HttpRequest) -> HttpResponse:
    content = (EXAMPLES / "d-linking.csv").read_bytes()
    return HttpResponse(content, "text/csv; charset=utf-8", headers=attachment("d-linking.csv"))


def materials_template(request: HttpRequest) -> HttpResponse:
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    return HttpResponse(template_workbook(), kind, headers=attachment("materials.xlsx"))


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
