"""Store answers: each once, in order, and before it is acknowledged."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from judgments.domain.exclusions import apply_rules
from judgments.domain.marking import asked_about
from judgments.domain.plans import Feedback, feedback_for, options_for, sentences_of
from judgments.models import Item, Judgment, Participation, Study, Trial
from judgments.models.studies import SLIDER_POINTS
from sayso import InputError
from sayso.io.materials.cues import read_cues

MAX_RT_MS = 2**31 - 1
MAX_MAGNITUDE = 1e9
_MAX_COUNT = 2**15 - 1
_STUDY_FIELDS = (
    "task",
    "labels",
    "deadline_ms",
    "asks_questions",
    "gives_feedback",
    "idle_minutes",
)


@dataclass(frozen=True, slots=True)
class Answer:
    """``option`` counts a comprehension question's options as they were shown, from 0."""

    position: int
    response: float | None = None
    confidence: int | None = None
    rt_ms: int | None = None
    confidence_rt_ms: int | None = None
    timed_out: int = 0
    option: int | None = None
    option_rt_ms: int | None = None
    reading_ms: tuple[int, ...] = ()
    replays: int = 0
    restarts: int = 0
    tab_leaves: int = 0
    scripted: int = 0


@dataclass(frozen=True, slots=True)
class Receipt:
    """How many answers the server holds, and what it has to say about a practice trial."""

    answered: int
    is_complete: bool
    feedback: Feedback | None = None


class NoOptionError(InputError):
    """The judgment is sound, but the comprehension question has no answer."""


class OutOfOrderError(Exception):
    """An earlier answer, or the questionnaire, is missing, so this one was not stored."""

    def __init__(self, answered: int) -> None:
        self.answered = answered


def record_judgment(token: str, answer: Answer) -> Receipt:
    """Store one answer. Repeating the call is safe: the first answer stands."""
    trial, role, sitting, total, *settings = Trial.objects.values_list(
        *("pk", "role", "participation", "participation__trial_count"),
        *(f"participation__study__{name}" for name in _STUDY_FIELDS),
    ).get(participation__token=token, position=answer.position)
    study: dict[str, Any] = dict(zip(_STUDY_FIELDS, settings, strict=True))
    _check_response(answer, study["task"], len(study["labels"]), study["deadline_ms"])
    reply = _reply(trial, answer, is_asked=study["asks_questions"])

    now, is_last = timezone.now(), answer.position == total
    own = Participation.objects.filter(pk=sitting)
    with transaction.atomic():
        # Of several requests for one position, only one finds the count just below it.
        is_first = own.filter(
            answer_count=answer.position - 1, stage=Participation.Stage.TRIALS
        ).update(
            answer_count=answer.position,
            expires_at=now + timedelta(minutes=study["idle_minutes"]),
            finished_at=now if is_last else None,
        )
        if is_first:
            Judgment.objects.create(
                trial_id=trial,
                response=answer.response,
                confidence=answer.confidence,
                rt_ms=answer.rt_ms,
                confidence_rt_ms=answer.confidence_rt_ms,
                question_response=reply,
                question_rt_ms=answer.option_rt_ms,
                reading_ms=" ".join(map(str, answer.reading_ms)),
                replays=min(answer.replays, _MAX_COUNT),
                restarts=min(answer.restarts, _MAX_COUNT),
                tab_leaves=min(answer.tab_leaves, _MAX_COUNT),
                is_scripted=bool(answer.scripted),
                received_at=now,
            )
        if is_first and is_last:
            # In the same transaction, so that nobody ever counts as usable unchecked.
            apply_rules(Study.objects.get(participations=sitting), own)
    answered = answer.position if is_first else own.values_list("answer_count", flat=True).get()
    if answered < answer.position:
        raise OutOfOrderError(answered)
    has_feedback = study["gives_feedback"] and role == Item.Role.PRACTICE
    feedback = feedback_for(Trial.objects.get(pk=trial)) if has_feedback else None
    return Receipt(answered, answered == total, feedback)


def _check_response(answer: Answer, task: str, points: int, deadline_ms: int | None) -> None:
    times = (answer.rt_ms, answer.confidence_rt_ms, answer.option_rt_ms, *answer.reading_ms)
    if any(time and time > MAX_RT_MS for time in times):
        raise InputError(f"A time must be at most {MAX_RT_MS} milliseconds.")
    if answer.timed_out:
        if deadline_ms is None:
            raise InputError("timed_out does not apply: this study has no deadline.")
        if (answer.response, answer.confidence, answer.rt_ms) != (None, None, None):
            raise InputError("A timeout has no response, confidence or rt_ms.")
        return

    if task == Study.Task.MAGNITUDE:
        if answer.response is None or not 0 < answer.response <= MAX_MAGNITUDE:
            raise InputError(f"response must be above 0, and at most {MAX_MAGNITUDE:.0f}.")
    else:
        ends: dict[str, tuple[int, int]] = {
            Study.Task.LIKERT: (1, points),
            Study.Task.SLIDER: (1, SLIDER_POINTS),
            Study.Task.FORCED_CHOICE: (1, 2),
        }
        least, most = ends.get(task, (0, 1))
        if answer.response not in range(least, most + 1):
            raise InputError(f"response must be a whole number from {least} to {most}.")
    if task == Study.Task.CONFIDENCE:
        if answer.confidence not in range(1, points + 1):
            raise InputError(f"confidence must be from 1 to {points}.")
    elif answer.confidence is not None or answer.confidence_rt_ms is not None:
        raise InputError("This task does not ask for confidence.")


def _reply(trial_key: int, answer: Answer, *, is_asked: bool) -> str:
    """The option that was chosen, in words."""
    if is_asked:
        trial = Trial.objects.select_related("stimulus", "participation__study").get(pk=trial_key)
        levels = asked_about(sentences_of(trial)).levels
        if read_cues(levels).question:
            options = options_for(trial.participation, trial.position, levels)
            if answer.option is None or answer.option >= len(options):
                raise NoOptionError(f"option must be from 0 to {len(options) - 1}.")
            return options[answer.option]
    if answer.option is not None:
        raise InputError("option does not apply: this trial has no question.")
    return ""
