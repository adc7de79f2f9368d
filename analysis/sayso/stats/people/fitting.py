"""Fit the model of people, with standard errors that allow for the items that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtri

from sayso.stats.arrays import Codes, Floats, sums_by
from sayso.stats.people.likelihood import NOISE_MIXED, ROOT, SIGNAL_MIXED, Grid, Nodes, Posterior
from sayso.stats.sampling import Clusters, strata_correction
from sayso.stats.statistic import Spread

FEWEST_PEOPLE = 8
MIXED = (SIGNAL_MIXED, NOISE_MIXED)
_WIDEST_STEP, _FINEST_STEP = 1.25, 0.3
# A weak normal prior on Λ and the log SDs, which keeps them finite where a person has few trials.
_PRIOR_SD = 2.0
_DIFFERENCE = 1e-5


@dataclass(frozen=True)
class Trials:
    """For each trial its person, item (-1 if not known), cell and point. Codes have no gaps."""

    people: Codes
    items: Codes
    cells: Codes
    points: Codes

    @cached_property
    def size(self) -> int:
        return int(self.points.max()) + 1

    @cached_property
    def counts(self) -> Floats:
        """As (people, answers)."""
        width = (self.cells.max() + 1) * self.size
        places = self.people * width + self.cells * self.size + self.points
        return sums_by(places, np.ones(len(places)), (self.people.max() + 1) * width).reshape(
            -1, width
        )

    def own(self, values: Floats) -> Floats:
        """Each trial's entry in a table that is shaped like ``counts``."""
        return values[self.people, self.cells * self.size + self.points]

    def correction(self, codes: Codes) -> tuple[float, float]:
        """The factor n/(n − 1) and the degrees of freedom, also where these are nested in cells."""
        sizes = Clusters(codes, self.cells, int(self.cells.max()) + 1).sizes()
        return strata_correction(sizes) if sizes.max() > 1 else (0.0, np.inf)

    def shared_by_items(self, values: Floats) -> tuple[float, float]:
        """What items add to the variance of a sum over trials, and its degrees of freedom."""
        if self.items.max() < 0:
            return 0.0, np.inf
        factor, df = self.correction(self.items)
        each = self.own(values)
        each = (each - (np.bincount(self.cells, each) / np.bincount(self.cells))[self.cells])[
            self.items >= 0
        ]
        by_item = np.bincount(self.items[self.items >= 0], each)
        return float(np.maximum(by_item @ by_item * factor - each @ each, 0)), df


class Fit:
    """At a maximum over the parameters that are ``free``."""

    def __init__(self, trials: Trials, grid: Grid, vector: Floats, free: Codes) -> None:
        self.trials, self.grid, self.vector, self.free = trials, grid, vector, free
        self.nodes = Nodes(vector, grid)
        self.posterior = Posterior(trials.counts, self.nodes)

    @cached_property
    def _gradient(self) -> Floats:
        return _objective(self.trials, self.grid, self.vector)[1]

    @cached_property
    def inverse(self) -> Floats:
        """Of the information, which is by differences of the gradient."""
        steps = _DIFFERENCE * np.eye(len(self.vector))[self.free]
        moved = np.array([_objective(self.trials, self.grid, self.vector + s)[1] for s in steps])
        own = (self._gradient - moved)[:, self.free] / _DIFFERENCE
        curvatures, axes = np.linalg.eigh((own + own.T) / 2)
        found = np.zeros((len(self.vector), len(self.vector)))
        found[np.ix_(self.free, self.free)] = axes / np.maximum(np.abs(curvatures), 1e-3) @ axes.T
        return found

    @property
    def has_maximum(self) -> bool:
        means = self.grid.means
        is_finite = (np.abs(self.vector[means]) < 12) & (self.inverse.diagonal()[means] < 9)
        return bool(is_finite.all() and self._gradient @ self.inverse @ self._gradient < 0.05)

    def spread(self, gradient: Floats) -> Spread:
        """Of a function of the parameters, from its gradient. It is a sandwich over people, whose
        scores are independent but for the items that they share."""
        direction, trials = self.inverse @ gradient, self.trials
        along = self.nodes.scores_along(direction)
        own, (factor, df) = self.posterior.person_scores(along), trials.correction(trials.people)
        shared, item_df = trials.shared_by_items(self.posterior.surprises(along))
        # A sandwich is too small where a few people decide, so the model's own error is the floor.
        variance = np.maximum(factor * len(own) * own.var() + shared, direction @ gradient)
        return Spread(float(np.sqrt(variance)), min(df, item_df))


