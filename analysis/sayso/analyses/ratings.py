"""Condition means, and the interaction of a 2×2 design on the raw and on the latent scale."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from sayso.analyses.selection import Group, Selection, cluster_ids, leave_out, split
from sayso.errors import InputError
from sayso.io.cells import as_number, each_distinct
from sayso.io.columns import plain
from sayso.stats.arrays import Floats
from sayso.stats.means import Means, z_scores
from sayso.stats.sampling import TWO_WAY, Sampling
from sayso.stats.scale import Scale, Scores, binned
from sayso.stats.statistic import Effect, Statistic
from sayso.wording import counted, quoted

MOST_CONDITIONS = 500
MOST_INTERACTIONS = 24
# Cells are numbered 2·a + b, with 0 for each factor's baseline.
_DIFFERENCE = {0: -1.0, 1: 1.0, 2: 1.0, 3: -1.0}


@dataclass(frozen=True, slots=True)
class ConditionRatings:
    """``z`` is the mean by-participant z-score; for magnitude estimates, that of their logs."""

    condition: str
    scale: Scale
    counts: tuple[int, ...]
    mean: Statistic
    z: Statistic
    log: Statistic

    def to_dict(self) -> dict[str, Any]:
        means = {name: getattr(self, name).to_dict() for name in ("mean", "z", "log")}
        return {"group": {"condition": self.condition}, "n": sum(self.counts)} | means


@dataclass(frozen=True, slots=True)
class Interaction:
    """The difference of differences, (a₀b₁ − a₁b₁) − (a₀b₀ − a₁b₀).

    Each factor's first level is its baseline. A positive value is super-additive: leaving both
    baselines costs more than the sum of leaving each. The four means run a₀b₀, a₀b₁, a₁b₀, a₁b₁.
    """

    group: Group
    levels: dict[str, tuple[str, str]]
    means: tuple[Statistic, ...]
    z_means: tuple[Statistic, ...]
    raw: Effect
    z: Effect
    latent: Effect

    @property
    def scales_disagree(self) -> bool:
        """One scale finds an interaction where the other finds none, or the opposite one."""
        usual = self.raw if self.z.p is None else self.z
        if usual.p is None or self.latent.p is None:
            return False
        if usual.is_significant and self.latent.is_significant:
            return (usual.estimate or 0) * (self.latent.estimate or 0) < 0
        return usual.is_significant != self.latent.is_significant

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"scales_disagree": self.scales_disagree}


@dataclass(frozen=True, slots=True)
class Ratings:
    """One scale's trials, indexed from 0, with each form of their ratings."""

    trials: pd.DataFrame
    scores: Scores
    raw: Floats
    z: Floats | None
    log: Floats | None = None


def plain_ratings(trials: pd.DataFrame, scores: Scores, notices: list[str]) -> Ratings:
    for column in trials:
        if plain(column) in ("zscore", "zscores", "zrating"):
            given = each_distinct(trials[column].astype("str"), as_number, "float64")
            if given.notna().all():
                notices.append(f"The z-scores are those of the column {quoted(column)}.")
                return Ratings(trials, scores, scores.ratings, given.to_numpy())
    return Ratings(trials, scores, scores.ratings, _standardised(trials, scores.ratings, notices))


def magnitudes(trials: pd.DataFrame, notices: list[str]) -> Ratings:
    """Estimates are ratios to a reference, so they are compared as logs, within participants."""
    if not pd.api.types.is_numeric_dtype(trials["response"]):
        raise InputError("Magnitude estimates must be numbers.")
    trials = leave_out(trials, trials["response"] <= 0, "of 0 or less, which have no log", notices)
    if trials["response"].nunique() < 2:
        raise InputError("Magnitude estimates must be above zero, and not all the same.")
    raw = trials["response"].to_numpy(float)
    z = _standardised(trials, np.log(raw), notices)
    if z is None:
        scores = binned(np.log(raw), np.log(raw).min(), np.log(raw).max(), "Log estimates")
    else:
        scores = binned(z, -2.5, 2.5, "Each participant's z-scores of log estimates,")
    return Ratings(trials.reset_index(drop=True), scores, raw, z, np.log(raw))


def _standardised(trials: pd.DataFrame, values: Floats, notices: list[str]) -> Floats | None:
    if trials["participant"].isna().any() or trials["participant"].is_unique:
        return None
    z, constant = z_scores(values, pd.factorize(trials["participant"])[0])
    if constant:
        notices.append(f"{counted(constant, 'participant')} never varied, and got z-scores of 0.")
    return z


