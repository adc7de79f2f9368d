"""Closed-form measures of rating counts (Macmillan and Creelman 2005).

``counts`` has the shape (2, points, tables): noise then signal, from the surest "no" to the surest
"yes". Tables come last so that thousands of resampled ones cost a few array operations. What a
table cannot give is NaN here; the caller turns that into a reason.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from sayso.stats.arrays import Flags, Floats


def operating_points(counts: Floats) -> Floats:
    """False-alarm and hit rates, (2, points + 1, tables), from (0, 0) to (1, 1)."""
    above = np.cumsum(counts[:, ::-1], axis=1)
    with np.errstate(invalid="ignore"):
        rates = above / above[:, -1:]
    return np.concatenate([np.zeros_like(rates[:, :1]), rates], axis=1)


def auc(counts: Floats) -> Floats:
    false_alarms, hits = operating_points(counts)
    return (np.diff(false_alarms, axis=0) * (hits[1:] + hits[:-1]) / 2).sum(axis=0)


def partial_auc(counts: Floats, limit: float) -> tuple[Floats, Floats]:
    """The area up to a false-alarm rate, and McClish's (1989) rescaling of it to 0.5 for chance."""
    false_alarms, hits = operating_points(counts)
    width, inside = np.diff(false_alarms, axis=0), np.diff(np.minimum(false_alarms, limit), axis=0)
    rise = np.diff(hits, axis=0) * inside / np.where(width > 0, width, 1)
    area = (inside * (hits[:-1] + rise / 2)).sum(axis=0)
    chance = limit**2 / 2
    return area, (1 + (area - chance) / (limit - chance)) / 2


def sensitivity(counts: Floats, first_yes: int) -> tuple[Floats, Floats, Flags]:
    """d′ and c, and whether a rate of 0 or 1 made us add half a trial to each cell."""
    shown, accepted = counts.sum(axis=1), counts[:, first_yes:].sum(axis=1)
    padded = ((accepted == 0) | (accepted == shown)).any(axis=0)
    with np.errstate(invalid="ignore"):
        raw, even = accepted / shown, (accepted + padded / 2) / (shown + padded)
        # With unequal sides that can reverse H and F; a padding in proportion to size cannot.
        reverses = (raw[1] - raw[0]) * (even[1] - even[0]) < 0
        reverses |= (raw[1] == raw[0]) & (even[1] != even[0])
        extra = padded * np.where(reverses, shown / shown.mean(axis=0), 1)
        z_false_alarm, z_hit = ndtri(
            (accepted + extra / 2) / np.where(shown, shown + extra, np.nan)
        )
    return z_hit - z_false_alarm, -(z_hit + z_false_alarm) / 2, padded


def zroc_points(counts: Floats) -> tuple[Floats, Flags]:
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


def zroc_distance(counts: Floats) -> Floats:
    """The intercept of a line of slope one, by least squares."""
    (x, y), usable = zroc_points(counts)
    with np.errstate(invalid="ignore"):
        return (y - x).sum(axis=0) / usable.sum(axis=0)


def d_a(intercept: Floats, slope: Floats) -> Floats:
    return intercept * np.sqrt(2 / (1 + slope**2))


def a_z(distance: Floats) -> Floats:
    return ndtr(distance / np.sqrt(2))
