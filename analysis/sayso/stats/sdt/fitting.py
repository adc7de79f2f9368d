"""Fit a zROC curve to many tables at once, by maximum likelihood (after Dorfman and Alf 1969).

The information about the thresholds is tridiagonal, so a step of Fisher scoring is a few array
operations for any number of tables. Shapes are those of `sayso.stats.sdt.roc`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

from sayso.stats.arrays import Flags, Floats
from sayso.stats.sdt.curves import Curve, density

_MAX_HALVINGS = 10


@dataclass(frozen=True, slots=True)
class Fit:
    """``covariance`` is that of ``params`` if trials are independent.

    Where ``converged`` is false the values are those of the last step, or NaN if the table allows
    none. An unused point has no width: its two thresholds are equal.
    """

    params: Floats
    thresholds: Floats
    covariance: Floats
    log_likelihood: Floats
    converged: Flags


def fit_curve(counts: Floats, curve: Curve, *, near: Fit | None = None) -> Fit:
    """``near`` is the fit of the table that these were resampled from, to start at."""
    _, points, tables = counts.shape
    size = len(curve.limits)
    values = np.full((points - 1 + size, tables), np.nan)
    covariance = np.full((size, size, tables), np.nan)
    log_likelihood = np.full(tables, np.nan)
    converged = np.zeros(tables, dtype=bool)

    used = counts.sum(axis=0) > 0
    has_both = counts.sum(axis=1).all(axis=0)
    cornered = has_both & _is_cornered(counts) if curve.fits_corners else np.zeros_like(has_both)
    log_likelihood[cornered] = _saturated(counts[..., cornered])
    pattern = np.where(has_both & ~cornered, 2 ** np.arange(points) @ used, 0)
    for code in np.unique(pattern[pattern > 0]):
        which = np.flatnonzero(pattern == code)
        kept = used[:, which[0]]
        if kept.sum() <= size:
            continue
        own = counts[:, kept][:, :, which]
        start = _start(own, curve)
        if near is not None and near.converged[0]:
            known = np.concatenate([near.thresholds[np.flatnonzero(kept)[:-1]], near.params])
            start[:] = known
        with np.errstate(all="ignore"):
            found, covariance[..., which], log_likelihood[which], converged[which] = _maximise(
                own, curve, start, *((300, 1e-7) if near is None else (25, 5e-3))
            )
        edge = np.full((1, len(which)), np.inf)
        thresholds = np.concatenate([-edge, found[:-size], edge])[np.cumsum(kept)[:-1]]
        values[:, which] = np.concatenate([thresholds, found[-size:]])
    return Fit(values[-size:], values[:-size], covariance, log_likelihood, converged)


def g_squared(counts: Floats, fit: Fit) -> tuple[Floats, int]:
    """The deviance from the observed shares, and its degrees of freedom for the whole scale."""
    deviance = np.maximum(2 * (_saturated(counts) - fit.log_likelihood), 0)
    return deviance, counts.shape[1] - 1 - len(fit.params)


def _saturated(counts: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum(axis=(0, 1))


def _is_cornered(counts: Floats) -> Flags:
    """One side has no trial strictly inside the other's range (Metz's degenerate data).

    A slope of zero or infinity then fits exactly, so the likelihood has a limit but no maximum.
    """
    below = np.cumsum(counts, axis=1)
    is_inside = (below > counts) & (below < below[:, -1:])
    return np.asarray(~(is_inside & (counts[::-1] > 0)).any(axis=1).all(axis=0))


def _start(counts: Floats, curve: Curve) -> Floats:
    padded = np.cumsum(counts + 0.5 / counts.shape[1], axis=1)
    noise, signal = ndtri(padded[:, :-1] / padded[:, -1:])
    distance = (noise - signal).mean(axis=0, keepdims=True)
    others = [np.full_like(distance, value) for value in curve.start]
    return np.concatenate([(noise + signal + distance) / 2, distance, *others])


def _maximise(
    counts: Floats, curve: Curve, values: Floats, max_steps: int, tolerance: float
) -> tuple[Floats, Floats, Floats, Flags]:
    size, tables = len(curve.limits), counts.shape[-1]
    parts, height = _evaluate(values, counts, curve)
    found, best = values.copy(), height.copy()
    covariance = np.full((size, size, tables), np.nan)
    converged = np.zeros(tables, dtype=bool)
    active = np.arange(tables)

    for _ in range(max_steps):
        step, covariance[..., active] = _scoring_step(parts, counts)
        length = np.abs(step).max(axis=0)
        arrived = length < tolerance
        found[:, active[arrived]] += step[:, arrived]
        converged[active[arrived]] = True
        going = length >= tolerance
        if not going.any():
            break

        active, counts, height = active[going], counts[..., going], height[going]
        values, step = values[:, going], (step / np.maximum(length, 1.0))[:, going]
        parts, reached = _evaluate(values + step, counts, curve)
        for _ in range(_MAX_HALVINGS):
            worse = np.flatnonzero(~(reached >= height - 1e-11))
            if not len(worse):
                break
            step[:, worse] /= 2
            retried, reached[worse] = _evaluate(
                (values + step)[:, worse], counts[..., worse], curve
            )
            for part, new in zip(parts, retried, strict=True):
                part[..., worse] = new
        moved = reached >= height - 1e-11
        values, height = values + step, reached
        found[:, active[moved]], best[active[moved]] = values[:, moved], height[moved]
        # A table that is stuck or past the limits gets no next step, and so drops out.
        inside = (curve.limits > np.abs(values[-size:]).T).all(axis=1)
        parts[0][..., ~(moved & inside)] = np.nan
    return found, covariance, best, converged


def _evaluate(values: Floats, counts: Floats, curve: Curve) -> tuple[list[Floats], Floats]:
    size = len(curve.limits)
    thresholds = values[:-size]
    signal, by_threshold, moves = curve.shape(thresholds, values[-size:])
    z = np.stack([thresholds, signal])
    below = ndtr(z)
    p = np.concatenate([below[:, :1], np.diff(below, axis=1), 1 - below[:, -1:]], axis=1)
    is_ordered = (z[:, 1:] > z[:, :-1]).all(axis=(0, 1))
    p = np.maximum(p, 1e-300)
    height = np.where(is_ordered, (counts * np.log(p)).sum(axis=(0, 1)), -np.inf)
    return [z, p, by_threshold, np.array(moves)], height


def _scoring_step(parts: list[Floats], counts: Floats) -> tuple[Floats, Floats]:
    z, p, slope, moves = parts
    heights = density(z)
    score = -heights * np.diff(counts / p, axis=1)
    weight = counts.sum(axis=1, keepdims=True) / np.maximum(p, 1e-16)
    diagonal = heights * heights * (weight[:, :-1] + weight[:, 1:])
    beside = -heights[:, :-1] * heights[:, 1:] * weight[:, 1:-1]

    informed = diagonal[1] * moves
    informed[:, :-1] += beside[1] * moves[:, 1:]
    informed[:, 1:] += beside[1] * moves[:, :-1]

    # Eliminate the thresholds, solve for the curve's parameters, and substitute back.
    cross = slope * informed
    solved = _solve_tridiagonal(
        diagonal[0] + slope * slope * diagonal[1],
        beside[0] + slope[:-1] * slope[1:] * beside[1],
        np.concatenate([cross, [score[0] + slope * score[1]]]),
    )
    information = np.einsum("ikt,jkt->ijt", moves, informed)
    information -= np.einsum("ikt,jkt->ijt", cross, solved[:-1])
    covariance = _invert(information)
    rest = (covariance * (moves * score[1] - cross * solved[-1]).sum(axis=1)).sum(axis=1)
    return np.concatenate(
        [solved[-1] - np.einsum("ikt,it->kt", solved[:-1], rest), rest]
    ), covariance


def _solve_tridiagonal(diagonal: Floats, beside: Floats, right: Floats) -> Floats:
    """Thomas's algorithm, in place, for right-hand sides of the shape (sides, size, tables)."""
    for k in range(1, len(diagonal)):
        factor = beside[k - 1] / diagonal[k - 1]
        diagonal[k] -= factor * beside[k - 1]
        right[:, k] -= factor * right[:, k - 1]
    right[:, -1] /= diagonal[-1]
    for k in reversed(range(len(diagonal) - 1)):
        right[:, k] = (right[:, k] - beside[k] * right[:, k + 1]) / diagonal[k]
    return right


def _invert(matrices: Floats) -> Floats:
    """By sweeping. Unlike LAPACK, it lets one singular table give NaN without failing the rest."""
    for k in range(len(matrices)):
        pivot, row = matrices[k, k].copy(), matrices[k].copy()
        matrices -= row[:, None] * row / pivot
        matrices[k] = matrices[:, k] = row / pivot
        matrices[k, k] = -1 / pivot
    return -matrices
