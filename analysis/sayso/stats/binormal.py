"""Maximum-likelihood fit of two normal distributions to rating counts (Dorfman and Alf 1969).

With thresholds θ, P(rating ≤ k) is Φ(θₖ) for noise and Φ(slope·θₖ − intercept) for signal. The
information about θ is tridiagonal, so a step of Fisher scoring is a few array operations for any
number of tables. Shapes are those of `sayso.stats.roc`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from sayso.stats.roc import Floats

_MAX_STEPS = 200
_MAX_HALVINGS = 12
_TINY = 1e-300
# Beyond these the likelihood is climbing towards a ROC with a corner, and has no maximum.
_MAX_LOG_SLOPE = 4.0
_MAX_INTERCEPT = 25.0


@dataclass(frozen=True, slots=True)
class BinormalFit:
    """Where ``converged`` is false, the other values are those of the last step."""

    intercept: Floats
    slope: Floats
    thresholds: Floats
    log_likelihood: Floats
    converged: NDArray[np.bool_]


def fit_binormal(
    counts: Floats, *, equal_variance: bool = False, tolerance: float = 1e-7
) -> BinormalFit:
    """Fit every table. An unused point has no width: its two thresholds are equal."""
    _, points, tables = counts.shape
    params = np.full((points + 1, tables), np.nan)
    log_likelihood = np.full(tables, np.nan)
    converged = np.zeros(tables, dtype=bool)

    used = counts.sum(axis=0) > 0
    pattern = np.where(counts.sum(axis=1).all(axis=0), 2 ** np.arange(points) @ used, 0)
    for code in np.unique(pattern[pattern > 0]):
        which = np.flatnonzero(pattern == code)
        kept = used[:, which[0]]
        if kept.sum() < (2 if equal_variance else 3):
            continue
        with np.errstate(all="ignore"):
            fitted, log_likelihood[which], converged[which] = _maximise(
                counts[:, kept][:, :, which], equal_variance, tolerance
            )
        edge = np.full((1, len(which)), np.inf)
        thresholds = np.concatenate([-edge, fitted[:-2], edge])[np.cumsum(kept)[:-1]]
        params[:, which] = np.concatenate([thresholds, fitted[-2:]])
    return BinormalFit(params[-2], np.exp(params[-1]), params[:-2], log_likelihood, converged)


def _maximise(
    counts: Floats, equal_variance: bool, tolerance: float
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Rows of the parameters are the thresholds, the intercept and the log of the slope."""
    params = _start(counts)
    z, p, value = _evaluate(params, counts)
    result, result_value = params.copy(), value.copy()
    converged = np.zeros(counts.shape[-1], dtype=bool)
    active = np.arange(counts.shape[-1])

    for _ in range(_MAX_STEPS):
        step = _scoring_step(params, z, p, counts, equal_variance)
        size = np.abs(step).max(axis=0)
        step /= np.maximum(size, 1.0)
        z, p, new_value = _evaluate(params + step, counts)
        for _ in range(_MAX_HALVINGS):
            worse = np.flatnonzero(~(new_value >= value - 1e-11))
            if not len(worse):
                break
            step[:, worse] /= 2
            z[..., worse], p[..., worse], new_value[worse] = _evaluate(
                params[:, worse] + step[:, worse], counts[..., worse]
            )
        moved = new_value >= value - 1e-11
        params, value = np.where(moved, params + step, params), np.where(moved, new_value, value)
        result[:, active], result_value[active] = params, value
        converged[active] = size < tolerance

        bounded = (np.abs(params[-1]) < _MAX_LOG_SLOPE) & (np.abs(params[-2]) < _MAX_INTERCEPT)
        going = moved & bounded & (size >= tolerance)
        if not going.any():
            break
        if not going.all():
            active, params, value = active[going], params[:, going], value[going]
            z, p, counts = z[..., going], p[..., going], counts[..., going]
    return result, result_value, converged


def _start(counts: Floats) -> Floats:
    padded = np.cumsum(counts + 0.5 / counts.shape[1], axis=1)
    noise, signal = ndtri(padded[:, :-1] / padded[:, -1:])
    intercept = (noise - signal).mean(axis=0, keepdims=True)
    return np.concatenate([(noise + signal + intercept) / 2, intercept, np.zeros_like(intercept)])


def _evaluate(params: Floats, counts: Floats) -> tuple[Floats, Floats, Floats]:
    thresholds = params[:-2]
    z = np.stack([thresholds, np.exp(params[-1]) * thresholds - params[-2]])
    p = np.diff(ndtr(z), axis=1, prepend=0.0, append=1.0)
    ordered = (np.diff(thresholds, axis=0) > 0).all(axis=0)
    p = np.maximum(p, _TINY)
    return z, p, np.where(ordered, (counts * np.log(p)).sum(axis=(0, 1)), -np.inf)


def _scoring_step(
    params: Floats, z: Floats, p: Floats, counts: Floats, equal_variance: bool
) -> Floats:
    density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    score = -density * np.diff(counts / p, axis=1)
    weight = counts.sum(axis=1, keepdims=True) / np.maximum(p, 1e-16)
    diagonal = density * density * (weight[:, :-1] + weight[:, 1:])
    beside = -density[:, :-1] * density[:, 1:] * weight[:, 1:-1]

    # How the signal's z moves with the intercept and with the log slope, times its information.
    slope = np.exp(params[-1])
    moves = np.stack([-np.ones_like(z[1]), slope * params[:-2]])
    informed = diagonal[1] * moves
    informed[:, :-1] += beside[1] * moves[:, 1:]
    informed[:, 1:] += beside[1] * moves[:, :-1]

    # Eliminate the thresholds, solve for the other two, and substitute back.
    cross = slope * informed
    solved = _solve_tridiagonal(
        diagonal[0] + slope**2 * diagonal[1],
        beside[0] + slope**2 * beside[1],
        np.concatenate([cross, [score[0] + slope * score[1]]]),
    )
    reduced = np.einsum("ikt,jkt->ijt", moves, informed)
    reduced -= np.einsum("ikt,jkt->ijt", cross, solved[:2])
    g, h = (moves * score[1] - cross * solved[2]).sum(axis=1)
    (a, b), (_, d) = reduced
    if equal_variance:
        rest = np.stack([g / a, np.zeros_like(g)])
    else:
        rest = np.stack([d * g - b * h, a * h - b * g]) / (a * d - b * b)
    return np.concatenate([solved[2] - solved[0] * rest[0] - solved[1] * rest[1], rest])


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
