"""Permutation tests of whether two whole ROC curves are the same, also where they cross.

After Venkatraman and Begg (1996) for paired data and Venkatraman (2000) for unpaired. They compare
ranks, so a shift of the criteria is no difference. Tied ratings are put in a seeded random order.
"""

import numpy as np

from sayso.stats.arrays import Codes, Flags, Floats
from sayso.stats.statistic import Effect


def paired(
    a: Codes, b: Codes, is_signal: Flags, permutations: int, rng: np.random.Generator
) -> Effect:
    def distance(first: Floats, second: Floats) -> float:
        found = [np.cumsum(is_signal[np.argsort(values)]) for values in (first, second)]
        return float(2 * np.abs(found[0] - found[1]).sum())

    # One tie-break for both, so that two equal sets of ratings get equal ranks.
    jitter = rng.random(len(a)) / 2
    ranks = np.argsort(np.argsort([a + jitter, b + jitter], axis=1), axis=1).astype(float)
    shuffled = []
    for _ in range(permutations):
        swapped = np.where(rng.random(len(a)) < 0.5, ranks[::-1], ranks) + rng.random(len(a)) / 2
        shuffled.append(distance(*swapped))
    return _test(distance(*ranks), shuffled)


def unpaired(
    points: Codes, is_signal: Flags, in_first: Flags, permutations: int, rng: np.random.Generator
) -> Effect:
    prevalence = is_signal.mean()

    def curve(signal: Flags) -> tuple[Floats, Floats]:
        """From the lowest rating up: each threshold's quantile, and the error rate there."""
        missed = prevalence * np.cumsum(signal) / signal.sum()
        rejected = (1 - prevalence) * np.cumsum(~signal) / (~signal).sum()
        return np.append(0, missed + rejected), 1 - prevalence + np.append(0, missed - rejected)

    def distance(signal: Flags, first: Flags) -> float:
        (p, e), (q, f) = curve(signal[first]), curve(signal[~first])
        grid = np.sort(np.concatenate([p, q]))
        return float(np.trapezoid(np.abs(np.interp(grid, p, e) - np.interp(grid, q, f)), grid))

    # Each trial's quantile in its own sample puts both samples on one scale.
    order = np.argsort(points + rng.random(len(points)) / 2)
    signal, first = is_signal[order], in_first[order]
    quantiles = np.empty(len(points))
    for sample in (first, ~first):
        steps = curve(signal[sample])[0]
        quantiles[sample] = (steps[:-1] + steps[1:]) / 2
    order = np.argsort(quantiles, kind="stable")
    signal, first = signal[order], first[order]

    observed, shuffled = distance(signal, first), []
    for _ in range(permutations):
        for side in (signal, ~signal):
            first[side] = rng.permutation(first[side])
        shuffled.append(distance(signal, first))
    return _test(observed, shuffled)


def _test(observed: float, shuffled: list[float]) -> Effect:
    as_large = int((np.array(shuffled) >= observed - 1e-12).sum())
    return Effect(observed, p=(as_large + 1) / (len(shuffled) + 1), statistic=observed)
