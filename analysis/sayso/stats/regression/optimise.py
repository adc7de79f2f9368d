"""Find a likelihood's maximum, and say whether it is one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sayso.stats.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]

_MAX_ROUNDS = 4
_MAX_ITERATIONS = 200
_DIFFERENCE = 1e-6
# The log-likelihood still to be gained, below which a fit has converged.
_GAIN, _QUICK_GAIN = 1e-7, 1e-4
_NEWTON_STEPS, _REMEMBERED = 40, 4
_FLAT = 1e-3


@dataclass(frozen=True, slots=True)
class Maximum:
    vector: Floats
    value: float
    information: Floats
    converged: bool


def maximise(
    objective: Objective,
    rough_information: Callable[[], Floats],
    start: Floats,
    tick: Callable[[], None],
    *,
    is_quick: bool = False,
) -> Maximum:
    """Newton's method by the rough information, and then a check by the observed one.

    Where that finds more to gain, quasi-Newton goes on in coordinates that it makes round. A quick
    fit that has converged keeps the rough information, which saves a gradient for each parameter.
    ``tick`` is called at each evaluation, and may raise to cancel the fit.
    """

    def safely(vector: Floats) -> tuple[float, Floats]:
        tick()
        try:
            with np.errstate(all="ignore"):
                value, gradient = objective(vector)
        except np.linalg.LinAlgError:
            value = np.nan
        if np.isfinite(value) and np.isfinite(gradient).all():
            return value, gradient
        return -1e12, np.zeros_like(vector)

    def rounded(steps: Floats, origin: Floats, axes: Floats) -> tuple[float, Floats]:
        value, gradient = safely(origin + axes @ steps)
        return -value, -gradient @ axes

    near = _approach(safely, rough_information, start, _QUICK_GAIN if is_quick else _GAIN / 10)
    if is_quick and near.converged:
        return near

    vector = near.vector
    for attempt in range(_MAX_ROUNDS + 1):
        value, gradient, information = _measure(safely, vector)
        curvatures, directions = np.linalg.eigh(information)
        axes = directions / np.sqrt(np.maximum(np.abs(curvatures), 0.05))
        is_level = ((gradient @ axes) ** 2).sum() / 2 < _GAIN and value > -1e12
        is_saddle = curvatures[0] < -_FLAT
        if (is_level and not is_saddle) or attempt == _MAX_ROUNDS:
            break
        if is_level:  # A variance stuck at zero, where its gradient always vanishes.
            vector = vector + 0.1 * directions[:, 0]
        from scipy.optimize import minimize  # It is slow to import, and seldom needed.

        found = minimize(
            rounded,
            np.zeros_like(vector),
            args=(vector, axes),
            jac=True,
            method="L-BFGS-B",
            options={"gtol": 1e-5, "ftol": 1e-15, "maxiter": _MAX_ITERATIONS, "maxcor": 30},
        )
        vector = vector + axes @ found.x
    return Maximum(vector, value, information, bool(is_level and not is_saddle))


def _approach(
    objective: Objective, rough_information: Callable[[], Floats], start: Floats, enough: float
) -> Maximum:
    """The last steps' changes in the gradient correct the rough information, as in BFGS."""
    vector, (value, gradient) = start, objective(start)
    information, seen = np.eye(len(start)), list[tuple[Floats, Floats]]()
    for _ in range(_NEWTON_STEPS if value > -1e12 else 0):
        with np.errstate(all="ignore"):
            information = rough_information()
        if not np.isfinite(information).all():
            break
        curvatures, directions = np.linalg.eigh(information)
        corrected = directions * np.maximum(np.abs(curvatures), 0.05) @ directions.T
        for moved, changed in seen[-_REMEMBERED:]:
            expected = corrected @ moved
            if 0.3 < moved @ changed / (moved @ expected) < 3:
                corrected += np.outer(changed, changed) / (moved @ changed)
                corrected -= np.outer(expected, expected) / (moved @ expected)
        step = np.linalg.solve(corrected, gradient)
        if gradient @ step / 2 < enough:
            return Maximum(vector, value, information, bool(curvatures[0] > -_FLAT))
        step /= max(1.0, np.abs(step).max())
        for _ in range(6):
            reached, slope = objective(vector + step)
            if reached > value:
                break
            step /= 3
        else:
            break
        seen = [*seen, (step, gradient - slope)] if reached - value < 1 else []
        vector, value, gradient = vector + step, reached, slope
    return Maximum(vector, value, information, False)


def _measure(objective: Objective, vector: Floats) -> tuple[float, Floats, Floats]:
    """The value, the gradient, and the observed information from differences of the gradient."""
    value, gradient = objective(vector)
    moved = np.array([objective(vector + step)[1] for step in _DIFFERENCE * np.eye(len(vector))])
    information = (gradient - moved) / _DIFFERENCE
    return value, gradient, (information + information.T) / 2
