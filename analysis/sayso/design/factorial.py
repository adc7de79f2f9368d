"""Simulate any factorial experiment in a Latin square, on the scale that people will answer on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import isfinite, prod

import numpy as np
from numpy.typing import NDArray

from sayso.errors import InputError
from sayso.wording import listed, quoted

MAX_CELLS = 64
_FAMILIES = ("linear", "auto")


@dataclass(frozen=True)
class Effects:
    """A design, and what is taken to be true of its population.

    ``means`` has each cell's mean answer, with the last of ``factors`` changing fastest. The scale
    has ``points`` steps from the first of ``ends`` to the second, by default from 1, or 0 to 1
    with two points; with no ``points`` it has no steps or ends. ``sd`` is one trial's noise on that
    scale. The other SDs are multiples of it, as in `Assumptions`.

    ``between`` factors vary between participants, and ``nested`` ones between items. ``test`` is a
    factor, ``a:b`` for an interaction, ``a=x,y`` for two levels, and ``a | b=x`` at one level of b.
    ``family`` is linear, or auto for the slower model that suits the scale.
    """

    factors: Mapping[str, Sequence[str]]
    means: Sequence[float]
    test: str = ""
    points: int | None = 7
    ends: Sequence[float] = ()
    sd: float | None = None
    between: Sequence[str] = ()
    nested: Sequence[str] = ()
    participant_sd: float = 0.3
    item_sd: float = 0.3
    participant_bias_sd: float = 0.5
    item_bias_sd: float = 0.3
    family: str = "linear"
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        sizes = [len(set(levels)) for levels in self.factors.values()]
        if not sizes or min(sizes) < 2 or prod(sizes) > MAX_CELLS or prod(sizes) < prod(self.shape):
            raise InputError(
                f"Give factors with two or more different levels, and up to {MAX_CELLS} cells."
            )
        if len(self.means) != prod(sizes) or not all(map(isfinite, self.means)):
            cells = listed((" ".join(cell) for cell in self.cells), MAX_CELLS)
            raise InputError(f"Give {prod(sizes)} means, one for each of {cells}.")
        for name in (*self.between, *self.nested):
            self._known(name)
        if not all(0 <= sd <= 5 for sd in self._relative_sds):
            raise InputError("Each standard deviation must be from 0 to 5.")
        if self.family not in _FAMILIES:
            raise InputError(f"The family must be {' or '.join(map(quoted, _FAMILIES))}.")
        if self.points is not None and not 2 <= self.points <= 1001:
            raise InputError("A scale has 2 to 1,001 points.")
        if self.points and not all(self.steps[0] < mean < self.steps[-1] for mean in self.means):
            low, high = self.steps[[0, -1]]
            raise InputError(
                f"Each mean must lie inside the scale, above {low:g} and below {high:g}."
            )
        if not 0 < self.noise < np.inf:
            raise InputError("Give the SD of one trial’s noise, above 0.")
        self.tested()

    @property
    def shape(self) -> list[int]:
        return [len(levels) for levels in self.factors.values()]

    @property
    def cells(self) -> list[tuple[str, ...]]:
        return list(product(*self.factors.values()))

    @property
    def _relative_sds(self) -> list[float]:
        return [self.participant_sd, self.item_sd, self.participant_bias_sd, self.item_bias_sd]

    @property
    def steps(self) -> NDArray[np.float64]:
        assert self.points
        low, high = self.ends or ((0, 1) if self.points == 2 else (1, self.points))
        return np.linspace(low, high, self.points)

    @property
    def noise(self) -> float:
        """By default a fifth of the scale. With two points its size makes no difference."""
        if self.sd is None:
            return float(np.ptp(self.steps) / 5) if self.points else 1.0
        return self.sd

    def _known(self, name: str) -> str:
        if name not in self.factors:
            raise InputError(
                f"There is no factor {quoted(name)}. Choose from {listed(self.factors)}."
            )
        return name

    def tested(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The levels that the test compares, and those within which it does, by factor."""
        if not self.test.strip():
            return {name: list(levels) for name, levels in self.factors.items()}, {}
        sides: list[dict[str, list[str]]] = [{}, {}]
        for side, text in zip(sides, self.test.split("|", 1), strict=False):
            for part in re.split("[:*×]", text):
                name, _, given = (each.strip() for each in part.partition("="))
                known = list(self.factors[self._known(name)])
                side[name] = [level.strip() for level in given.split(",")] if given else known
                if unknown := [level for level in side[name] if level not in known]:
                    raise InputError(
                        f"{quoted(name)} has no level {listed(unknown)}. It has {listed(known)}."
                    )
        across, within = sides
        are_pairs = all(len(set(levels)) == len(levels) > 1 for levels in across.values())
        if not are_pairs or any(len(own) > 1 or name in across for name, own in within.items()):
            raise InputError(
                "A test is a factor, “a:b” for an interaction, “a=x,y” for two levels, or "
                "“a | b=x” at one level of another factor."
            )
        return across, within

    @cached_property
    def latent_means(self) -> NDArray[np.float64]:
        """Those that give ``means`` once answers are rounded to the scale and kept within it."""
        from scipy.special import ndtr

        if not self.points:
            return np.array(self.means)
        steps, spread = self.steps, self.noise * np.linalg.norm([1, *self._relative_sds])
        tried = np.linspace(steps[0] - 7 * spread, steps[-1] + 7 * spread, 4001)
        above = ndtr((tried[:, None] - (steps[1:] + steps[:-1]) / 2) / spread)
        return np.interp(self.means, steps[0] + above @ np.diff(steps), tried)


