"""Find a likelihood's maximum, and say whether it is one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from sayso.stats.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]

_MAX_ROUNDS = 4
_MAX_ITERATIONS = 200
_DIFFERENCE = 1e-6
# The log-likelihood still to be gained, below which a fit has converged.
_GAIN = 1e-7
_FLAT = 1e-3


@dataclass(frozen=True, slots=True)
class Maximum:
    vector: Floats
    value: float
    information: Floats
    converged: bool


def maximise(objective: Objective, start: Floats, tick: Callable[[], None]) -> Maximum:
    """Quasi-Newton in coordinates that the curvature makes round, so that few steps are needed.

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

    vector = start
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


def _measure(objective: Objective, vector: Floats) -> tuple[float, Floats, Floats]:
    """The value, the gradient, and the observed information from differences of the gradient."""
    value, gradient = objective(vector)
    moved = np.array([objective(vector + step)[1] for step in _DIFFERENCE * np.eye(len(vector))])
    information = (gradient - moved) / _DIFFERENCE
    return value, gradient, (information + information.T) / 2
