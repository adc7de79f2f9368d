"""How each participant used the scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sayso.analyses.ratings import Ratings
from sayso.stats.arrays import Floats

_FEWEST_PEOPLE, _FEWEST_ANSWERS, _MOST_SHOWN = 3, 5, 300


@dataclass(frozen=True, slots=True)
class ScaleUse:
    """``shares`` is (participants, points), for an even sample of ``total`` people."""

    labels: tuple[str, ...]
    participants: tuple[str, ...]
    shares: Floats
    total: int


def describe_scale_use(rated: Ratings) -> ScaleUse | None:
    """In the order of how often they used the scale's two ends."""
    people, names = pd.factorize(rated.trials["participant"], sort=True)
    size, known = len(rated.scores.scale), people >= 0
    cells = people[known] * size + rated.scores.points[known]
    counts = np.bincount(cells, minlength=len(names) * size).reshape(len(names), size)
    if size < 3 or len(names) < _FEWEST_PEOPLE or np.median(counts.sum(axis=1)) < _FEWEST_ANSWERS:
        return None
    shares = counts / counts.sum(axis=1, keepdims=True)
    order = np.lexsort((shares @ np.arange(size), (shares[:, 0] + shares[:, -1]).round(9)))
    shown = order[np.unique(np.linspace(0, len(order) - 1, _MOST_SHOWN).round().astype(int))]
    return ScaleUse(rated.scores.scale.labels, tuple(names[shown]), shares[shown], len(names))
