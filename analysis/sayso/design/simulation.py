"""Simulated answers from a signal-detection model, for demonstrations and dry runs."""

import random
from bisect import bisect
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SimulatedAnswer:
    """``score`` runs from 1 to the number of points on the scale."""

    score: int
    rt_ms: int
    confidence_rt_ms: int


class SimulatedRater:
    """Someone with a bias of their own, who adds noise to how good each sentence is."""

    def __init__(self, *, points: int, seed: str) -> None:
        self._random = random.Random(seed)
        self._bias = self._random.gauss(0, 0.3)
        step = 3 / points
        self._criteria = [(k - points / 2) * step for k in range(1, points)]

    def judge(self, goodness: float = 0.0, spread: float = 1.0) -> SimulatedAnswer:
        """``goodness`` is in z units; 0 is the middle of the scale."""
        impression = self._random.gauss(goodness + self._bias, spread)
        return SimulatedAnswer(
            score=bisect(self._criteria, impression) + 1,
            rt_ms=round(self._random.lognormvariate(8.0, 0.35)),
            confidence_rt_ms=round(self._random.lognormvariate(6.7, 0.3)),
        )


def decision_and_confidence(score: int, levels: int) -> tuple[bool, int]:
    """Split a point on the scale from the surest "no" to the surest "yes".

    >>> [decision_and_confidence(score, 2) for score in (1, 2, 3, 4)]
    [(False, 2), (False, 1), (True, 1), (True, 2)]
    """
    return (True, score - levels) if score > levels else (False, levels + 1 - score)
