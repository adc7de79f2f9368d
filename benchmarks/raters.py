"""Simulated raters, who differ by stated amounts or as the people in a real data set do."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

import sayso
from sayso.analyses.scoring import score
from sayso.io.results.reader import trial_column

SIX_POINTS = (-1.2, -0.6, 0, 0.6, 1.2)
SPROUSE, KANTNER = "sprouse2013_likert.csv", "kantner2012.csv"


@dataclass(frozen=True)
class Raters:
    """Criteria are ``criteria`` × exp(N(0, stretch)) + N(0, shift), around the sentences' middle.

    With ``like``, each rater is one of that file's people instead, with all criteria their own.
    """

    stretch: float = 0.0
    shift: float = 0.3
    sensitivity: float = 0.0
    criteria: tuple[float, ...] = SIX_POINTS
    like: Path | None = None

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each one's criteria, and their distance from noise to signal less the mean one."""
        if self.like:
            criteria, distances = real_people(self.like)
            chosen = rng.integers(len(criteria), size=count)
            return criteria[chosen], distances[chosen] - distances.mean()
        criteria = np.array(self.criteria) * rng.lognormal(0, self.stretch, (count, 1))
        return criteria + rng.normal(0, self.shift, (count, 1)), rng.normal(
            0, self.sensitivity, count
        )


def answers(latent: np.ndarray, criteria: np.ndarray) -> np.ndarray:
    """Points from 0; ``criteria`` has a row for each trial."""
    return (latent[:, None] > criteria).sum(axis=1)


def real_trials(file: Path) -> pd.DataFrame:
    """With the columns ``point`` and ``is_signal``."""
    trials = sayso.read_results(file).dropna(subset="response").reset_index(drop=True)
    if file.name == KANTNER:
        is_signal = trials[trial_column(trials, "Stimulus")] == "1"
    else:
        is_signal = trials["condition"].str.endswith(".g")
    return trials.assign(point=score(trials, None).points, is_signal=is_signal.astype(int))


@cache
def real_people(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """An equal-variance fit to each person alone, so that no model of people shapes them.

    Their errors of estimation stay in, so they differ a little more than the real ones.
    """
    trials, found = real_trials(file), []
    size = trials["point"].max() + 1
    for _, own in trials.groupby("participant"):
        counts = np.bincount(own["is_signal"] * size + own["point"], minlength=2 * size)
        counts = counts.reshape(2, size) + 0.5 / size

        def unpacked(x: np.ndarray) -> np.ndarray:
            return np.cumsum([x[1], *np.exp(x[2:])])

        def deviance(x: np.ndarray, counts: np.ndarray = counts) -> float:
            below = ndtr(unpacked(x) - np.array([[-0.5], [0.5]]) * x[0])
            return -(counts * np.log(np.diff(below, prepend=0, append=1) + 1e-300)).sum()

        start = ndtri(np.cumsum(counts.sum(axis=0))[:-1] / counts.sum())
        x = minimize(deviance, [1, start[0], *np.log(np.diff(start))], method="L-BFGS-B").x
        found.append([*unpacked(x), x[0]])
    return np.array(found)[:, :-1], np.array(found)[:, -1]
