"""Decide which trials are analysed, which are signal and noise, and how they are grouped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sayso.errors import InputError
from sayso.io.cells import matching
from sayso.io.columns import plain
from sayso.io.results import Values, as_values, trial_column
from sayso.wording import counted, listed, quoted

# Ratings on different scales are never pooled. SMOG names its scale in MOP.
_SCALE_COLUMNS = ("mop", "scalepoints")


@dataclass(frozen=True, slots=True)
class Contrast:
    """Signal and noise as the researcher declared them; they are never guessed from answers."""

    column: str
    signal: tuple[str, ...]
    noise: tuple[str, ...]

    def sides(self, trials: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """Which trials are noise, and which are signal."""
        return trials[self.column].isin(self.noise), trials[self.column].isin(self.signal)


@dataclass(frozen=True, slots=True)
class Selection:
    """``by`` and ``scale_columns`` map a name to show to its column of ``trials``."""

    trials: pd.DataFrame
    contrast: Contrast | None
    by: dict[str, str]
    scale_columns: dict[str, str]
    skips_fillers: bool
    notices: list[str]

    def is_tested(self, trials: pd.DataFrame) -> pd.Series:
        if self.skips_fillers:
            return ~_has_role(trials, "filler")
        return pd.Series(True, index=trials.index)

    def sentences(self, trials: pd.DataFrame) -> NDArray[np.intp]:
        """Number the sentences: an item set has one in each condition. -1 is "not known"."""
        known = trials["item"].notna() | trials["text"].notna()
        columns = {"item", "text", "condition", self.contrast.column if self.contrast else "item"}
        return np.where(known, trials.groupby(sorted(columns), dropna=False).ngroup(), -1)


def select_trials(
    trials: pd.DataFrame,
    *,
    signal: Mapping[str, Values] | None,
    noise: Mapping[str, Values] | None,
    by: str | Sequence[str],
) -> Selection:
    notices: list[str] = []
    groups = {name: trial_column(trials, name) for name in ([by] if isinstance(by, str) else by)}
    contrast = _contrast(trials, signal, noise)
    if contrast and contrast.column in groups.values():
        raise InputError(
            f"{quoted(contrast.column)} tells signal from noise, so it cannot also make the "
            "groups. Take it out of --by."
        )

    trials = _leave_out(trials, _has_role(trials, "practice"), "for practice", notices)
    trials = _leave_out(trials, trials["response"].isna(), "with no response", notices)
    if trials["confidence"].notna().any():
        if trials["response"].nunique() > 2:
            notices.append("Confidence is not used, since the responses are ratings.")
        else:
            trials = _leave_out(trials, trials["confidence"].isna(), "with no confidence", notices)
    if trials.empty:
        raise InputError("There are no answers to analyse.")

    scales = {c: c for c in trials if plain(c) in _SCALE_COLUMNS and trials[c].nunique() > 1}
    if unasked := {name: name for name in scales if name not in groups.values()}:
        notices.append(f"Each scale in {listed(unasked)} is analysed apart.")
    groups = unasked | groups

    is_filler = _has_role(trials, "filler")
    skips_fillers = bool(is_filler.any() and not is_filler.all()) and "role" not in groups.values()
    if contrast and not all(side.any() for side in contrast.sides(trials[~is_filler])):
        skips_fillers = skips_fillers and not any(
            s.any() for s in contrast.sides(trials[is_filler])
        )
    if skips_fillers:
        fillers = counted(int(is_filler.sum()), "filler trial")
        notices.append(f"Signal detection and gradience leave out {fillers}.")
    chosen = Selection(trials, contrast, groups, scales, skips_fillers, notices)
    for name, column in groups.items():
        if blank := int((trials[column].isna() & chosen.is_tested(trials)).sum()):
            notices.append(f"In no group, as {quoted(name)} is empty: {counted(blank, 'trial')}.")
    return chosen


def split(trials: pd.DataFrame, by: Mapping[str, str]) -> list[tuple[dict[str, str], pd.DataFrame]]:
    """The groups in alphabetical order, with numbers in theirs; everything if ``by`` is empty."""
    if not by:
        return [({}, trials)] if len(trials) else []
    groups = [
        (dict(zip(by, map(str, key), strict=True)), rows)
        for key, rows in trials.groupby(list(by.values()))
    ]
    return sorted(groups, key=lambda pair: [_natural(value) for value in pair[0].values()])


def _natural(label: str) -> tuple[str, int, str]:
    stem = label.rstrip("0123456789")
    return stem.casefold(), len(label) - len(stem), label


def _has_role(trials: pd.DataFrame, role: str) -> pd.Series:
    if "role" not in trials:
        return pd.Series(False, index=trials.index)
    return trials["role"].str.casefold() == role


def _leave_out(
    trials: pd.DataFrame, which: pd.Series, why: str, notices: list[str]
) -> pd.DataFrame:
    if not which.any():
        return trials
    notices.append(f"Left out {counted(int(which.sum()), 'trial')} {why}.")
    return trials[~which]


def _contrast(
    trials: pd.DataFrame, signal: Mapping[str, Values] | None, noise: Mapping[str, Values] | None
) -> Contrast | None:
    if not signal:
        if noise:
            raise InputError("--noise needs a --signal to be compared with.")
        return None
    columns = {trial_column(trials, name) for name in [*signal, *(noise or {})]}
    if len(columns) > 1:
        raise InputError(f"Signal and noise must be values of one column, not {listed(columns)}.")

    labels = trials[columns.pop()]
    is_signal = matching(labels, [v for values in signal.values() for v in as_values(values)])
    is_noise = labels.notna() & ~is_signal
    if noise:
        is_noise = matching(labels, [v for values in noise.values() for v in as_values(values)])
    if (is_signal & is_noise).any():
        raise InputError("The same value cannot be both signal and noise.")
    if not is_noise.any():
        raise InputError(f"Column {quoted(labels.name)} has no other value to serve as noise.")
    signal_values, noise_values = (tuple(sorted(labels[s].unique())) for s in (is_signal, is_noise))
    return Contrast(str(labels.name), signal_values, noise_values)
