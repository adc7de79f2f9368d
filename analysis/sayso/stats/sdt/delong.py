"""DeLong, DeLong and Clarke-Pearson's (1988) variance of an AUC. It takes trials as independent."""

import numpy as np

from sayso.stats.arrays import Codes, Flags, Floats
from sayso.stats.sdt import roc
from sayso.stats.statistic import Effect, Spread


def _placements(counts: Floats) -> Floats:
    """For a trial at each point, the share of the other side that it is rightly ordered with."""
    with np.errstate(invalid="ignore"):
        noise, signal = (np.cumsum(counts, axis=1) - counts / 2) / counts.sum(axis=1, keepdims=True)
    return np.array([1 - signal, noise])


def variance(counts: Floats) -> Floats:
    shown = counts.sum(axis=1)
    squares = (counts * (_placements(counts) - roc.auc(counts)) ** 2).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (squares / (shown * (shown - 1))).sum(axis=0)


def unpaired(a: Floats, b: Floats) -> Effect:
    """For two tables of the shape (2, points, 1); with Welch's degrees of freedom, as pROC has."""
    first, second = variance(a)[0], variance(b)[0]
    with np.errstate(invalid="ignore", divide="ignore"):
        df = (first + second) ** 2 / (first**2 / (a.sum() - 1) + second**2 / (b.sum() - 1))
    return Spread(np.sqrt(first + second), df).test(roc.auc(a)[0] - roc.auc(b)[0])


def paired(a: Codes, b: Codes, is_signal: Flags) -> Effect:
    """For two ratings, as points on the scale, of each case."""
    sides, size = is_signal.astype(np.intp), max(a.max(), b.max()) + 1
    gaps = np.zeros(len(a))
    for sign, points in ((1, a), (-1, b)):
        counts = np.bincount(sides * size + points, minlength=2 * size).reshape(2, size)
        gaps += sign * _placements(counts.astype(float))[sides, points]
    parts = [gaps[~is_signal], gaps[is_signal]]
    spread = sum(part.var(ddof=1) / len(part) if len(part) > 1 else np.nan for part in parts)
    return Spread(np.sqrt(spread)).test(parts[1].mean())
