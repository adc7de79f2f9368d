"""Condition means, and the interaction of a 2×2 design on the raw and on the latent scale."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from sayso.analyses.selection import SET_COLUMNS, Group, Selection, cluster_ids, leave_out, split
from sayso.errors import InputError
from sayso.io.cells import as_number, each_distinct, join_levels
from sayso.io.columns import plain
from sayso.spec.questions.comparison import Comparison
from sayso.stats.arrays import Floats
from sayso.stats.latent import latent_contrast
from sayso.stats.means import Means, z_scores
from sayso.stats.sampling import TWO_WAY, Sampling
from sayso.stats.scale import Scale, Scores, binned
from sayso.stats.statistic import Effect, Statistic
from sayso.wording import counted, listed, quoted

MOST_CONDITIONS = 500
MOST_INTERACTIONS = 24
# Cells are numbered 2·a + b, with 0 for each factor's baseline.
_DIFFERENCE = {0: -1.0, 1: 1.0, 2: 1.0, 3: -1.0}


@dataclass(frozen=True, slots=True)
class ConditionRatings:
    """``z`` is the mean by-participant z-score; for magnitude estimates, that of their logs.

    On a slider between two conditions, ``ends`` has those that low and high ratings favour.
    """

    condition: str
    scale: Scale
    counts: tuple[int, ...]
    mean: Statistic
    z: Statistic
    log: Statistic
    ends: tuple[str, str] | None = None

    def to_dict(self) -> dict[str, Any]:
        means = {name: getattr(self, name).to_dict() for name in ("mean", "z", "log")}
        return {"group": {"condition": self.condition}, "n": sum(self.counts)} | means


@dataclass(frozen=True, slots=True)
class Interaction:
    """The difference of differences, (a₀b₁ − a₁b₁) − (a₀b₀ − a₁b₀).

    Each factor's first level is its baseline. A positive value is super-additive: leaving both
    baselines costs more than the sum of leaving each. The four means run a₀b₀, a₀b₁, a₁b₀, a₁b₁.

    ``latent`` lets each cell have its own SD, as in ``latent_sds``. Where the answers cannot show
    those, it is ``latent_equal``, which takes them to be equal. ``pattern`` is crossover if a
    factor's effect clearly reverses, ordered if it is known which level of each factor is the
    baseline, and otherwise unordered: the sign then says nothing of costs.
    """

    group: Group
    levels: dict[str, tuple[str, str]]
    means: tuple[Statistic, ...]
    z_means: tuple[Statistic, ...]
    raw: Effect
    z: Effect
    latent: Effect
    latent_equal: Effect = field(default_factory=lambda: Effect(None))
    latent_sds: tuple[float, ...] = ()
    pattern: str = "unordered"

    @property
    def may_be_variance(self) -> bool:
        """An interaction shows only if the cells' SDs are taken to be equal."""
        if self.pattern == "crossover" or not self.latent_equal.is_significant:
            return False
        return not (self.latent_sds and self.latent.is_significant)

    @property
    def scales_disagree(self) -> bool:
        return any(self.disagrees(effect) for effect in (self.raw, self.z))

    def disagrees(self, effect: Effect) -> bool:
        """Only this or the latent scale finds an interaction, or they find opposite ones."""
        if effect.p is None or self.latent.p is None:
            return False
        if effect.is_significant and self.latent.is_significant:
            return (effect.estimate or 0) * (self.latent.estimate or 0) < 0
        return effect.is_significant != self.latent.is_significant

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            name: getattr(self, name) for name in ("scales_disagree", "may_be_variance")
        }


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


def with_logs(chosen: Selection) -> Selection:
    """Leave out the magnitude estimates that have no log."""
    response = chosen.trials["response"]
    if not (pd.api.types.is_numeric_dtype(response) and (response > 0).any()):
        raise InputError("Magnitude estimates must be numbers above zero.")
    why = "of 0 or less, which have no log"
    return replace(chosen, trials=leave_out(chosen.trials, response <= 0, why, chosen.notices))


