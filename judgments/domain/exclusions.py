"""Exclude participants from the analysis, by rule or by hand, and take that back.

An exclusion frees a place. It deletes nothing, and the participant never learns of it: they finish
and get their completion code like anyone else.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judgments.domain.marking import Marker
from judgments.domain.questionnaire import EXCLUDE, as_text, failed_questions
from judgments.domain.sets import MaterialSet
from judgments.models import Exclusion, Judgment, Participation, Profile, Study, User
from sayso import InputError
from sayso.stats.screening import Answered, Rules, broken_rules, measure_conduct, warning_signs
from sayso.wording import quoted

_BY_HAND = ""


def answers_of(
    study: Study, sittings: QuerySet[Participation]
) -> tuple[dict[int, list[Answered]], Marker]:
    """Each participation's marked answers outside practice, by its key."""
    judgments = Judgment.objects.filter(trial__participation__in=sittings)
    rows = list(
        judgments.exclude(trial__role="practice").values_list(
            *("trial__participation", "trial__role", "trial__stimulus", "trial__other"),
            *("response", "question_response", "rt_ms", "tab_leaves", "is_scripted"),
        )
    )
    shown = {pk for row in rows for pk in row[2:4] if pk}
    marker, answers = Marker(study, list(shown) if len(shown) <= 1000 else None), defaultdict(list)
    for sitting, role, stimulus, other, response, reply, *timing in rows:
        marks = marker.is_expected(stimulus, other, response), marker.is_understood(stimulus, reply)
        answers[sitting].append(Answered(role, response, *marks, *timing))
    return answers, marker


@transaction.atomic
def apply_rules(study: Study, sittings: QuerySet[Participation]) -> bool:
    """Bring these participations' exclusions and flags up to date; say if an exclusion changed.

    Rules about answers wait until someone has finished. A rule that a person overrode stays so.
    """
    sittings = sittings.filter(is_exempt=False, stage=Participation.Stage.TRIALS)
    # Locked first, so that an answer or a decision made meanwhile is not judged on stale data.
    locked = list(sittings.select_for_update(of=["self"]).select_related("profile").order_by("pk"))
    if not locked:
        return False
    rules, has_changed = Rules(**study.rules), False
    answers, marker = answers_of(study, sittings.exclude(finished_at=None))
    history: dict[int, list[Exclusion]] = defaultdict(list)
    for exclusion in Exclusion.objects.filter(participation__in=sittings):
        history[exclusion.participation_id].append(exclusion)

    for sitting in locked:
        replies = sitting.profile.background
        reasons = {
            f"question:{q.name}": f"Answered {quoted(as_text(replies[q.name]))} to {quoted(q.text)}"
            for q in failed_questions(study, replies, EXCLUDE)
        }
        if rules.repeats and (earlier := _earlier_sitting(sitting, marker.sets)):
            reasons["repeats"] = (
                f"Took part before, as {earlier.participant.pseudonym} in {quoted(earlier.study)}."
            )
        if sitting.finished_at:
            reasons |= broken_rules(rules, measure_conduct(answers[sitting.pk]))
            _flag(sitting, answers[sitting.pk])
        has_changed |= _settle(sitting, reasons, history[sitting.pk])
    return has_changed


def _earlier_sitting(sitting: Participation, sets: Sequence[MaterialSet]) -> Participation | None:
    """The same browser or ID, in a study that shares materials with this one."""
    profile, datasets = sitting.profile, [each.dataset for each in sets]
    marks = {"profile__browser": profile.browser, "profile__identity": profile.identity}
    if not any(marks.values()):
        return None
    is_same = Q(*((name, mark) for name, mark in marks.items() if mark), _connector=Q.OR)
    shares = Q(study__dataset__in=datasets) | Q(study__added_sets__dataset__in=datasets)
    earlier = Participation.objects.filter(is_same, shares, kind=sitting.kind, pk__lt=sitting.pk)
    # Someone who saw no sentence is no repeat, unless they now try other answers to get in.
    came_far = Q(answer_count__gt=0) | Q(
        study=sitting.study_id, stage=Participation.Stage.SCREENED_OUT
    )
    return earlier.filter(came_far).select_related("participant", "study").order_by("pk").first()


def _flag(sitting: Participation, answers: list[Answered]) -> None:
    assert sitting.finished_at is not None
    flags = warning_signs(answers, (sitting.finished_at - sitting.consented_at).total_seconds())
    if sitting.profile.filled_hidden_field:
        flags.append("Filled in a field that people cannot see.")
    if flags != sitting.profile.flags:
        Profile.objects.filter(pk=sitting.pk).update(flags=flags)
        Participation.objects.filter(pk=sitting.pk).update(needs_review=bool(flags))


def _settle(sitting: Participation, reasons: dict[str, str], history: list[Exclusion]) -> bool:
    standing = {e.rule: e for e in history if e.lifted_at is None and e.rule != _BY_HAND}
    overridden = {exclusion.rule for exclusion in history if exclusion.lifted_by}
    due = {rule: reason for rule, reason in reasons.items() if rule not in overridden}
    ended = [e.pk for rule, e in standing.items() if due.get(rule) != e.reason]
    new = [rule for rule in due if rule not in standing or standing[rule].pk in ended]
    if not (ended or new):
        return False
    Exclusion.objects.filter(pk__in=ended).update(
        lifted_at=timezone.now(), lift_reason="The rules changed."
    )
    Exclusion.objects.bulk_create(
        Exclusion(participation=sitting, rule=rule, reason=due[rule]) for rule in new
    )
    _note_status(sitting)
    return True


@transaction.atomic
def exclude_participant(sitting: Participation, *, author: User, reason: str) -> None:
    _lock(sitting, reason)
    sitting.exclusions.get_or_create(
        rule=_BY_HAND, lifted_at=None, defaults={"reason": reason, "author": author.username}
    )
    _note_status(sitting, needs_review=False)


@transaction.atomic
def include_participant(sitting: Participation, *, author: User, reason: str) -> None:
    """Lift every exclusion that stands."""
    _lock(sitting, reason)
    sitting.exclusions.filter(lifted_at=None).update(
        lifted_at=timezone.now(), lifted_by=author.username, lift_reason=reason
    )
    _note_status(sitting, needs_review=False)


def mark_reviewed(sitting: Participation) -> None:
    Participation.objects.filter(pk=sitting.pk).update(needs_review=False)


def _lock(sitting: Participation, reason: str) -> None:
    if not reason.strip():
        raise InputError("Give a reason. It is kept with the decision.")
    Participation.objects.select_for_update().get(pk=sitting.pk)


def _note_status(sitting: Participation, **changes: bool) -> None:
    is_excluded = Exclusion.objects.filter(participation=sitting, lifted_at=None).exists()
    Participation.objects.filter(pk=sitting.pk).update(is_excluded=is_excluded, **changes)
