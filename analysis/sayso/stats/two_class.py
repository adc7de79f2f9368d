"""Could the sentences be of just two kinds, good and bad, with the rest being rater noise?

Two classes are fitted, each with a distribution of ratings of its own. If they were all there is,
two ratings of one sentence would be no more alike than any two in its class. The test measures
how much more alike they are, after taking off each rater's own mean for the class.
No real class is perfectly alike, so it allows the sentences of one to differ a little.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chdtri, expit, softmax

from sayso.stats.arrays import Codes, Floats
from sayso.stats.scale import MOST_POINTS, Scores
from sayso.stats.statistic import Statistic

_FEWEST_SENTENCES = 10
_FEWEST_RATINGS = 3
_RATINGS_TIMES_STEPS = 10_000_000
_DRAWS = 8
ALLOWED_SD = 0.25
_SMOOTHING = 0.06  # Of a slider's length.
_MOST_PREDICTED = 20_000


@dataclass(frozen=True, slots=True)
class TwoClasses:
    """``variance_ratio`` is the spread of sentence means within a class over what noise would give.

    ``within_sd`` is the SD between a class's sentences that it would take, in SDs of a rating's
    noise, and ``p`` tests that this is at most `ALLOWED_SD`.

    ``predicted_means`` are those of sentences simulated from the two classes.
    """

    high_share: float
    low_mean: float
    high_mean: float
    variance_ratio: float
    p: float
    predicted_means: tuple[float, ...]
    within_sd: Statistic


def fit_two_classes(
    scores: Scores, sentences: Codes, raters: Codes, rng: np.random.Generator
) -> TwoClasses | None:
    """``raters`` is -1 where that is not known. None with too few ratings, or no variation."""
    sizes, ratings = np.bincount(sentences), scores.ratings
    if (sizes >= _FEWEST_RATINGS).sum() < _FEWEST_SENTENCES or np.ptp(scores.points) == 0:
        return None
    steps = scores.steps
    size = len(scores.scale) if scores.scale.span is None else int(steps.max()) + 1
    is_high = _posterior(steps, size, sentences, raters + 1)

    # Classes are drawn from the posterior: the likelier one would be chosen by the noise itself.
    tests = []
    for _ in range(_DRAWS if len(ratings) < 100_000 else 2):
        classes = (rng.random(len(sizes)) < is_high)[sentences]
        tests.append(_likeness(ratings, sentences, 2 * (raters + 1) + classes))
    if not (usable := [test for test in tests if test]):
        return None
    ratio, df = np.mean(usable, axis=0)
    others = float(sizes @ (sizes - 1) / sizes.sum())

    def sd_for(ratio: float) -> float:
        alike = np.clip((ratio - 1) / others, 0, 0.99)
        return float(np.sqrt(alike / (1 - alike)))

    allowed = 1 + others * ALLOWED_SD**2 / (1 + ALLOWED_SD**2)
    ends = ratio * df / chdtri(df, [0.025, 0.975])
    weights = is_high[sentences]
    low, high = (np.average(ratings, weights=w + 1e-12) for w in (1 - weights, weights))
    return TwoClasses(
        high_share=float(is_high.mean()),
        low_mean=float(low),
        high_mean=float(high),
        variance_ratio=float(ratio),
        p=float(chdtrc(df, ratio * df / allowed)),
        within_sd=Statistic(sd_for(ratio), *map(sd_for, ends)),
        predicted_means=_predict(ratings, weights, sizes, float(is_high.mean()), rng),
    )


def _posterior(points: Codes, size: int, sentences: Codes, raters: Codes) -> Floats:
    """Each sentence's probability of the higher class, by EM.

    A class has a free distribution over the points, and a rater tilts both by a bias of their own.
    Without that, the sentences of lenient raters would pass for the higher class.
    """
    values, cells = np.linspace(-1, 1, size), raters * size + points
    count, own = int(raters.max()) + 1, values[points]
    centred = own - (np.bincount(raters, own) / np.maximum(np.bincount(raters), 1))[raters]
    is_high = 0.05 + 0.9 * (np.bincount(sentences, centred) > 0)
    everything = np.bincount(cells, minlength=count * size).reshape(count, size)
    logs, bias = np.zeros((2, 1, size)), np.zeros((count, 1))

    # A slider has too many steps for each to have a free share, so neighbours share their counts.
    near = np.exp(-(((values[:, None] - values) / (2 * _SMOOTHING)) ** 2) / 2)
    near = near if size > MOST_POINTS else np.eye(size)

    def shares() -> Floats:
        return softmax(logs + bias * values, axis=-1)  # By class, rater and point.

    for _ in range(int(np.clip(_RATINGS_TIMES_STEPS // (len(points) + everything.size), 15, 200))):
        high = np.bincount(cells, is_high[sentences], count * size).reshape(count, size)
        seen = np.array([everything - high, high]).clip(0)
        totals = seen.sum(axis=-1, keepdims=True)
        found, expected = seen.sum(axis=1) @ near, (totals * shares()).sum(axis=1) @ near
        logs += np.log((found + 0.01) / (expected + 0.01))[:, None]
        now = shares()
        means = now @ values
        slope = (seen @ values - totals[..., 0] * means).sum(axis=0) - bias[:, 0]
        curvature = (totals[..., 0] * (now @ values**2 - means**2)).sum(axis=0) + 1
        bias[:, 0] += np.clip(slope / curvature, -0.5, 0.5)  # Newton's step, with a normal prior.

        evidence = np.diff(np.log(shares() + 1e-300), axis=0).ravel()[cells]
        prior = np.log((is_high.sum() + 0.01) / ((1 - is_high).sum() + 0.01))
        is_high, before = expit(prior + np.bincount(sentences, evidence)), is_high
        if np.abs(is_high - before).max() < 1e-3:
            break
    return is_high


def _likeness(ratings: Floats, sentences: Codes, strata: Codes) -> tuple[float, float] | None:
    """The squared sums of sentences' residuals over their expectation, and its χ²'s df."""
    sizes = np.maximum(np.bincount(strata), 1)
    residuals = ratings - (np.bincount(strata, ratings) / sizes)[strata]
    # Under the model residuals are independent within a sentence, so only their squares remain.
    squares = np.bincount(sentences, residuals**2)
    expected = squares.sum()
    variance = 2 * ((squares**2).sum() - (residuals**4).sum())
    if variance < 1e-12:
        return None
    return (np.bincount(sentences, residuals) ** 2).sum() / expected, 2 * expected**2 / variance


def _predict(
    ratings: Floats, is_high: Floats, sizes: Codes, share: float, rng: np.random.Generator
) -> tuple[float, ...]:
    values, which = np.unique(ratings, return_inverse=True)
    if len(values) > 200:  # Magnitude estimates: the draws would not fit in memory.
        return ()
    tables = np.array([np.bincount(which, w + 1e-12) for w in (1 - is_high, is_high)])
    lengths = rng.choice(sizes, min(10 * len(sizes), _MOST_PREDICTED))
    shares = (tables / tables.sum(axis=1, keepdims=True))[(rng.random(len(lengths)) < share) * 1]
    return tuple((rng.multinomial(lengths, shares) @ values / lengths).tolist())
