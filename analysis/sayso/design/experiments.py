"""Simulate whole experiments: two signal-and-noise contrasts in a Latin square."""

from dataclasses import dataclass
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from sayso.errors import InputError


@dataclass(frozen=True, slots=True)
class Assumptions:
    """What is taken to be true of the population.

    The first group has ``d_a`` and the second ``d_a + difference``, both as a pooled analysis
    measures them. The SDs are in units of one trial's noise: ``participant_sd`` and ``item_sd`` of
    their effects in each condition, and the two ``bias`` ones of their effects in all conditions.
    ``criteria`` are in SDs of the noise sentences; by default ``points`` are spread evenly.
    """

    difference: float
    d_a: float = 1.0
    participant_sd: float = 0.3
    item_sd: float = 0.3
    participant_bias_sd: float = 0.3
    item_bias_sd: float = 0.3
    slope: float = 1.0
    points: int = 6
    criteria: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        sds = (self.participant_sd, self.item_sd, self.participant_bias_sd, self.item_bias_sd)
        if not all(0 <= sd <= 5 for sd in sds):
            raise InputError("Each standard deviation must be from 0 to 5.")
        if not (abs(self.d_a) <= 6 and abs(self.d_a + self.difference) <= 6):
            raise InputError("d_a must be from −6 to 6, with and without the difference.")
        if not (0.1 <= self.slope <= 10 and 2 <= self.points <= 12):
            raise InputError("The slope must be from 0.1 to 10, and the points from 2 to 12.")
        in_order = list(self.criteria) == sorted(filter(isfinite, self.criteria))
        if not in_order or len(self.criteria) not in (0, self.points - 1):
            raise InputError(f"Give {self.points - 1} criteria in rising order, or none.")


@dataclass(frozen=True, slots=True)
class Experiment:
    """Per trial. A cell is twice the group's number, plus one for signal; points count from 0."""

    participants: NDArray[np.intp]
    items: NDArray[np.intp]
    cells: NDArray[np.intp]
    points: NDArray[np.intp]


def simulate_experiment(
    truth: Assumptions, participants: int, items: int, rng: np.random.Generator
) -> Experiment:
    who, what = np.divmod(np.arange(participants * items), items)
    cells = (who + what) % 4
    noise = (
        rng.normal(0, truth.participant_sd, (participants, 4))[who, cells]
        + rng.normal(0, truth.item_sd, (items, 4))[what, cells]
        + rng.normal(0, truth.participant_bias_sd, participants)[who]
        + rng.normal(0, truth.item_bias_sd, items)[what]
        + rng.normal(size=len(cells))
    )
    sds = [1, truth.participant_sd, truth.item_sd, truth.participant_bias_sd, truth.item_bias_sd]
    unit = np.sqrt((1 + truth.slope**-2) / 2)
    means = np.array([0, truth.d_a, 0, truth.d_a + truth.difference]) * unit
    latent = means[cells] + noise / np.linalg.norm(sds) / np.where(cells % 2, truth.slope, 1)
    even = means.mean() + (np.arange(1, truth.points) - truth.points / 2) * 3 / truth.points
    return Experiment(who, what, cells, np.searchsorted(truth.criteria or even, latent))
