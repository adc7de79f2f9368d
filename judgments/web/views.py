"""Consent, the task page, and the request that carries each answer."""

import re
import secrets
from collections.abc import Callable
from dataclasses import asdict, fields
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from judgments.domain.answers import Answer, OutOfOrderError, record_judgment
from judgments.domain.enrolment import NotAdmittedError, check_admission, enrol_participant
from judgments.models import Item, Participation, Study, Trial
from sayso import InputError

MAX_BODY_BYTES = 2_000
_TICKET = re.compile(r"[0-9a-f]{32}")
_NUMBER = re.compile(r"[0-9]{1,10}")

View = Callable[..., HttpResponse]


def participant_view(view: View) -> View:
    # No cookie grants anything here, so there is no request to forge, and framing is harmless.
    @csrf_exempt
    @xframe_options_exempt
    @never_cache
    @wraps(view)
    def limited(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        length = request.headers.get("Content-Length") or "0"
        if not _NUMBER.fullmatch(length) or int(length) > MAX_BODY_BYTES:
            return JsonResponse({"error": f"Send at most {MAX_BODY_BYTES} bytes."}, status=413)
        return view(request, **kwargs)

    return limited


@participant_view
@require_http_methods(["GET", "HEAD", "POST"])
def welcome(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    kind = _kind(study, request.GET)
    context = {
        "study": study,
        "kind": kind,
        # A browser comes back to its own participation, unless people take turns at it.
        "remember": kind == Participation.Kind.REAL and "shared" not in request.GET,
    }
    ticket = request.POST.get("ticket", "")
    try:
        if not (_TICKET.fullmatch(ticket) and request.POST.get("consent") == "yes"):
            check_admission(study, kind)
            context["ticket"] = secrets.token_hex(16)
            status = 400 if request.method == "POST" else 200
            return render(request, "participate/welcome.html", context, status=status)

        wanted = request.GET.get("list", "") if kind == Participation.Kind.PREVIEW else ""
        list_number = int(wanted) if _NUMBER.fullmatch(wanted) else None
        sitting = enrol_participant(study, kind=kind, ticket=ticket, list_number=list_number)
    except NotAdmittedError as refusal:
        context["reason"] = refusal.reason
        return render(request, "participate/unavailable.html", context, status=403)
    return redirect("participate:task", token=sitting.token)


def _kind(study: Study, query: QueryDict) -> str:
    """A wrong key is refused: falling back would put a test run among the real answers."""
    for name, key, kind in [
        ("dry-run", study.dry_run_key, Participation.Kind.SIMULATED),
        ("preview", study.preview_key, Participation.Kind.PREVIEW),
    ]:
        if name in query:
            if not constant_time_compare(query.get(name, ""), key):
                raise Http404
            return kind
    return Participation.Kind.REAL


@participant_view
@require_safe
def task(request: HttpRequest, token: str) -> HttpResponse:
    sitting = get_object_or_404(Participation.objects.select_related("study"), token=token)
    study = sitting.study
    # Only the sentences: conditions, and which ones are fillers, stay on the server.
    rows = sitting.trials.order_by("position").values_list("stimulus__text", "stimulus__item__role")
    plan = {
        "sentences": [text for text, _ in rows],
        "practice": sum(role == Item.Role.PRACTICE for _, role in rows),
        "answered": sitting.answer_count,
        "confidence": study.has_confidence,
        "points": len(study.labels),
    }
    context = {"study": study, "kind": sitting.kind, "sitting": sitting, "plan": plan}
    return render(request, "participate/task.html", context)


@participant_view
@require_POST
def answer(request: HttpRequest, token: str) -> HttpResponse:
    try:
        receipt = record_judgment(token, _parse_answer(request.POST))
    except Trial.DoesNotExist:
        return JsonResponse({"error": "There is no such trial."}, status=404)
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=422)
    except OutOfOrderError as gap:
        return JsonResponse(
            {"error": "An answer is missing.", "answered": gap.answered}, status=409
        )
    return JsonResponse(asdict(receipt))


def _parse_answer(form: QueryDict) -> Answer:
    numbers = {}
    for field in fields(Answer):
        text = form.get(field.name, "")
        if _NUMBER.fullmatch(text):
            numbers[field.name] = int(text)
        elif text or field.default is not None:
            raise InputError(f"{field.name} must be a whole number.")
    return Answer(**numbers)
