"""How graded ratings are, and how far raters agree (Lau, Clark and Lappin 2017)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sayso.stats.arrays import Codes, Floats
from sayso.stats.scale import Scale, Scores
from sayso.stats.statistic import Statistic

# Draws times sentences: keeps the Monte Carlo error of one-against-the-rest near 0.0005.
_DRAW_BUDGET = 2_500_000
_FEWEST_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class Gradience:
    """``counts`` has the ratings at each point of ``scale``; ``means`` each sentence's mean."""

    group: dict[str, str]
    scale: Scale
    counts: tuple[int, ...]
    means: tuple[float, ...]
    entropy_bits: Statistic
    one_vs_rest: Statistic
    alpha: Statistic
    kappa: Statistic
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        statistics = ("entropy_bits", "one_vs_rest", "alpha", "kappa")
        return (
            {"group": self.group, "n_ratings": sum(self.counts), "n_sentences": len(self.means)}
            | {name: getattr(self, name).to_dict() for name in statistics}
            | {"counts": dict(zip(self.scale.labels, self.counts, strict=True))}
            | {"notes": list(self.notes)}
        )


def measure_gradience(
    scores: Scores, sentences: Codes, group: Mapping[str, str], rng: np.random.Generator
) -> Gradience:
    """``sentences`` numbers each rating's sentence, with -1 where that is not known."""
    counts = np.bincount(scores.points, minlength=len(scores.scale))
    known = sentences >= 0
    ratings = scores.ratings[known]
    _, sentences, sizes = np.unique(sentences[known], return_inverse=True, return_counts=True)

    ceiling = agreement = kappa = np.nan
    notes = []
    if not known.any():
        notes.append("Agreement needs to know the sentence: name its column with --item.")
    elif (sizes > 1).sum() < _FEWEST_SENTENCES:
        notes.append("Agreement needs three or more sentences that were each rated twice or more.")
    else:
        ceiling = one_vs_rest(ratings, sentences, rng)
        agreement = ordinal_alpha(ratings, sentences)
        kappa = fleiss_kappa(scores.points[known], sentences)
        if np.isnan(ceiling):
            notes.append("Agreement cannot be computed, since the sentences' ratings do not vary.")
    return Gradience(
        group=dict(group),
        scale=scores.scale,
        counts=tuple(counts.tolist()),
        means=tuple((np.bincount(sentences, ratings) / sizes).tolist()),
        entropy_bits=Statistic.of(entropy_bits(counts)),
        one_vs_rest=Statistic.of(ceiling),
        alpha=Statistic.of(agreement),
        kappa=Statistic.of(kappa),
        notes=tuple(notes),
    )


def entropy_bits(counts: NDArray[np.integer]) -> float:
    """
    >>> entropy_bits(np.array([5, 5, 0, 10]))
    1.5
    """
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log2(1 / shares)).sum())


def one_vs_rest(ratings: Floats, sentences: Codes, rng: np.random.Generator) -> float:
    """Draw one rating per sentence, correlate with the means of the others, and average."""
    sizes, totals = np.bincount(sentences), np.bincount(sentences, ratings)
    starts = np.cumsum(sizes) - sizes
    # Sorted within sentences too, so that the order of a file's rows does not change the draws.
    ordered = ratings[np.lexsort((ratings, sentences))]
    starts, totals, sizes = (values[sizes > 1] for values in (starts, totals, sizes))

    draws = int(np.clip(_DRAW_BUDGET // len(sizes), 10, 5000))
    one = ordered[starts + (rng.random((draws, len(sizes))) * sizes).astype(np.intp)]
    rest = (totals - one) / (sizes - 1)
    one -= one.mean(axis=1, keepdims=True)
    rest -= rest.mean(axis=1, keepdims=True)
    spread = np.sqrt((one * one).sum(axis=1) * (rest * rest).sum(axis=1))
    varied = spread > 1e-9
    if not varied.any():
        return np.nan
    return float(((one * rest).sum(axis=1)[varied] / spread[varied]).mean())


def ordinal_alpha(ratings: Floats, sentences: Codes) -> float:
    """Krippendorff's α with the ordinal metric, which is the interval metric on mid-ranks."""
    paired = np.bincount(sentences)[sentences] > 1
    _, sentences, sizes = np.unique(sentences[paired], return_inverse=True, return_counts=True)
    _, values, ties = np.unique(ratings[paired], return_inverse=True, return_counts=True)
    if len(ties) < 2:
        return np.nan
    ranks = (np.cumsum(ties) - ties / 2)[values]
    deviations = ranks - (np.bincount(sentences, ranks) / sizes)[sentences]
    within = (np.bincount(sentences, deviations**2) * sizes / (sizes - 1)).sum() / len(ranks)
    return float(1 - within / ranks.var(ddof=1))


def fleiss_kappa(points: Codes, sentences: Codes) -> float:
    """Fleiss' κ. Each sentence with two ratings or more counts once, however many it has."""
    sizes = np.bincount(sentences)[sentences]
    points, sentences, sizes = (values[sizes > 1] for values in (points, sentences, sizes))
    if len(np.unique(points)) < 2:
        return np.nan
    cells = sentences.astype(np.int64) * (int(points.max()) + 1) + points
    _, cells, alike = np.unique(cells, return_inverse=True, return_counts=True)
    weights = 1 / sizes
    observed = np.average((alike[cells] - 1) / (sizes - 1), weights=weights)
    chance = ((np.bincount(points, weights) / weights.sum()) ** 2).sum()
    return float((observed - chance) / (1 - chance))