@dataclass(frozen=True, slots=True)
class Layout:
    """For each trial: who, which item, each factor's level, and the cell that those make."""

    participants: NDArray[np.intp]
    items: NDArray[np.intp]
    levels: dict[str, NDArray[np.intp]]
    cells: NDArray[np.intp]


def lay_out_trials(truth: Effects, participants: int, items: int) -> Layout:
    """Everyone sees every item once. A factor that is in both lists varies between people."""
    kinds = [
        [name for name in truth.factors if name in truth.between],
        [name for name in truth.factors if name in truth.nested and name not in truth.between],
        [name for name in truth.factors if name not in (*truth.between, *truth.nested)],
    ]
    shapes = [[len(truth.factors[name]) for name in names] for names in kinds]
    groups, sets, lists = map(prod, shapes)
    if participants < groups * max(lists, 2) or items < sets * max(lists, 2):
        raise InputError(
            f"This design needs at least {groups * max(lists, 2)} participants and "
            f"{sets * max(lists, 2)} items. Try more."
        )
    who, what = np.divmod(np.arange(participants * items), items)
    codes = who % groups, what % sets, (who // groups + what // sets) % lists
    levels: dict[str, NDArray[np.intp]] = {}
    for names, shape, own in zip(kinds, shapes, codes, strict=True):
        levels |= dict(zip(names, np.unravel_index(own, shape) if names else (), strict=True))
    cells = np.ravel_multi_index([levels[name] for name in truth.factors], truth.shape)
    return Layout(who, what, levels, np.asarray(cells))


def simulate_answers(
    truth: Effects, layout: Layout, rng: np.random.Generator
) -> NDArray[np.float64]:
    noise = rng.normal(size=len(layout.cells))
    for codes, in_cells, overall in (
        (layout.participants, truth.participant_sd, truth.participant_bias_sd),
        (layout.items, truth.item_sd, truth.item_bias_sd),
    ):
        noise += rng.normal(0, in_cells, (codes.max() + 1, len(truth.means)))[codes, layout.cells]
        noise += rng.normal(0, overall, codes.max() + 1)[codes]
    latent = truth.latent_means[layout.cells] + truth.noise * noise
    if not truth.points:
        return latent
    steps = truth.steps
    return steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, latent)]