def fit_people(trials: Trials, gains: Floats) -> Fit | None:
    """With no mixture. None with too few people or points, or if there is no maximum."""
    if trials.people.max() + 1 < FEWEST_PEOPLE or trials.size < 3:
        return None
    widest = Grid.spaced(np.full(3, _WIDEST_STEP), gains)
    fit = maximise(trials, widest, _start(trials), MIXED)
    if len((grid := _grid_for(fit)).nodes) > len(widest.nodes):
        fit = maximise(trials, grid, fit.vector, MIXED)
    return fit if fit.has_maximum else None


def _objective(trials: Trials, grid: Grid, vector: Floats) -> tuple[float, Floats]:
    posterior, held = Posterior(trials.counts, Nodes(vector, grid)), np.zeros(len(vector))
    for part in (ROOT, grid.log_sds):
        held[part] = vector[part] / _PRIOR_SD
    value = posterior.log_likelihoods.sum() - held @ held / 2
    return float(value), posterior.gradient() - held / _PRIOR_SD


def maximise(trials: Trials, grid: Grid, start: Floats, fixed: Sequence[int]) -> Fit:
    """Quasi-Newton, in coordinates that people's scores make round. Mixed shares go by logits."""
    from scipy.optimize import minimize  # It is slow to import.

    free = np.setdiff1d(np.arange(len(start)), fixed)
    shares, origin = np.intersect1d(free, MIXED), start.copy()
    origin[shares] = logit(start[shares])

    def vector_at(steps: Floats) -> Floats:
        vector = origin.copy()
        vector[free] += axes @ steps
        vector[grid.log_sds.start :] = np.clip(vector[grid.log_sds.start :], -12, 5)
        vector[shares] = expit(np.clip(vector[shares], -12, 12))
        return vector

    def by_free(vector: Floats) -> Floats:
        """How far each free coordinate moves the vector."""
        rates = np.ones(len(vector))
        rates[shares] = vector[shares] * (1 - vector[shares])
        return np.diag(rates)[free]

    def falling(steps: Floats) -> tuple[float, Floats]:
        value, gradient = _objective(trials, grid, vector := vector_at(steps))
        return -value, -(by_free(vector) @ gradient) @ axes

    first = Fit(trials, grid, start, free)
    scores = np.array(
        [first.posterior.person_scores(first.nodes.scores_along(d)) for d in by_free(start)]
    )
    curvatures, directions = np.linalg.eigh(np.cov(scores))
    axes = directions / np.sqrt((curvatures + 0.2) * scores.shape[1])
    options = {"gtol": 3e-3, "ftol": 1e-12, "maxiter": 150, "maxcor": 30}
    found = minimize(falling, np.zeros(len(free)), jac=True, method="L-BFGS-B", options=options)
    return Fit(trials, grid, vector_at(found.x), free)


def _start(trials: Trials) -> Floats:
    cells = trials.counts.sum(axis=0).reshape(-1, trials.size) + 0.5
    z = 1.15 * ndtri(np.cumsum(cells, axis=1)[:, :-1] / cells.sum(axis=1)[:, None])
    means = (z[0] - z).mean(axis=1)
    criteria = (z + means[:, None]).mean(axis=0)
    gaps = np.log(np.maximum(np.diff(criteria), 0.02))
    root = [0.4, 0, 0.35, 0, 0, 0.4]
    return np.array([0, 0, *root, *means[1:], *0 * means[1:], criteria[0], *gaps])


def _grid_for(fit: Fit) -> Grid:
    """The more a person's answers tell of them, the finer the grid must be."""
    gains, typical = fit.grid.gains, np.quantile(fit.trials.counts.sum(axis=1), 0.75)
    centre = Grid(1e-3 * np.vstack([np.zeros(3), np.eye(3)]), np.zeros(4), gains)
    at, *moved = Nodes(fit.vector, centre).shares
    information = typical / len(gains) * (((np.array(moved) - at) / 1e-3) ** 2 / at).sum(axis=1)
    return Grid.spaced(np.clip(1.7 / np.sqrt(1 + information), _FINEST_STEP, _WIDEST_STEP), gains)
