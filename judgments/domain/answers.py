"""Store answers: each once, in order, and before it is acknowledged."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from judgments.domain.enrolment import IDLE_LIMIT
from judgments.models import Judgment, Participation, Study, Trial
from sayso import InputError

MAX_RT_MS = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Answer:
    position: int
    response: int
    confidence: int | None = None
    rt_ms: int | None = None
    confidence_rt_ms: int | None = None


@dataclass(frozen=True, slots=True)
class Receipt:
    """How many answers the server holds; the code is there only when it holds them all."""

    answered: int
    completion_code: str | None


class OutOfOrderError(Exception):
    """An earlier answer is missing, so this one was not stored."""

    def __init__(self, answered: int) -> None:
        self.answered = answered


def record_judgment(token: str, answer: Answer) -> Receipt:
    """Store one answer. Repeating the call is safe: the first answer stands."""
    trial, sitting, total, task, labels, code = Trial.objects.values_list(
        "pk",
        "participation",
        "participation__trial_count",
        "participation__study__task",
        "participation__study__labels",
        "participation__study__completion_code",
    ).get(participation__token=token, position=answer.position)
    _check_answer(answer, has_confidence=task == Study.Task.YES_NO, points=len(labels))

    now = timezone.now()
    own = Participation.objects.filter(pk=sitting)
    with transaction.atomic():
        # Of several requests for one position, only one finds the count just below it.
        is_first = own.filter(answer_count=answer.position - 1).update(
            answer_count=answer.position,
            expires_at=now + IDLE_LIMIT,
            finished_at=now if answer.position == total else None,
        )
        if is_first:
            Judgment.objects.create(
                trial_id=trial,
                response=answer.response,
                confidence=answer.confidence,
                rt_ms=answer.rt_ms,
                confidence_rt_ms=answer.confidence_rt_ms,
                received_at=now,
            )
    answered = answer.position if is_first else own.values_list("answer_count", flat=True).get()
    if answered < answer.position:
        raise OutOfOrderError(answered)
    return Receipt(answered, code if answered == total else None)


def _check_answer(answer: Answer, *, has_confidence: bool, points: int) -> None:
    levels = range(1, points + 1)
    if has_confidence:
        if answer.response not in (0, 1):
            raise InputError("response must be 1 for yes or 0 for no.")
        if answer.confidence not in levels:
            raise InputError(f"confidence must be from 1 to {points}.")
    elif answer.response not in levels:
        raise InputError(f"response must be from 1 to {points}.")
    elif answer.confidence is not None or answer.confidence_rt_ms is not None:
        raise InputError("This task does not ask for confidence.")
    if any(time and time > MAX_RT_MS for time in (answer.rt_ms, answer.confidence_rt_ms)):
        raise InputError(f"A time must be at most {MAX_RT_MS} milliseconds.")