def magnitudes(trials: pd.DataFrame, notices: list[str]) -> Ratings:
    """Estimates are ratios to a reference, so they are compared as logs, within participants."""
    if trials["response"].nunique() < 2:
        raise InputError("Magnitude estimates must not all be the same.")
    raw = trials["response"].to_numpy(float)
    z = _standardised(trials, np.log(raw), notices)
    if z is None:
        scores = binned(np.log(raw), np.log(raw).min(), np.log(raw).max(), "Log estimates")
    else:
        scores = binned(z, -2.5, 2.5, "Each participant's z-scores of log estimates,")
    return Ratings(trials, scores, raw, z, np.log(raw))


def _standardised(trials: pd.DataFrame, values: Floats, notices: list[str]) -> Floats | None:
    if trials["participant"].dropna().is_unique:
        return None
    z, constant = z_scores(values, pd.factorize(trials["participant"], use_na_sentinel=False)[0])
    if unknown := int(trials["participant"].isna().sum()):
        notices.append(f"Trials with no participant ({unknown:,}) were z-scored together.")
    if constant:
        notices.append(f"{counted(constant, 'participant')} never varied, and got z-scores of 0.")
    return z


def lenient_sampling(trials: pd.DataFrame, cells: Any, count: int, method: str) -> Sampling:
    """A method that was asked for must suit signal detection; here it may fall back."""
    try:
        return Sampling(cells, count, cluster_ids(trials), method)
    except InputError:
        return Sampling(cells, count, cluster_ids(trials), TWO_WAY)


def by_condition(
    ratings: Ratings, on_scale: Group, chosen: Selection, method: str
) -> tuple[list[ConditionRatings], str]:
    """The conditions, and a sentence on how their intervals were made.

    One name may stand for several cells: for groups of people, or in several sets of materials.
    """
    trials = ratings.trials[ratings.trials["condition"].notna()]
    apart = [c for c in dict.fromkeys([*SET_COLUMNS, *chosen.by.values()]) if c in trials]
    by_name = trials.groupby("condition")
    apart = [c for c in apart if len(trials) and by_name[c].nunique().max() > 1]
    names = join_levels([trials[column] for column in [*apart, "condition"]]).to_frame("condition")
    if names["condition"].nunique() > MOST_CONDITIONS:
        chosen.notices.append(f"No condition means: there are over {MOST_CONDITIONS} conditions.")
        return [], ""
    groups = split(names, {"condition": "condition"})
    if not groups:
        return [], ""
    groups.sort(key=lambda pair: pair[0]["condition"].startswith("filler"))
    rows = np.concatenate([found.index for _, found in groups])
    cells = np.arange(len(groups)).repeat([len(found) for _, found in groups])
    sampling = lenient_sampling(
        ratings.trials[["participant", "item"]].iloc[rows], cells, len(groups), method
    )
    chosen.notices.extend(sampling.lone_notes(range(len(groups))))
    raw = Means(ratings.raw[rows], sampling)
    z, log = (None if v is None else Means(v[rows], sampling) for v in (ratings.z, ratings.log))
    scale, points = ratings.scores.scale, ratings.scores.points
    return [
        ConditionRatings(
            ", ".join([*on_scale.values(), group["condition"]]),
            scale,
            tuple(np.bincount(points[found.index], minlength=len(scale)).tolist()),
            mean=raw.of(cell),
            z=z.of(cell) if z else Statistic(None),
            log=log.of(cell) if log else Statistic(None),
            ends=_compared(trials, found.index),
        )
        for cell, (group, found) in enumerate(groups)
    ], sampling.describe()


def _compared(trials: pd.DataFrame, rows: pd.Index) -> tuple[str, str] | None:
    """In the order by which the export turned the responses, if all compare the same two."""
    sides = ["first_condition", "second_condition"]
    if not {"study_task", *sides} <= {*trials}:
        return None
    own = trials.loc[rows]
    if not own["study_task"].eq(Comparison.key).all() or own[sides].isna().any(axis=None):
        return None
    (low, high), *others = {tuple(sorted(map(str, pair))) for pair in own[sides].to_numpy()}
    return None if others or low == high else (low, high)


