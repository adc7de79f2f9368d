"""Put any kind of answer on one ordered scale, from the surest "no" to the surest "yes"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sayso.errors import InputError
from sayso.stats.arrays import Codes, Flags, Floats
from sayso.wording import counted

MOST_POINTS = 12
SLIDER_BINS = 10
MOST_STEPS = 101


@dataclass(frozen=True, slots=True)
class Scale:
    """Points are numbered from 0; those from ``first_yes`` up accept the sentence.

    ``values`` places each point on the axis of a histogram.
    """

    labels: tuple[str, ...]
    values: tuple[float, ...]
    first_yes: int
    description: str
    span: tuple[float, float] | None = None  # Of binned ratings, whose values are the middles.

    @property
    def ends(self) -> tuple[float, float]:
        return self.span or (self.values[0], self.values[-1])

    @property
    def is_yes_no(self) -> bool:
        """Then a mean is the share of yeses."""
        return self.labels == ("no", "yes")

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, slots=True)
class Scores:
    """For each trial its point on ``scale``, and its rating; these differ where bins are used."""

    scale: Scale
    points: Codes
    ratings: Floats

    @property
    def steps(self) -> Codes:
        """The points; but for binned ratings their own values in order, or 101 even steps."""
        if self.scale.span is None:
            return self.points
        values, steps = np.unique(self.ratings, return_inverse=True)
        if len(values) <= MOST_STEPS:
            return steps
        low, high = self.scale.span
        return np.round(
            np.clip((self.ratings - low) / (high - low), 0, 1) * (MOST_STEPS - 1)
        ).astype(np.intp)

    def __getitem__(self, rows: Any) -> "Scores":
        return Scores(self.scale, self.points[rows], self.ratings[rows])


def score_trials(
    trials: pd.DataFrame, points: int | None = None, first: int | None = None
) -> Scores:
    """Score trials that all have a response.

    ``points`` is the scale's size and ``first`` its lowest rating, where those are known.
    """
    response, confidence = trials["response"], trials["confidence"]
    if pd.api.types.is_numeric_dtype(response):
        if confidence.isna().all() or response.nunique() > 2:
            return _ratings(response.to_numpy(float), points, first)
        accepted, named = _higher_accepts(response)
    else:
        accepted, named = (response == "yes").to_numpy(), ""

    if confidence.isna().all():
        scale = Scale(("no", "yes"), (0, 1), 1, "Yes or no; a mean is the share of yeses.")
        return Scores(scale, accepted.astype(np.intp), accepted.astype(float))
    return _with_confidence(accepted, confidence.to_numpy(float), points, named)


def _higher_accepts(response: pd.Series) -> tuple[Flags, str]:
    if response.nunique() < 2:
        raise InputError(f"Every response is {response.iloc[0]:g}. Say what accepts with --yes.")
    return (response == response.max()).to_numpy(), f" The response {response.max():g} is “yes”."


def _with_confidence(accepted: Flags, confidence: Floats, points: int | None, named: str) -> Scores:
    if points and points % 2:
        raise InputError(f"Yes/no with confidence has an even number of points, not {points}.")
    levels = _ratings(confidence, points and points // 2)
    k = len(levels.scale)
    index = np.where(accepted, k + levels.points, k - 1 - levels.points)
    labels = [f"no {label}" for label in reversed(levels.scale.labels)]
    labels += [f"yes {label}" for label in levels.scale.labels]
    description = (
        f"Yes or no with {counted(k, 'level')} of confidence, as one scale from 1 (the surest "
        f"“no”) to {2 * k} (the surest “yes”).{named}"
    )
    scale = Scale(tuple(labels), tuple(range(1, 2 * k + 1)), k, description)
    return Scores(scale, index, index + 1.0)


def _ratings(ratings: Floats, points: int | None, first: int | None = None) -> Scores:
    values, counts = np.unique(ratings, return_counts=True)
    whole = bool(np.all(values == np.round(values)))
    if whole and not points:
        _refuse_stray_codes(values, counts)
    if points:
        if first is None:
            first = 0 if values[0] == 0 else 1
            last = points if first or points > MOST_POINTS else points - 1  # 0 to 5, but 0 to 100.
        else:
            last = first + points - 1
        if (points <= MOST_POINTS and not whole) or values[0] < first or values[-1] > last:
            raise InputError(
                f"The answers run from {values[0]:g} to {values[-1]:g}, which does not fit a scale "
                f"of whole numbers from {first} to {last}. Correct or leave out --points."
            )
        values = np.arange(first, last + 1.0)
    elif whole and len(values) > 2 and values[-1] - values[0] < MOST_POINTS:
        values = np.arange(values[0], values[-1] + 1)  # A point that nobody used is still a point.
    if len(values) > MOST_POINTS:
        low, high = np.percentile(ratings, [1, 99])
        if not points and 0 < high - low < (values[-1] - values[0]) / 2:
            return binned(
                ratings, low, high, "Ratings with a long tail (magnitude estimates?), 98%"
            )
        return binned(ratings, values[0], values[-1])
    return Scores(_of_points(values), np.searchsorted(values, ratings), ratings)


def _of_points(values: Floats) -> Scale:
    first_yes = int(np.searchsorted(values, (values[0] + values[-1]) / 2 + 1e-9, side="right"))
    description = f"Every rating is {values[0]:g}."
    if len(values) > 1:
        description = (
            f"Ratings from {values[0]:g} to {values[-1]:g}; for d′ and c, "
            f"{values[first_yes]:g} or more counts as “yes”."
        )
    return Scale(tuple(f"{v:g}" for v in values), tuple(values.tolist()), first_yes, description)


def in_own_units(steps: Scores, ratings: Floats, low: float, high: float) -> Scores:
    """Scores of a slider's steps, on its own range. Whole steps fall into bins without rounding."""
    if steps.scale.span:
        return Scores(binned(ratings, low, high).scale, steps.points, ratings)
    values = np.linspace(low, high, len(steps.scale)).round(9) + 0.0  # Never −0.
    return Scores(_of_points(values), steps.points, ratings)


