"""Correct the p-values of all pairs among several means."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri, ndtr

from sayso.stats.regression.model import Coefficient
from sayso.stats.statistic import holm

_NODES = 96
_TAIL = 1e-14


def adjusted(pairs: Sequence[Coefficient], means: int, method: str) -> list[float | None]:
    """``pairs`` are differences among that many ``means``. One without a test stays without."""
    tested = [pair for pair in pairs if pair.p is not None]
    p_values = [pair.p or 0.0 for pair in tested]
    if method == "holm":
        p_values = holm(p_values)
    elif method == "bonferroni":
        p_values = [min(1.0, p * len(tested)) for p in p_values]
    elif method == "tukey" and means > 2:
        # Bonferroni's bound is the closer value far in the tail, where the integral loses digits.
        p_values = [
            min(max(tukey_p(pair.statistic or 0, means, pair.df), p), p * means * (means - 1) / 2)
            for pair, p in zip(tested, p_values, strict=True)
        ]
    found = iter(p_values)
    return [None if pair.p is None else next(found) for pair in pairs]


def tukey_p(t: float, means: int, df: float | None) -> float:
    """The upper tail of the studentised range at t·√2.

    SciPy has it too, but takes seconds for the 190 pairs of 20 means.

    >>> round(tukey_p(3.88 / 2**0.5, 3, 10), 3)  # The tables' 5% point.
    0.05
    """
    nodes, weights = _RULE
    sds, sd_weights = np.ones(1), np.ones(1)
    if df is not None and df < 1e6:
        low, high = np.sqrt(chdtri(df, [1 - _TAIL, _TAIL]) / df)
        sds = low + (high - low) * (nodes + 1) / 2
        sd_weights = weights * np.exp((df - 1) * np.log(sds) - df * (sds**2 - 1) / 2)
    # The largest of the means is at z, and not all the others are within the range below it.
    z = 9 * nodes[:, None]
    below, within = ndtr(z), ndtr(z) - ndtr(z - abs(t) * np.sqrt(2) * sds)
    density = 9 * weights * np.exp(-(z[:, 0] ** 2) / 2) / np.sqrt(2 * np.pi)
    tails = means * density @ (below ** (means - 1) - within ** (means - 1))
    return float(np.clip(tails @ sd_weights / sd_weights.sum(), 0, 1))


_RULE = np.polynomial.legendre.leggauss(_NODES)
