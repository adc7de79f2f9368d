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
from judgments.domain.sets import MaterialSet, sets_of
from judgments.models import Exclusion, Judgment, Participation, Profile, Study, User
from sayso import InputError
from sayso.stats.screening import Answered, Rules, broken_rules, measure_conduct, warning_signs
from sayso.wording import quoted

_BY_HAND = ""


def answers_by_rater(study: Study, sittings: QuerySet[Participation]) -> dict[int, list[Answered]]:
    """Marked answers outside practice, by participant: a rater is judged on all their sittings."""
    judgments = Judgment.objects.filter(trial__participation__in=sittings)
    rows = list(
        judgments.exclude(trial__role="practice").values_list(
            *("trial__participation__participant", "trial__participation", "trial__role"),
            *("trial__stimulus", "trial__other", "response", "question_response"),
            *("rt_ms", "tab_leaves", "is_scripted"),
        )
    )
    shown = {pk for row in rows for pk in row[3:5] if pk}
    marker, answers = Marker(study, list(shown) if len(shown) <= 5000 else None), defaultdict(list)
    for rater, sitting, role, stimulus, other, response, reply, rt_ms, leaves, scripted in rows:
        marks = (
            marker.is_expected(stimulus, other, response),
            marker.is_understood(stimulus, other, reply),
        )
        is_control = other is None and stimulus in marker.controls
        answers[rater].append(
            Answered(role, response, *marks, rt_ms, leaves, scripted, is_control, sitting)
        )
    return answers


@transaction.atomic
def apply_rules(study: Study, sittings: QuerySet[Participation]) -> bool:
    """Bring these participants' exclusions and flags up to date; say if an exclusion changed.

    Rules about answers wait until someone has finished. A rule that a person overrode stays so.
    """
    sittings = Participation.objects.filter(
        pk__in=_with_other_sittings(study, sittings),
        is_exempt=False,
        stage=Participation.Stage.TRIALS,
    )
    # Locked first, so that an answer or a decision made meanwhile is not judged on stale data.
    locked = list(sittings.select_for_update(of=["self"]).select_related("profile").order_by("pk"))
    if not locked:
        return False
    rules, has_changed = Rules(**study.rules), False
    answers = answers_by_rater(study, sittings.exclude(finished_at=None))
    sets = sets_of(study) if rules.repeats else []
    history: dict[int, list[Exclusion]] = defaultdict(list)
    raters, overridden = {each.pk: each.participant_id for each in locked}, defaultdict(set)
    for exclusion in Exclusion.objects.filter(participation__in=sittings):
        history[exclusion.participation_id].append(exclusion)
        if exclusion.lifted_by:
            overridden[raters.get(exclusion.participation_id)].add(exclusion.rule)

    for sitting in locked:
        replies = sitting.profile.background
        reasons = {
            f"question:{q.name}": f"Gave an answer that does not qualify to {quoted(q.text)}"
            + ("" if q.may_identify else f": {quoted(as_text(replies[q.name]))}")
            for q in failed_questions(study, replies, EXCLUDE)
        }
        if rules.repeats and (earlier := _earlier_sitting(sitting, sets)):
            reasons["repeats"] = (
                f"Took part before, as {earlier.participant.pseudonym} in {quoted(earlier.study)}."
            )
        if sitting.finished_at:
            own = answers[sitting.participant_id]
            reasons |= broken_rules(rules, measure_conduct(own, rules.control_from))
            _flag(sitting, [answer for answer in own if answer.sitting == sitting.pk])
        has_changed |= _settle(
            sitting, reasons, history[sitting.pk], overridden[sitting.participant_id]
        )
    return has_changed


def _with_other_sittings(study: Study, sittings: QuerySet[Participation]) -> list[int]:
    own = Participation.objects.filter(participant__in=sittings.values("participant"))
    return [pk for pk, its in own.values_list("pk", "study") if its == study.pk]


