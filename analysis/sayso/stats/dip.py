"""Hartigan's dip: how far a sample's distribution is from the nearest one with a single peak."""

import numpy as np

from sayso.stats.arrays import Codes, Floats

# Quantiles of √n · dip for uniform samples, from Maechler's table in R's diptest (qDiptab).
_LEVELS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99, 0.999, 0.9999)
_QUANTILES = {
    10: (0.193, 0.247, 0.286, 0.309, 0.348, 0.413, 0.441, 0.505, 0.571, 0.619),
    20: (0.212, 0.254, 0.295, 0.328, 0.369, 0.435, 0.470, 0.539, 0.620, 0.683),
    50: (0.222, 0.267, 0.310, 0.345, 0.388, 0.459, 0.497, 0.574, 0.665, 0.740),
    100: (0.228, 0.274, 0.318, 0.355, 0.398, 0.472, 0.511, 0.590, 0.684, 0.763),
    500: (0.238, 0.285, 0.330, 0.368, 0.413, 0.489, 0.531, 0.614, 0.716, 0.805),
    5000: (0.244, 0.291, 0.337, 0.376, 0.421, 0.499, 0.541, 0.627, 0.732, 0.830),
    72000: (0.246, 0.294, 0.340, 0.378, 0.424, 0.503, 0.545, 0.633, 0.739, 0.830),
}


def dip(values: Floats) -> float:
    """By the algorithm of Hartigan and Hartigan (1985), on the distinct values.

    Two equal spikes are as far from one peak as a sample can be:

    >>> dip(np.array([0.0, 0, 1, 1]))
    0.25
    """
    x, counts = np.unique(values, return_counts=True)
    above = np.cumsum(counts).astype(float)  # The distribution just after each value, and before.
    below, widest = above - counts, 1.0
    while len(x) > 1:
        lower, upper = _minorant(x, below), _minorant(x, -above)
        floor = np.interp(x, x[lower], below[lower])
        ceiling = np.interp(x, x[upper], above[upper])
        gap = ceiling - floor
        if gap.max() <= widest:
            break
        # The mode lies between the knot with the widest gap and the other hull's next knot.
        if gap[lower].max() > gap[upper].max():
            start = lower[gap[lower].argmax()]
            end = upper[upper >= start][0]
        else:
            end = upper[gap[upper].argmax()]
            start = lower[lower <= end][-1]
        outside = [*(above - floor)[:start], *(ceiling - below)[end + 1 :]]
        widest = max([widest, *outside])
        if end - start + 1 == len(x):
            break
        x, above, below = (column[start : end + 1] for column in (x, above, below))
    return float(widest / (2 * len(values)))


def _minorant(x: Floats, y: Floats) -> Codes:
    """The corners of the greatest convex function under the points."""
    xs, ys, hull = x.tolist(), y.tolist(), list[int]()
    for c, (xc, yc) in enumerate(zip(xs, ys, strict=True)):
        while len(hull) > 1:
            a, b = hull[-2:]
            if (ys[b] - ys[a]) * (xc - xs[b]) < (yc - ys[b]) * (xs[b] - xs[a]):
                break
            hull.pop()
        hull.append(c)
    return np.array(hull)


def dip_p(statistic: float, size: int) -> float | None:
    """Against the uniform, the flattest single peak. From 0.0001 to 0.99, for 10 values or more."""
    if size < min(_QUANTILES):
        return None
    sizes, table = np.log(list(_QUANTILES)), np.array(list(_QUANTILES.values()))
    quantiles = [np.interp(np.log(size), sizes, column) for column in table.T]
    return float(np.exp(np.interp(statistic * size**0.5, quantiles, np.log1p(-np.array(_LEVELS)))))
