"""The log-likelihood of a cumulative link model, and its exact gradient.

    P(rating ≤ k) = F((θₖ − x′β − z′Λu) / exp(s′γ)),  u ~ N(0, I)

The effects u are integrated out by Laplace's method: ℓ = Σ log pᵢ − û′û/2 − log|H|/2 at their mode
û. The gradient follows û implicitly, with one more solve in H, so it costs as much as ℓ itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sayso.stats.arrays import Codes, Floats
from sayso.stats.regression.effects import Curvature, Layout
from sayso.stats.regression.groupings import Group
from sayso.stats.regression.links import FAR, Interval, interval

_MODE_TOLERANCE = 1e-9
_MAX_MODE_STEPS = 60


@dataclass(frozen=True, slots=True)
class Parameters:
    """``root`` is Λ, block diagonal over the groups: Λ·Λ′ is the effects' covariance."""

    thresholds: Floats
    location: Floats
    scale: Floats
    root: Floats


@dataclass(frozen=True, slots=True)
class _Last:
    vector: Floats
    fitted: Interval
    precision: Floats
    loadings: Floats
    by_root: Floats


class Likelihood:
    """A function of one vector: θ₁, the logs of the gaps between thresholds, β, γ, and free Λ."""

    def __init__(
        self, points: Codes, location: Floats, scale: Floats, groups: Sequence[Group], link: str
    ) -> None:
        self.points, self.location, self.scale, self.link = points, location, scale, link
        self.cuts = int(points.max())
        self._sides = np.array([points, points + 1])
        self._z = np.concatenate([np.empty((0, len(points))), *(g.values for g in groups)])
        self.free = np.zeros((len(self._z), len(self._z)), dtype=bool)
        start = 0
        for group in groups:
            end = start + len(group.values)
            self.free[start:end, start:end], start = group.free, end
        self.ends = np.cumsum([self.cuts, len(location), len(scale), self.free.sum()])
        self._layout = Layout([(g.codes, len(g.values)) for g in groups]) if groups else None
        self._groups = np.repeat(np.arange(len(groups)), [len(g.values) for g in groups])
        self._u = np.zeros(self._layout.size if self._layout else 0)
        self._curvature: Curvature | None = None

    def unpack(self, vector: Floats) -> Parameters:
        steps, location, scale, entries = np.split(vector, self.ends[:-1])
        root = np.zeros(self.free.shape)
        root[self.free] = entries
        return Parameters(np.cumsum([steps[0], *np.exp(steps[1:])]), location, scale, root)

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        at = self.unpack(vector)
        precision = np.exp(-at.scale @ self.scale)
        edges = np.concatenate([[-FAR], at.thresholds, [FAR]])
        bounds = (edges[self._sides] - at.location @ self.location) * precision
        bounds[0, self.points == 0], bounds[1, self.points == self.cuts] = -FAR, FAR

        if self._layout is None:
            fitted = interval(bounds, self.link)
            self._last = _Last(vector, fitted, precision, np.empty(0), np.empty(0))
            by_bound = fitted.ratios[0] * [[-1], [1]]
            return fitted.log_p, self._chain(vector, fitted, precision, by_bound, 0.0, np.empty(0))
        return self._laplace(vector, self._layout, bounds, precision, at.root.T @ self._z)

    def _laplace(
        self, vector: Floats, layout: Layout, bounds: Floats, precision: Floats, loadings: Floats
    ) -> tuple[float, Floats]:
        # With the loadings in units of each trial's own scale, the rest needs no scale at all.
        loadings = loadings * precision
        fitted, curvature = self._find_mode(layout, bounds, loadings)
        r1, r2, r3 = *fitted.ratios, fitted.third_ratio()
        d1, d2, d3 = r1[1] - r1[0], r2[1] - r2[0], r3[1] - r3[0]
        weight = d1 * d1 - d2

        inverse = curvature.solve_each(loadings)
        leverage = np.einsum("kn,kn->n", inverse, loadings)
        skew = d3 - d1 * (3 * d2 - 2 * d1 * d1)
        adjoint = curvature.solve(layout.gather(loadings, -0.5 * leverage * skew))
        pull = layout.spread(loadings, adjoint)

        d1_by_bound = r2 - d1 * r1
        by_bound = r1 + 0.5 * leverage * (r3 - d2 * r1 - 2 * d1 * d1_by_bound) - pull * d1_by_bound
        by_bound[0] *= -1
        by_loading = -by_bound.sum(axis=0) * self._u[layout.places]
        by_loading -= d1 * adjoint[layout.places] + weight * inverse
        by_root = (self._z * precision) @ by_loading.T

        self._last = _Last(vector, fitted, precision, loadings, by_root)
        value = fitted.log_p - 0.5 * (float(self._u @ self._u) + curvature.log_det)
        by_scale = leverage * weight + pull * d1
        return value, self._chain(vector, fitted, precision, by_bound, by_scale, by_root[self.free])

    def rough_information(self) -> Floats:
        """At the vector that was given last, for about the cost of one more.

        For θ, β and γ it is the curvature at the effects' mode, given Λ. For Λ it is the average
        information of the linear model that the mode implies.
        """
        last, cuts, size = self._last, self.cuts, self.ends[2]
        (r1, r2), trials = last.fitted.ratios, len(self.points)
        across = -r1[0] * r1[1]
        own = np.array([r1[0] ** 2 + r2[0], r1[1] ** 2 - r2[1]])

        # How each parameter moves each trial's lower and upper bound.
        moves = np.empty((size, 2, trials))
        gaps = np.tri(cuts) * [1, *np.exp(last.vector[1:cuts])]
        moves[:cuts] = np.pad(gaps, [(1, 1), (0, 0)]).T[:, self._sides] * last.precision
        moves[cuts : self.ends[1]] = -(self.location * last.precision)[:, None]
        moves[self.ends[1] :] = -self.scale[:, None] * last.fitted.bounds
        pushes = moves * own + moves[:, ::-1] * across
        found = np.zeros((self.ends[3], self.ends[3]))
        found[:size, :size] = moves.reshape(size, -1) @ pushes.reshape(size, -1).T
        if (layout := self._layout) is None or self._curvature is None:
            return found

        weight, z = own.sum(axis=0) + 2 * across, self._z * last.precision
        scores = layout.gather(z, r1[0] - r1[1])[layout.places]
        rows, columns = np.nonzero(self.free)
        changes = z[rows] * self._u[layout.places[columns]] + last.loadings[columns] * scores[rows]
        absorbed = layout.gather_each(
            last.loadings, np.vstack([pushes.sum(axis=1), changes * weight])
        )
        taken = absorbed.T @ self._curvature.solve(absorbed)
        found[:size, :size] -= taken[:size, :size]
        # Σ is Λ·Λ′, so its own gradient bends the likelihood in Λ. That holds a variance at 0.
        root = self.unpack(last.vector).root
        is_own = self._groups[:, None] == self._groups
        by_covariance = (last.by_root * is_own) @ np.linalg.pinv(root, rcond=1e-7)
        bending = (by_covariance + by_covariance.T)[np.ix_(rows, rows)] * (
            columns[:, None] == columns
        )
        found[size:, size:] = (changes * weight @ changes.T - taken[size:, size:] - bending) / 2
        return found

    def _chain(
        self,
        vector: Floats,
        fitted: Interval,
        precision: Floats,
        by_bound: Floats,
        by_scale: Floats | float,
        by_root: Floats,
    ) -> Floats:
        """From derivatives by each trial's bounds and scale to those by the parameters."""
        by_edge = by_bound * precision
        by_threshold = np.bincount(self._sides.ravel(), by_edge.ravel(), self.cuts + 2)[1:-1]
        by_step = np.cumsum(by_threshold[::-1])[::-1] * [1, *np.exp(vector[1 : self.cuts])]
        by_scale = by_scale - np.einsum("kn,kn->n", by_bound, fitted.bounds)
        by_location = -self.location @ by_edge.sum(axis=0)
        return np.concatenate([by_step, by_location, self.scale @ by_scale, by_root])

    def _find_mode(
        self, layout: Layout, bounds: Floats, loadings: Floats
    ) -> tuple[Interval, Curvature]:
        """Newton's method from the last mode. Its first step reuses the last H, which is close."""

        def at(u: Floats) -> tuple[Interval, float]:
            fitted = interval(bounds - layout.spread(loadings, u), self.link)
            return fitted, fitted.log_p - 0.5 * float(u @ u)

        u, curvature, self._curvature = self._u, self._curvature, None
        self._u = np.zeros_like(u)  # A failure here must not spoil the next start.
        fitted, value = at(u)
        for _ in range(_MAX_MODE_STEPS):
            r1, r2 = fitted.ratios
            d1 = r1[1] - r1[0]
            is_fresh = curvature is None
            if curvature is None:
                curvature = layout.curvature(loadings, np.maximum(d1 * d1 - r2[1] + r2[0], 0))
            step = curvature.solve(layout.gather(loadings, -d1) - u)
            if is_fresh and np.abs(step).max() < _MODE_TOLERANCE:
                self._u, self._curvature = u, curvature
                return fitted, curvature
            for _ in range(20):
                candidate, reached = at(u + step)
                if reached >= value - 1e-9 * (1 + abs(value)):
                    u, fitted, value = u + step, candidate, reached
                    break
                step /= 2
            curvature = None
        raise np.linalg.LinAlgError("The random effects have no mode at these parameters.")
