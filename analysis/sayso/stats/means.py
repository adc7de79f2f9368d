"""Means of cells and their contrasts, and by-participant z-scores."""

from collections.abc import Mapping

import numpy as np

from sayso.stats.arrays import Codes, Floats
from sayso.stats.sampling import Sampling
from sayso.stats.statistic import Effect, Spread, Statistic


class Means:
    def __init__(self, values: Floats, sampling: Sampling) -> None:
        self._sampling, cells = sampling, sampling.cells
        self.sizes = np.bincount(cells, minlength=sampling.cell_count)
        self.values = np.bincount(cells, values, sampling.cell_count) / self.sizes
        self._influence = (values - self.values[cells]) / self.sizes[cells]

    def spread(self, weights: Mapping[int, float]) -> Spread:
        by_cell = np.zeros(len(self.sizes))
        by_cell[list(weights)] = list(weights.values())
        influence = by_cell[self._sampling.cells] * self._influence
        return self._sampling.linear_spread(influence, list(weights))

    def of(self, cell: int, kind: str = "plain") -> Statistic:
        return self.spread({cell: 1}).interval(self.values[cell], kind)

    def contrast(self, weights: Mapping[int, float]) -> Effect:
        return self.spread(weights).test(sum(w * self.values[cell] for cell, w in weights.items()))


def z_scores(values: Floats, participants: Codes) -> tuple[Floats, int]:
    """Standardise within participants, with R's ``sd``; also count those who never varied.

    Their scores are 0, and not the NaN that dividing by no spread would give.

    >>> z_scores(np.array([1.0, 2, 3, 5, 5]), np.array([0, 0, 0, 1, 1]))
    (array([-1.,  0.,  1.,  0.,  0.]), 1)
    """
    sizes = np.bincount(participants)
    centred = values - (np.bincount(participants, values) / sizes)[participants]
    sd = np.sqrt(np.bincount(participants, centred**2) / np.maximum(sizes - 1, 1))
    varied = sd > 1e-12
    return centred / np.where(varied, sd, np.inf)[participants], int((~varied).sum())
