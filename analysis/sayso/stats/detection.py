"""Every signal-detection measure of one signal against its noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sayso.errors import InputError
from sayso.stats import roc
from sayso.stats.binormal import fit_binormal
from sayso.stats.statistic import Statistic


@dataclass(frozen=True, slots=True)
class Line:
    """A straight zROC. The slope is the noise's standard deviation over the signal's."""

    intercept: Statistic
    slope: Statistic
    d_a: Statistic
    a_z: Statistic

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dict() for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Detection:
    """``zroc`` is fitted by least squares; ``uvsdt``, the headline, by maximum likelihood.

    A positive ``criterion`` leans towards "no". ``notes`` gives each correction that was made,
    and the reason for each measure that is missing.
    """

    group: dict[str, str]
    signal_counts: tuple[int, ...]
    noise_counts: tuple[int, ...]
    hit_rate: float
    false_alarm_rate: float
    d_prime: Statistic
    criterion: Statistic
    auc: Statistic
    zroc: Line
    uvsdt: Line
    notes: tuple[str, ...]

    @property
    def n_signal(self) -> int:
        return sum(self.signal_counts)

    @property
    def n_noise(self) -> int:
        return sum(self.noise_counts)

    def to_dict(self) -> dict[str, Any]:
        plain = ("group", "n_signal", "n_noise", "hit_rate", "false_alarm_rate")
        nested = ("d_prime", "criterion", "auc", "zroc", "uvsdt")
        lists = ("signal_counts", "noise_counts", "notes")
        return (
            {name: getattr(self, name) for name in plain}
            | {name: getattr(self, name).to_dict() for name in nested}
            | {name: list(getattr(self, name)) for name in lists}
        )


def analyze_counts(
    *, signal: Sequence[int], noise: Sequence[int], first_yes: int | None = None
) -> Detection:
    """Signal-detection measures from the number of answers at each point of a scale.

    d′ = z(H) − z(F) and c = −(z(H) + z(F)) / 2. AUC is the trapezoid area under the ROC. A zROC
    with intercept b and slope s gives d_a = b·√(2 / (1 + s²)) and A_z = Φ(d_a / √2).

    Parameters
    ----------
    signal, noise
        Counts from the surest "no" to the surest "yes"; for yes/no, the noes and the yeses.
    first_yes
        The lowest point, counted from 1, that accepts. By default the first above the middle.

    Examples
    --------
    The gap, bare conditions of Dillon and Wagers (2019):

    >>> result = analyze_counts(signal=[51, 53, 16, 13, 78, 146], noise=[123, 90, 23, 15, 60, 43])
    >>> f"{result.auc.estimate:.6f} {result.zroc.d_a.estimate:.6f} {result.d_prime.estimate:.6f}"
    '0.706302 0.828549 0.853763'
    """
    if len(signal) != len(noise) or len(signal) < 2:
        raise InputError("Give signal and noise the same number of counts, at least two.")
    counts = np.array([noise, signal], dtype=float)
    if not np.all(np.isfinite(counts) & (counts >= 0) & (counts == np.round(counts))):
        raise InputError("Counts must be whole numbers, zero or more.")
    if not counts.sum(axis=1).all():
        raise InputError("Signal and noise each need at least one answer.")
    if first_yes is not None and not 2 <= first_yes <= len(signal):
        raise InputError(f"first_yes must be between 2 and {len(signal)}.")
    return detect(counts, (len(signal) + 1) // 2 if first_yes is None else first_yes - 1, {})


def detect(counts: roc.Floats, first_yes: int, group: Mapping[str, str]) -> Detection:
    """``counts`` is (2, points), noise first; ``first_yes`` counts from 0."""
    table = counts[..., None]
    d_prime, criterion, padded = roc.sensitivity(table, first_yes)
    fit = fit_binormal(table)
    zroc = _line(*roc.zroc_line(table))
    uvsdt = _line(*np.where(fit.converged, [fit.intercept, fit.slope], np.nan))
    false_alarm_rate, hit_rate = counts[:, first_yes:].sum(axis=1) / counts.sum(axis=1)
    auc = Statistic.of(roc.auc(table)[0])
    return Detection(
        group=dict(group),
        signal_counts=tuple(int(count) for count in counts[1]),
        noise_counts=tuple(int(count) for count in counts[0]),
        hit_rate=float(hit_rate),
        false_alarm_rate=float(false_alarm_rate),
        d_prime=Statistic.of(d_prime[0]),
        criterion=Statistic.of(criterion[0]),
        auc=auc,
        zroc=zroc,
        uvsdt=uvsdt,
        notes=tuple(_notes(counts, bool(padded[0]), auc, zroc, uvsdt)),
    )


def _line(intercept: roc.Floats, slope: roc.Floats) -> Line:
    values = (intercept, slope, roc.d_a(intercept, slope), roc.a_z(intercept, slope))
    return Line(*(Statistic.of(value[0]) for value in values))


def _notes(counts: roc.Floats, padded: bool, auc: Statistic, zroc: Line, uvsdt: Line) -> list[str]:
    notes = []
    if padded:
        notes.append("A rate of 0 or 1 would make d′ infinite, so each cell got half a trial more.")
    if auc.estimate is not None and auc.estimate < 0.5:
        notes.append("The result is below chance: noise was rated higher than signal.")
    if (counts.sum(axis=0) > 0).sum() < 3:
        return [*notes, "Slope, d_a and A_z need answers at three or more points of the scale."]
    if zroc.slope.estimate is None:
        notes.append("No least-squares line: too few ROC points have both rates between 0 and 1.")
    if uvsdt.slope.estimate is None:
        notes.append("No maximum-likelihood fit: signal and noise overlap too little to fix one.")
    return notes