def _sampling(trials: pd.DataFrame, cells: Any, count: int, method: str) -> Sampling:
    """A method that was asked for must suit signal detection; here it may fall back."""
    try:
        return Sampling(cells, count, cluster_ids(trials), method)
    except InputError:
        return Sampling(cells, count, cluster_ids(trials), TWO_WAY)


def by_condition(
    ratings: Ratings, on_scale: Group, method: str, notices: list[str]
) -> tuple[list[ConditionRatings], str]:
    """The conditions, and a sentence on how their intervals were made."""
    conditions = ratings.trials[["condition"]]
    if conditions["condition"].nunique() > MOST_CONDITIONS:
        notices.append(f"No condition means: there are over {MOST_CONDITIONS} conditions.")
        return [], ""
    groups = split(conditions, {"condition": "condition"})
    if not groups:
        return [], ""
    groups.sort(key=lambda pair: pair[0]["condition"].startswith("filler"))
    rows = np.concatenate([found.index for _, found in groups])
    cells = np.arange(len(groups)).repeat([len(found) for _, found in groups])
    sampling = _sampling(
        ratings.trials[["participant", "item"]].iloc[rows], cells, len(groups), method
    )
    forms = [
        v if v is None else Means(v[rows], sampling) for v in (ratings.raw, ratings.z, ratings.log)
    ]
    scale, points = ratings.scores.scale, ratings.scores.points
    return [
        ConditionRatings(
            ", ".join([*on_scale.values(), group["condition"]]),
            scale,
            tuple(np.bincount(points[found.index], minlength=len(scale)).tolist()),
            *(means.of(cell) if means else Statistic(None) for means in forms),
        )
        for cell, (group, found) in enumerate(groups)
    ], sampling.describe()


def interactions(
    ratings: Ratings, chosen: Selection, baselines: dict[str, str], method: str
) -> list[Interaction]:
    """Cross the last two factors that have two levels, within each combination of the others."""
    trials = chosen.tested(ratings.trials).dropna(subset=list(chosen.factors.values()))
    binary = [name for name, column in chosen.factors.items() if trials[column].nunique() == 2]
    if len(binary) < 2 or len(ratings.scores.scale) < 2:
        return []
    rest = chosen.scale_columns | {n: c for n, c in chosen.factors.items() if n not in binary[-2:]}
    panels = split(trials, rest)
    if len(panels) > MOST_INTERACTIONS:
        chosen.notices.append(f"No interactions: there would be over {MOST_INTERACTIONS}.")
        return []

    levels, cells = {}, np.zeros(len(ratings.trials), dtype=np.intp)
    for name in binary[-2:]:
        column = chosen.factors[name]
        means = (
            pd.Series(ratings.scores.ratings[trials.index])
            .groupby(trials[column].to_numpy())
            .mean()
        )
        first, second = sorted(means.index, key=lambda v: (v != baselines.get(column), -means[v]))
        levels[name] = (str(first), str(second))
        cells = 2 * cells + (ratings.trials[column] == second).to_numpy()

    found = []
    for group, rows in panels:
        if len(np.unique(cells[rows.index])) == 4:
            sampling = _sampling(rows, cells[rows.index], 4, method)
            found.append(_interaction(group, levels, ratings, rows, sampling))
        else:
            where = f" for {', '.join(group.values())}" if group else ""
            chosen.notices.append(f"No interaction{where}: a cell of the 2×2 design is empty.")
    return found


def _interaction(
    group: Group,
    levels: dict[str, tuple[str, str]],
    ratings: Ratings,
    rows: pd.DataFrame,
    sampling: Sampling,
) -> Interaction:
    from sayso.stats.latent import latent_contrast  # Its optimiser is slow to import.

    raw = Means((ratings.raw if ratings.log is None else ratings.log)[rows.index], sampling)
    z = None if ratings.z is None else Means(ratings.z[rows.index], sampling)
    weights = np.array(list(_DIFFERENCE.values()))
    return Interaction(
        group=group,
        levels=levels,
        means=tuple(map(raw.of, range(4))),
        z_means=tuple(map(z.of, range(4))) if z else (),
        raw=raw.contrast(_DIFFERENCE),
        z=z.contrast(_DIFFERENCE) if z else Effect(None),
        latent=latent_contrast(
            ratings.scores.points[rows.index], sampling, cluster_ids(rows), weights
        ),
    )
