"""Minimise a linear mixed model's deviance by Newton's method.

Before each step, every Λ is turned to the axes of its covariance, longest first. A variance that
goes to zero is then one coordinate, in which the deviance is a plain parabola, so a singular fit
converges as fast as any other.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sayso.stats.arrays import Codes, Flags, Floats
from sayso.stats.regression.linear_likelihood import Point, Sums

_MAX_STEPS = 200
# The deviance still to be gained: below the first the exact Hessian is worth its cost, and below
# the second a fit has converged.
_NEAR, _GAIN = 0.05, 1e-7
_ROUGH_STEPS = 12
_FLAT = 1e-9  # Of the largest curvature.
_SADDLE = 1e-2
_LONGEST_STEP = 2.0  # Times the size of Λ.


@dataclass(frozen=True, slots=True)
class Minimum:
    """``uncertainty`` has a row for each independent way in which the entries of Σ may be off."""

    point: Point
    uncertainty: Floats
    converged: bool


def correlated_sets(free: Flags) -> list[Codes]:
    """The effects of a group that may be correlated with each other."""
    firsts = free.argmax(axis=1)
    return [np.flatnonzero(firsts == first) for first in np.unique(firsts)]


class _Chart:
    """Coordinates for the Λ near a point, and the derivatives of the deviance in them."""

    def __init__(self, point: Point, frees: Sequence[Flags]) -> None:
        self.roots, self._moves = [], []
        for root, free in zip(point.roots, frees, strict=True):
            axes, lengths = np.zeros(root.shape), np.zeros(len(root))
            for members in correlated_sets(free):
                block = np.ix_(members, members)
                axes[block], lengths[members], _ = np.linalg.svd(root[block])
            rows, columns = np.nonzero(free)
            self.roots.append(axes * lengths)
            self._moves.append(axes.T[rows, :, None] * np.eye(len(root))[columns, None])

        self._ends = np.cumsum([len(moves) for moves in self._moves])
        self.directions = np.zeros((self._ends[-1], sum(root.size for root in self.roots)))
        self._bending = np.zeros((self._ends[-1], self._ends[-1]))
        start = 0
        parts = zip(self.roots, self._moves, point.gradients, self._ends, strict=True)
        for root, moves, gradient, end in parts:
            own, half = slice(end - len(moves), end), moves @ root.T
            self.directions[own, start : start + root.size] = (half + half.mT).reshape(
                -1, root.size
            )
            flat = moves.reshape(-1, root.size)
            self._bending[own, own] = 2 * flat @ (gradient @ moves).reshape(flat.shape).T
            start += root.size
        self.gradient = self.directions @ np.concatenate([g.ravel() for g in point.gradients])

    def curvatures(self, hessian: Floats) -> tuple[Floats, Floats]:
        return np.linalg.eigh(self.directions @ hessian @ self.directions.T + self._bending)

    def moved(self, step: Floats) -> list[Floats]:
        parts = zip(self.roots, self._moves, np.split(step, self._ends[:-1]), strict=True)
        return [root + np.tensordot(own, moves, 1) for root, moves, own in parts]


def minimise(
    sums: Sums, roots: Sequence[Floats], frees: Sequence[Flags], tick: Callable[[], None]
) -> Minimum:
    """``tick`` is called at each evaluation, and may raise to cancel the fit."""
    point, is_exact, damping = Point(sums, roots), False, 0.0
    for count in range(_MAX_STEPS):
        tick()
        chart = _Chart(point, frees)
        if not is_exact:
            curvatures, axes = chart.curvatures(point.rough_hessian())
            is_exact = count >= _ROUGH_STEPS or _gain(chart.gradient @ axes, curvatures) < _NEAR
        if is_exact:
            curvatures, axes = chart.curvatures(point.hessian())
        slopes = chart.gradient @ axes
        is_level = is_exact and _gain(slopes, curvatures) < _GAIN
        if is_level and curvatures[0] > -_SADDLE:
            break
        if is_level:  # A variance stuck at zero, where its gradient always vanishes.
            slopes[0] = 0.1 * curvatures[0]
        stepped = _step(point, chart, slopes, curvatures, axes, damping, tick)
        if stepped:
            point, damping = stepped
        elif is_exact:
            break
        else:
            is_exact = True
    firm = curvatures > _FLAT * np.abs(curvatures).max()
    uncertainty = (axes[:, firm] * np.sqrt(2 / curvatures[firm])).T @ chart.directions
    # Rounding can leave a little more than the tolerance, with no step that gains it.
    return Minimum(point, uncertainty, _gain(slopes, curvatures) < 1e3 * _GAIN or is_level)


def _sizes(curvatures: Floats) -> Floats:
    return np.maximum(np.abs(curvatures), max(_FLAT * np.abs(curvatures).max(), 1e-6))


def _gain(slopes: Floats, curvatures: Floats) -> float:
    return float((slopes**2 / _sizes(curvatures)).sum() / 2)


def _step(
    point: Point,
    chart: _Chart,
    slopes: Floats,
    curvatures: Floats,
    axes: Floats,
    damping: float,
    tick: Callable[[], None],
) -> tuple[Point, float] | None:
    """Levenberg's step, damped until it goes down; and the damping to try next."""
    sizes = _sizes(curvatures)
    longest = _LONGEST_STEP * max(0.1, *map(float, map(np.linalg.norm, chart.roots)))
    for _ in range(40):
        step = -slopes / (sizes + damping)
        if np.linalg.norm(step) <= longest:
            try:
                reached = Point(point.sums, chart.moved(axes @ step))
                if reached.deviance < point.deviance:
                    return reached, damping / 8
            except np.linalg.LinAlgError:
                pass
            tick()
        if -slopes @ step < _GAIN / 100:
            break
        # The curvature along this step, so that the next is about half as long.
        damping += float(-slopes @ step / (step @ step))
    return None