def interactions(
    ratings: Ratings, chosen: Selection, baselines: dict[str, str], method: str
) -> list[Interaction]:
    """Cross the last two factors that have two levels, within each combination of the others."""
    tested = chosen.tested(ratings.trials)
    trials = tested.dropna(subset=list(chosen.factors.values()))
    binary = [name for name, column in chosen.factors.items() if trials[column].nunique() == 2]
    if len(binary) < 2 or len(ratings.scores.scale) < 2:
        return []
    rest = chosen.scale_columns | {n: c for n, c in chosen.factors.items() if n not in binary[-2:]}
    panels = split(trials, rest)
    if len(panels) > MOST_INTERACTIONS:
        chosen.notices.append(f"No interactions: there would be over {MOST_INTERACTIONS}.")
        return []
    if len(blank := tested.drop(index=trials.index)):
        names = [", ".join(group.values()) for group, _ in split(blank, rest)] if rest else []
        chosen.notices.append(
            f"The interaction of {listed(binary[-2:])} leaves out {counted(len(blank), 'trial')}"
            f"{f' of {listed(names)}' if names else ''}, in which a factor is blank."
        )

    levels, ordered, cells = {}, [], np.zeros(len(ratings.trials), dtype=np.intp)
    for name in binary[-2:]:
        column = chosen.factors[name]
        (first, second), is_known = _in_order(
            ratings, trials, column, baselines.get(column), method
        )
        levels[name] = (str(first), str(second))
        ordered.append(is_known)
        cells = 2 * cells + (ratings.trials[column] == second).to_numpy()

    found = []
    for group, rows in panels:
        if len(np.unique(cells[rows.index])) == 4:
            sampling = lenient_sampling(rows, cells[rows.index], 4, method)
            found.append(_interaction(group, levels, ratings, rows, sampling, all(ordered)))
        else:
            where = f" for {', '.join(group.values())}" if group else ""
            chosen.notices.append(f"No interaction{where}: a cell of the 2×2 design is empty.")
    return found


def _in_order(
    ratings: Ratings, trials: pd.DataFrame, column: str, baseline: str | None, method: str
) -> tuple[tuple[Any, Any], bool]:
    """The baseline first, and whether it is known: declared, or clearly rated higher.

    Otherwise the order is that of the alphabet, so that chance does not set the estimate's sign.
    """
    first, second = sorted(trials[column].unique(), key=lambda v: (v != baseline, str(v)))
    if baseline == first:
        return (first, second), True
    cells = (trials[column] == second).to_numpy().astype(np.intp)
    means = Means(ratings.scores.ratings[trials.index], lenient_sampling(trials, cells, 2, method))
    gain = means.contrast({0: -1.0, 1: 1.0})
    is_known = gain.is_significant or (gain.p is None and bool(gain.estimate))
    return (second, first) if is_known and (gain.estimate or 0) > 0 else (first, second), is_known


def _reverses(means: Means) -> bool:
    """Whether a factor's effect is clearly above 0 at one level of the other, and else below."""
    for pairs in ([(0, 1), (2, 3)], [(0, 2), (1, 3)]):
        first, second = (means.contrast({a: 1.0, b: -1.0}) for a, b in pairs)
        is_opposite = (first.estimate or 0) * (second.estimate or 0) < 0
        if is_opposite and first.is_significant and second.is_significant:
            return True
    return False


def _interaction(
    group: Group,
    levels: dict[str, tuple[str, str]],
    ratings: Ratings,
    rows: pd.DataFrame,
    sampling: Sampling,
    is_ordered: bool,
) -> Interaction:
    raw = Means((ratings.raw if ratings.log is None else ratings.log)[rows.index], sampling)
    z = None if ratings.z is None else Means(ratings.z[rows.index], sampling)
    weights = np.array(list(_DIFFERENCE.values()))
    latent = latent_contrast(ratings.scores[rows.index].steps, sampling, cluster_ids(rows), weights)
    return Interaction(
        group=group,
        levels=levels,
        means=tuple(map(raw.of, range(4))),
        z_means=tuple(map(z.of, range(4))) if z else (),
        raw=raw.contrast(_DIFFERENCE),
        z=z.contrast(_DIFFERENCE) if z else Effect(None),
        latent=latent.equal if latent.free.estimate is None else latent.free,
        latent_equal=latent.equal,
        latent_sds=latent.sds,
        pattern="crossover" if _reverses(raw) else "ordered" if is_ordered else "unordered",
    )