def _refuse_stray_codes(values: Floats, counts: Codes) -> None:
    """One 99 among ratings from 1 to 7 would move the middle of the scale past them all."""
    runs = np.concatenate([[0], np.cumsum(np.diff(values) > 2)])
    in_scale = runs == np.bincount(runs, counts).argmax()
    if 2 < in_scale.sum() <= MOST_POINTS and 0 < counts[~in_scale].sum() < 0.1 * counts.sum():
        stray = f"{values[~in_scale][0]:g}"
        raise InputError(
            f"Most answers are from {values[in_scale][0]:g} to {values[in_scale][-1]:g}, but there "
            f"is also {stray}. If that stands for no answer, add --missing={stray}; otherwise give "
            "the scale's size with --points."
        )


def binned(ratings: Floats, low: float, high: float, what: str = "Ratings") -> Scores:
    edges = np.linspace(low, high, SLIDER_BINS + 1)
    middles = (edges[:-1] + edges[1:]) / 2
    description = (
        f"{what} from {low:.4g} to {high:.4g}, in {SLIDER_BINS} equal bins for histograms, entropy "
        "and signal detection; for d′ and c, the upper half counts as “yes”."
    )
    # More digits where three would not tell the bins apart, as from 1000 to 1010.
    spelt = (tuple(f"{float(f'{m:.{digits}g}'):.12g}" for m in middles) for digits in range(3, 13))
    labels = next((each for each in spelt if len(set(each)) == SLIDER_BINS), ("",) * SLIDER_BINS)
    scale = Scale(
        labels, tuple(middles.tolist()), SLIDER_BINS // 2, description, (float(low), float(high))
    )
    return Scores(scale, np.searchsorted(edges[1:-1], ratings, side="right"), ratings)
