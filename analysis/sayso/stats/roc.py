"""Closed-form measures of rating counts (Macmillan and Creelman 2005).

``counts`` has the shape (2, points, tables): noise then signal, from the surest "no" to the surest
"yes". Tables come last so that thousands of resampled ones cost a few array operations. What a
table cannot give is NaN here; `sayso.stats.detection` turns that into a reason.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

Floats = NDArray[np.float64]


def operating_points(counts: Floats) -> Floats:
    """False-alarm and hit rates, (2, points + 1, tables), from (0, 0) to (1, 1)."""
    above = np.cumsum(counts[:, ::-1], axis=1)
    with np.errstate(invalid="ignore"):
        rates = above / above[:, -1:]
    return np.concatenate([np.zeros_like(rates[:, :1]), rates], axis=1)


def auc(counts: Floats) -> Floats:
    false_alarms, hits = operating_points(counts)
    return (np.diff(false_alarms, axis=0) * (hits[1:] + hits[:-1]) / 2).sum(axis=0)


def sensitivity(counts: Floats, first_yes: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """d′ and c, and whether a rate of 0 or 1 made us add half a trial to each cell."""
    shown, accepted = counts.sum(axis=1), counts[:, first_yes:].sum(axis=1)
    padded = ((accepted == 0) | (accepted == shown)).any(axis=0)
    z_false_alarm, z_hit = ndtri((accepted + padded / 2) / np.where(shown, shown + padded, np.nan))
    return z_hit - z_false_alarm, -(z_hit + z_false_alarm) / 2, padded


def zroc_points(counts: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """The z-transformed inner points, and which are usable: finite, and no repeat of the last."""
    z = ndtri(operating_points(counts)[:, 1:-1])
    usable = np.isfinite(z).all(axis=0) & (counts.sum(axis=0)[:0:-1] > 0)
    return np.where(usable, z, 0.0), usable


def zroc_line(counts: Floats) -> tuple[Floats, Floats]:
    """Intercept and slope of z(H) on z(F), by least squares."""
    (x, y), usable = zroc_points(counts)
    with np.errstate(invalid="ignore", divide="ignore"):
        n = usable.sum(axis=0)
        x_mean, y_mean = x.sum(axis=0) / n, y.sum(axis=0) / n
        dx = (x - x_mean) * usable
        spread = (dx * dx).sum(axis=0)
        slope = (dx * y).sum(axis=0) / np.where(spread > 1e-12, spread, np.nan)
    return y_mean - slope * x_mean, slope


def d_a(intercept: Floats, slope: Floats) -> Floats:
    return intercept * np.sqrt(2 / (1 + slope**2))


def a_z(intercept: Floats, slope: Floats) -> Floats:
    return ndtr(d_a(intercept, slope) / np.sqrt(2))
