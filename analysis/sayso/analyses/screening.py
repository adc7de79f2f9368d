"""Judge one participant's answers: by rules that exclude, and by signs that call for a look."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from statistics import fmean, median, pstdev

from sayso.spec.sample import AnswerRules, Rules
from sayso.wording import counted

_TOO_FAST_MS = 300
_TOO_EVEN = 0.05  # The SD of the times over their mean.
_ENOUGH_TIMES = 8
_CLOCK_SLACK_SECONDS = 5
_PUBLISHED_CONTROL_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Answered:
    """A trial, by the first question that it asked. After a timeout it has no response or entry."""

    role: str
    response: float | None
    is_expected: bool | None = None
    is_understood: bool | None = None
    rt_ms: int | None = None
    tab_leaves: int = 0
    is_scripted: bool = False
    is_control: bool = False  # A target that is signal, such as an original.
    participation: int = 0
    entry: str | None = None
    is_rating: bool = True  # On the scale of the study's first question.

    @property
    def given(self) -> float | str | None:
        return self.entry if self.response is None else self.response


def published_filter(low: float, high: float) -> Rules:
    """Lau, Clark and Lappin's thresholds on their three scales, and in proportion on any other.

    >>> rules = [published_filter(1, high) for high in (2, 4, 100)]
    >>> [(each.control_from, each.highest_mean) for each in rules]
    [(2.0, 1.8333), (3.0, 3.5), (75.0, 87.5)]
    """
    if high == 100:
        return Rules(control_accuracy=70, control_from=75, highest_mean=87.5)
    # Rounded down, so that a mean of exactly five sixths of the way is still too high.
    mean = floor(1e4 * (low + (high - low) * 5 / 6) + 1e-6) / 1e4
    return Rules(
        control_accuracy=70, control_from=ceil(low + (high - low) * 2 / 3 - 1e-9), highest_mean=mean
    )


def highest_mean_for(low: float, high: float, control_share: float) -> float:
    """The published limit on the mean, raised where over a fifth of the sentences are controls.

    Attentive raters give controls the top rating, so more controls raise their mean. This limit
    leaves a rater who does so the same room on the other sentences as the published one does.

    >>> [highest_mean_for(1, 4, share) for share in (0.1, 0.2, 0.5)]
    [3.5, 3.5, 3.69]
    """
    published = published_filter(low, high).highest_mean
    assert published is not None
    if control_share <= _PUBLISHED_CONTROL_SHARE:
        return published
    room = (high - published) * (1 - control_share) / (1 - _PUBLISHED_CONTROL_SHARE)
    return max(published, round(high - room, 2))


@dataclass(frozen=True, slots=True)
class Conduct:
    """What the rules look at. Shares are in per cent, and None where there is nothing to count."""

    filler_accuracy: float | None
    check_accuracy: float | None
    question_accuracy: float | None
    median_ms: float | None
    timeouts: float | None
    same_answer: float | None
    control_accuracy: float | None
    mean_rating: float | None
    practice_accuracy: float | None = None


def measure_conduct(answers: Sequence[Answered], control_from: float | None = None) -> Conduct:
    practice = [a.is_expected for a in answers if a.role == "practice"]
    answers = [a for a in answers if a.role != "practice"]
    times = _times(answers)
    # A check may demand another answer, and must not hide that the rest were all the same.
    judged = [a for a in answers if a.given is not None and a.role != "check"]
    given = [a.given for a in judged]
    ratings = [a.response for a in judged if a.is_rating and a.response is not None]
    controls = [a.response for a in answers if a.is_control and control_from is not None]
    return Conduct(
        control_accuracy=_share([r is not None and r >= (control_from or 0) for r in controls]),
        mean_rating=fmean(ratings) if ratings else None,
        practice_accuracy=_share(practice),
        filler_accuracy=_share([a.is_expected for a in answers if a.role == "filler"]),
        check_accuracy=_share([a.is_expected for a in answers if a.role == "check"]),
        question_accuracy=_share([a.is_understood for a in answers]),
        median_ms=median(times) if times else None,
        timeouts=_share([a.given is None for a in answers]),
        same_answer=100 * max(Counter(given).values()) / len(given) if len(given) > 1 else None,
    )


def broken_rules(rules: AnswerRules, conduct: Conduct) -> dict[str, str]:
    """The reason for each rule that is broken, by the rule's name.

    >>> fillers = [Answered("filler", 1, is_expected=n < 2) for n in range(3)]
    >>> broken_rules(Rules(filler_accuracy=75), measure_conduct(fillers))
    {'filler_accuracy': '66.7% of fillers were right; the rule asks for 75%.'}
    """
    broken = {}
    for name in ("filler", "check", "practice", "question", "control"):
        found, least = (getattr(each, f"{name}_accuracy") for each in (conduct, rules))
        if found is not None and least is not None and found < least:
            noun = "practice trial" if name == "practice" else name
            reason = f"{found:.3g}% of {noun}s were right; the rule asks for {least:g}%."
            broken[f"{name}_accuracy"] = reason
    if (time := conduct.median_ms) is not None:
        took = f"The median response took {time:,.0f} ms; the rule"
        if rules.shortest_median_ms is not None and time < rules.shortest_median_ms:
            broken["shortest_median_ms"] = f"{took} asks for {rules.shortest_median_ms:,} ms."
        if rules.longest_median_ms is not None and time > rules.longest_median_ms:
            broken["longest_median_ms"] = f"{took} allows {rules.longest_median_ms:,} ms."
    if rules.most_timeouts is not None and (conduct.timeouts or 0) > rules.most_timeouts:
        allowed = f"the rule allows {rules.most_timeouts:g}%."
        broken["most_timeouts"] = f"{conduct.timeouts:.3g}% of trials timed out; {allowed}"
    if conduct.same_answer and rules.same_answer and conduct.same_answer >= rules.same_answer:
        broken["same_answer"] = f"{conduct.same_answer:.3g}% of the answers were the same."
    mean, highest = conduct.mean_rating, rules.highest_mean
    if mean is not None and highest is not None and mean >= highest:
        broken["highest_mean"] = (
            f"The mean rating was {mean:.3g}; the rule asks for under {highest:g}."
        )
    return broken


def warning_signs(answers: Sequence[Answered], seconds: float) -> list[str]:
    """None of these proves anything. ``seconds`` is how long the server saw the person take."""
    answers = [answer for answer in answers if answer.role != "practice"]
    signs, times = [], _times(answers)
    if leaves := sum(answer.tab_leaves for answer in answers):
        signs.append(f"Left the tab {counted(leaves, 'time')} during trials.")
    if any(answer.is_scripted for answer in answers):
        signs.append("The browser was driven by a program.")
    if not times and any(answer.given is not None for answer in answers):
        signs.append("Sent no response times, as when JavaScript is off.")
    if len(times) >= _ENOUGH_TIMES and median(times) < _TOO_FAST_MS:
        signs.append(f"Most answers took under {_TOO_FAST_MS} ms.")
    elif len(times) >= _ENOUGH_TIMES and pstdev(times) < _TOO_EVEN * fmean(times):
        signs.append("The response times barely vary.")
    if sum(times) / 1000 > seconds + _CLOCK_SLACK_SECONDS:
        signs.append("The response times add up to more than the time spent.")
    return signs


def _times(answers: Sequence[Answered]) -> list[int]:
    return [a.rt_ms for a in answers if a.rt_ms is not None and a.given is not None]


def _share(outcomes: Sequence[bool | None]) -> float | None:
    known = [outcome for outcome in outcomes if outcome is not None]
    return 100 * sum(known) / len(known) if known else None