def _earlier_sitting(sitting: Participation, sets: Sequence[MaterialSet]) -> Participation | None:
    """The same browser or ID, in a study that shares materials with this one."""
    profile, datasets = sitting.profile, [each.dataset for each in sets]
    marks = {"profile__browser": profile.browser, "profile__identity": profile.identity}
    if not any(marks.values()):
        return None
    is_same = Q(*((name, mark) for name, mark in marks.items() if mark), _connector=Q.OR)
    shares = Q(study__dataset__in=datasets) | Q(study__added_sets__dataset__in=datasets)
    others = Participation.objects.filter(is_same, shares, kind=sitting.kind)
    others = others.exclude(participant=sitting.participant_id, study=sitting.study_id)
    # Whoever judged a sentence first is the original, whichever enrolled first.
    own = Judgment.objects.filter(trial__participation=sitting, trial__position=1).first()
    began = own.received_at if own else timezone.now()
    came_first = Q(trials__position=1, trials__judgment__received_at__lt=began)
    was_refused = Q(
        study=sitting.study_id, stage=Participation.Stage.SCREENED_OUT, pk__lt=sitting.pk
    )
    return (
        others.filter(came_first | was_refused)
        .select_related("participant", "study")
        .order_by("pk")
        .first()
    )


def _flag(sitting: Participation, answers: list[Answered]) -> None:
    assert sitting.finished_at is not None
    flags = warning_signs(answers, (sitting.finished_at - sitting.consented_at).total_seconds())
    if sitting.profile.filled_hidden_field:
        flags.append("Filled in a field that people cannot see.")
    if flags != sitting.profile.flags:
        Profile.objects.filter(pk=sitting.pk).update(flags=flags)
        Participation.objects.filter(pk=sitting.pk).update(needs_review=bool(flags))


def _settle(
    sitting: Participation, reasons: dict[str, str], history: list[Exclusion], overridden: set[str]
) -> bool:
    standing = {e.rule: e for e in history if e.lifted_at is None and e.rule != _BY_HAND}
    due = {rule: reason for rule, reason in reasons.items() if rule not in overridden}
    ended = [e.pk for rule, e in standing.items() if due.get(rule) != e.reason]
    new = [rule for rule in due if rule not in standing or standing[rule].pk in ended]
    if not (ended or new):
        return False
    Exclusion.objects.filter(pk__in=ended).update(
        lifted_at=timezone.now(), lift_reason="The rules or the answers changed."
    )
    Exclusion.objects.bulk_create(
        Exclusion(participation=sitting, rule=rule, reason=due[rule]) for rule in new
    )
    _note_status(sitting)
    return True


@transaction.atomic
def exclude_participant(sitting: Participation, *, author: User, reason: str) -> None:
    for each in _lock(sitting, reason):
        decision = {"reason": reason, "author": author.username}
        each.exclusions.get_or_create(rule=_BY_HAND, lifted_at=None, defaults=decision)
        _note_status(each, needs_review=False)


@transaction.atomic
def include_participant(sitting: Participation, *, author: User, reason: str) -> None:
    """Lift every exclusion that stands."""
    for each in _lock(sitting, reason):
        each.exclusions.filter(lifted_at=None).update(
            lifted_at=timezone.now(), lifted_by=author.username, lift_reason=reason
        )
        _note_status(each, needs_review=False)


def mark_reviewed(sitting: Participation) -> None:
    Participation.objects.filter(pk=sitting.pk).update(needs_review=False)


def _lock(sitting: Participation, reason: str) -> list[Participation]:
    """All the sittings of this participant in this study."""
    if not reason.strip():
        raise InputError("Give a reason. It is kept with the decision.")
    own = Participation.objects.filter(study=sitting.study_id, participant=sitting.participant_id)
    return list(own.select_for_update().order_by("pk"))


def _note_status(sitting: Participation, **changes: bool) -> None:
    is_excluded = Exclusion.objects.filter(participation=sitting, lifted_at=None).exists()
    Participation.objects.filter(pk=sitting.pk).update(is_excluded=is_excluded, **changes)
