"""The likelihood of ratings by people who differ (after Selker et al. 2019).

A trial in cell c is N(μ[c] + δ·v[c], σ[c]²), and the first cell has μ = 0 and σ = 1. A person's
criteria are b + τ̄ + exp(s)·(τ − τ̄). Their shift b, log stretch s and sensitivity δ are jointly
normal. With two cells there can be a mixture: a share of one's trials is like the other's.

Someone sees a sentence once, so to one person its own effect is part of the noise. Their answers
then reduce to counts, and all people share one grid over (b, s, δ): the likelihood is one matrix
product. That people share sentences is left to the standard errors.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from sayso.stats.arrays import Floats

# A vector has these, and then the slices of `Grid`.
SIGNAL_MIXED, NOISE_MIXED = 0, 1
ROOT = slice(2, 8)  # The lower triangle of Λ, where Λ·Λ′ is the covariance of (b, s, δ).
LOWER = np.tril_indices(3)
_FLOOR = 1e-12
_REACH = 3.9  # In SDs; 0.2% of people lie further out.


@dataclass(frozen=True, slots=True)
class Grid:
    """``nodes`` is (nodes, 3), for three independent standard normals. ``gains`` has v."""

    nodes: Floats
    log_weights: Floats
    gains: Floats

    @classmethod
    def spaced(cls, steps: Floats, gains: Floats) -> "Grid":
        """Even steps sum a normal peak almost exactly, as long as they are near its SD."""
        axes = [step * np.arange(-(_REACH // step), _REACH // step + 1) for step in steps]
        nodes = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
        nodes = nodes[(nodes**2).sum(axis=1) <= _REACH**2]
        weights = np.exp(-(nodes**2).sum(axis=1) / 2)
        weights /= weights.sum()
        return cls(nodes / np.sqrt(weights @ nodes**2), np.log(weights), gains)

    @property
    def means(self) -> slice:
        """Of the cells after the first, as are the log SDs."""
        return slice(ROOT.stop, ROOT.stop + len(self.gains) - 1)

    @property
    def log_sds(self) -> slice:
        return slice(self.means.stop, self.means.stop + len(self.gains) - 1)

    @property
    def criteria(self) -> slice:
        """The lowest, and then the logs of the gaps."""
        return slice(self.log_sds.stop, None)


class Nodes:
    """The chance of each answer at each node. The answers are each cell's points in turn."""

    def __init__(self, vector: Floats, grid: Grid) -> None:
        self.vector, self.grid, self.root = vector, grid, np.zeros((3, 3))
        self.root[LOWER] = vector[ROOT]
        self.means = np.array([0, *vector[grid.means]])
        self.sds = np.exp([0, *vector[grid.log_sds]])
        self._gaps = np.array([1, *np.exp(vector[grid.criteria][1:])])
        self.criteria = np.cumsum([vector[grid.criteria][0], *self._gaps[1:]])

        self.people = grid.nodes @ self.root.T
        shift, stretch, gain = self.people.T[:, :, None]
        self._stretch = np.exp(np.clip(stretch, -8, 8))
        self._spread = self._stretch * (self.criteria - self.criteria.mean())
        own = shift + self.criteria.mean() + self._spread
        self.z = (own[:, None] - (self.means + gain * grid.gains)[..., None]) / self.sds[:, None]
        self._pure = mixed = np.diff(ndtr(self.z), axis=2, prepend=0, append=1)
        self._mixing = None
        if (signal := vector[SIGNAL_MIXED]) or vector[NOISE_MIXED]:
            noise = vector[NOISE_MIXED]
            self._mixing = np.array([[1 - noise, noise], [signal, 1 - signal]])
            mixed = self._mixing @ self._pure
        self.shares = np.maximum(mixed.reshape(len(own), -1), 0) + _FLOOR

    def gradient(self, by_share: Floats) -> Floats:
        """From derivatives by each node's shares to those by the vector."""
        grid, found = self.grid, np.zeros(len(self.vector))
        by_pure = by_share.reshape(self._pure.shape)
        if self._mixing is not None:
            apart = self._pure[:, 0] - self._pure[:, 1]
            found[[NOISE_MIXED, SIGNAL_MIXED]] = np.einsum("nck,nk->c", by_pure, apart) * [-1, 1]
            by_pure = self._mixing.T @ by_pure
        densities = np.exp(np.maximum(-self.z * self.z / 2, -300)) / np.sqrt(2 * np.pi)
        by_z = (by_pure[..., :-1] - by_pure[..., 1:]) * densities
        by_own, by_mean = np.einsum("nck,c->nk", by_z, 1 / self.sds), -by_z.sum(axis=2) / self.sds
        found[grid.means] = by_mean.sum(axis=0)[1:]
        found[grid.log_sds] = -np.einsum("nck,nck->c", by_z, self.z)[1:]
        by_shift = by_own.sum(axis=1)
        by_person = np.array([by_shift, (by_own * self._spread).sum(axis=1), by_mean @ grid.gains])
        found[ROOT] = (by_person @ grid.nodes)[LOWER]
        stretch = self._stretch.ravel()
        by_criterion = stretch @ by_own + by_shift @ (1 - stretch) / len(self.criteria)
        found[grid.criteria] = np.cumsum(by_criterion[::-1])[::-1] * self._gaps
        return found

    def scores_along(self, direction: Floats) -> Floats:
        """How the log of each share changes in that direction, as (nodes, answers)."""
        step = 1e-6 / max(float(np.abs(direction).max()), 1e-12)
        return np.log(Nodes(self.vector + step * direction, self.grid).shares / self.shares) / step


class Posterior:
    """``counts`` is (people, answers), and ``weights`` (people, nodes).

    What is given for each of a person's answers holds where they gave that answer.
    """

    def __init__(self, counts: Floats, nodes: Nodes) -> None:
        self.counts, self.nodes = counts, nodes
        logs = counts @ np.log(nodes.shares).T
        logs += nodes.grid.log_weights
        highest = logs.max(axis=1, keepdims=True)
        logs -= highest
        self.weights = np.exp(np.maximum(logs, -60, out=logs), out=logs)
        totals = self.weights.sum(axis=1, keepdims=True)
        self.weights /= totals
        self.log_likelihoods = (highest + np.log(totals)).ravel()

    def gradient(self) -> Floats:
        return self.nodes.gradient(self.weights.T @ self.counts / self.nodes.shares)

    def person_scores(self, along: Floats) -> Floats:
        return (self.weights @ along * self.counts).sum(axis=1)

    def surprises(self, along: Floats) -> Floats:
        """What each answer adds to its person's score. Given their others, its mean is 0."""
        whole, removing = self.weights * (self.counts @ along.T), 1 / self.nodes.shares
        without = whole @ removing / (self.weights @ removing) - self.expected(along)
        return whole.sum(axis=1, keepdims=True) - without

    def log_predictions(self) -> Floats:
        """The log chance of each answer, given its person's others."""
        return -np.log(self.weights @ (1 / self.nodes.shares))

    def expected(self, values: Floats) -> Floats:
        """The expectation of each answer's value over the nodes, given its person's others."""
        removing = 1 / self.nodes.shares
        return self.weights @ (removing * values) / (self.weights @ removing)
