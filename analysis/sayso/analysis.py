"""The full analysis of a trial table: shared by the app, the command line and notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sayso import __version__
from sayso.errors import InputError
from sayso.io.results import Values, read_results
from sayso.io.text import Source
from sayso.selection import Contrast, Selection, select_trials, split
from sayso.stats.detection import Detection, detect
from sayso.stats.gradience import Gradience, measure_gradience
from sayso.stats.scale import Scale, Scores, score_trials
from sayso.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
MAX_GROUPS = 200


@dataclass(frozen=True, slots=True)
class Counts:
    """Trials with a response. A number that the data does not tell is ``None``."""

    trials: int
    participants: int | None
    items: int | None


@dataclass(frozen=True, slots=True)
class ConditionRatings:
    condition: str
    scale: Scale
    counts: tuple[int, ...]
    mean: float


@dataclass(frozen=True, slots=True)
class Analysis:
    """``sdt`` and ``gradience`` have an entry per group; ``notices`` says what was left out."""

    n: Counts
    contrast: Contrast | None
    sdt: tuple[Detection, ...]
    gradience: tuple[Gradience, ...]
    conditions: tuple[ConditionRatings, ...]
    simulated: bool
    seed: int
    notices: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What ``sayso analyze --json`` prints."""
        return {
            "format_version": FORMAT_VERSION,
            "sayso_version": __version__,
            "n": {name: getattr(self.n, name) for name in self.n.__slots__},
            "simulated": self.simulated,
            "seed": self.seed,
            "sdt": [result.to_dict() for result in self.sdt],
            "comparisons": [],
            "gradience": [result.to_dict() for result in self.gradience],
            "notices": list(self.notices),
        }

    def to_frame(self) -> pd.DataFrame:
        """A row per group and statistic, with the columns measure, estimate, low and high."""
        results: list[Detection | Gradience] = [*self.sdt, *self.gradience]
        return pd.DataFrame(
            result.group | {"measure": name} | statistic
            for result in results
            for name, statistic in _statistics(result.to_dict())
        )

    def figures(self) -> dict[str, "Figure"]:
        """The report's figures by name, as matplotlib figures."""
        from sayso.report.sections import build_sections

        return {p.name: p.draw() for section in build_sections(self) for p in section.plots}

    def __repr__(self) -> str:
        from sayso.report.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from sayso.report.display import as_html

        return as_html(self)


def _statistics(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for name, branch in tree.items():
        if name != "group" and isinstance(branch, dict):
            if "estimate" in branch:
                yield prefix + name, branch
            else:
                yield from _statistics(branch, f"{prefix}{name}_")


def analyze(
    trials: pd.DataFrame | Source | Sequence[Source],
    *,
    signal: Mapping[str, Values] | None = None,
    noise: Mapping[str, Values] | None = None,
    by: str | Sequence[str] = (),
    points: int | None = None,
    seed: int = 0,
) -> Analysis:
    """Compute signal-detection measures and gradience, for all trials or per group.

    Parameters
    ----------
    trials
        A trial table, or anything that `read_results` reads without options.
    signal, noise
        One column and its value or values, as in ``{"grammaticality": "gram"}``. Noise is by
        default the column's other values. Without a signal there is no signal detection.
    by
        Columns whose combinations are analysed apart.
    points
        The size of a scale that starts at 1, in case nobody used its ends.
    seed
        The same seed gives the same numbers.

    Examples
    --------
    >>> trials = pd.DataFrame({"kind": ["good"] * 4 + ["bad"] * 4, "answer": list("yyynynnn")})
    >>> analyze(trials, signal={"kind": "good"}).sdt[0].auc.estimate
    0.75
    """
    if not (isinstance(trials, pd.DataFrame) and "renamed" in trials.attrs):
        trials = read_results(trials)
    if seed < 0:
        raise InputError("The seed must be zero or more.")
    chosen = select_trials(trials, signal=signal, noise=noise, by=by)
    notices = [*trials.attrs.get("notices", []), *chosen.notices]

    sdt: list[Detection] = []
    gradience: list[Gradience] = []
    conditions: list[ConditionRatings] = []
    for on_scale, part in split(chosen.trials, chosen.scale_columns):
        scores = score_trials(part, points or _declared_points(part))
        part = part.reset_index(drop=True)
        conditions += _by_condition(part, scores, list(on_scale.values()))
        for group, rows in _groups(part, chosen):
            own = Scores(scores.scale, scores.points[rows.index], scores.ratings[rows.index])
            rng = np.random.default_rng(seed)
            gradience.append(measure_gradience(own, chosen.sentences(rows), group, rng))
            if chosen.contrast:
                sdt += _detect(rows, own, group, chosen.contrast, notices)

    return Analysis(
        n=Counts(
            trials=len(chosen.trials),
            participants=chosen.trials["participant"].nunique() or None,
            items=chosen.trials["item"].nunique() or None,
        ),
        contrast=chosen.contrast,
        sdt=tuple(sdt),
        gradience=tuple(gradience),
        conditions=tuple(conditions),
        simulated="simulated" in trials and bool((trials["simulated"] == "yes").any()),
        seed=seed,
        notices=tuple(notices),
    )


def _declared_points(trials: pd.DataFrame) -> int | None:
    """Our own export says how many points its scale had."""
    if "scale_points" not in trials:
        return None
    declared = pd.to_numeric(trials["scale_points"], errors="coerce").dropna()
    return int(declared.iloc[0]) if len(declared) else None


def _groups(trials: pd.DataFrame, chosen: Selection) -> list[tuple[dict[str, str], pd.DataFrame]]:
    groups = split(trials[chosen.is_tested(trials)], chosen.by)
    if len(groups) > MAX_GROUPS:
        raise InputError(
            f"{listed(chosen.by)} would make {len(groups):,} groups; the limit is {MAX_GROUPS}. "
            "Group by fewer columns, or choose some rows with --where."
        )
    return groups


def _detect(
    rows: pd.DataFrame,
    scores: Scores,
    group: dict[str, str],
    contrast: Contrast,
    notices: list[str],
) -> list[Detection]:
    counts = np.array(
        [
            np.bincount(scores.points[side.to_numpy()], minlength=len(scores.scale))
            for side in contrast.sides(rows)
        ],
        dtype=float,
    )
    where = f" for {', '.join(group.values())}" if group else ""
    if not counts.sum(axis=1).all():
        lacking = "signal" if counts[0].any() else "noise"
        notices.append(f"No signal detection{where}: there are no {lacking} trials.")
        return []
    if len(scores.scale) < 2:
        notices.append(f"No signal detection{where}: every rating is the same.")
        return []
    return [detect(counts, scores.scale.first_yes, group)]


def _by_condition(
    trials: pd.DataFrame, scores: Scores, on_scale: list[str]
) -> list[ConditionRatings]:
    groups = split(trials[["condition"]], {"condition": "condition"})
    groups.sort(key=lambda pair: pair[0]["condition"].startswith("filler"))
    return [
        ConditionRatings(
            condition=", ".join([*on_scale, group["condition"]]),
            scale=scores.scale,
            counts=tuple(np.bincount(scores.points[rows.index], None, len(scores.scale)).tolist()),
            mean=float(scores.ratings[rows.index].mean()),
        )
        for group, rows in groups
    ]
