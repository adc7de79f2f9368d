"""A number with its interval, and a difference with its test."""

from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, stdtr, stdtrit

_NO_SPREAD = 1e-10


@dataclass(frozen=True, slots=True)
class Statistic:
    """An estimate with its 95% interval. ``None`` stands for what cannot be computed."""

    estimate: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, estimate: float) -> "Statistic":
        return cls(finite(estimate))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __format__(self, spec: str) -> str:
        if self.estimate is None:
            return "–"
        spec = "z" + (spec or ".3f")
        text = format(self.estimate, spec)
        if self.low is not None and self.high is not None:
            text += f" [{self.low:{spec}}, {self.high:{spec}}]"
        return text.replace("-", "−")


@dataclass(frozen=True, slots=True)
class Effect(Statistic):
    """With the two-sided p for an effect of zero, and the test's statistic."""

    p: float | None = None
    statistic: float | None = None

    @property
    def is_significant(self) -> bool:
        return self.p is not None and self.p < 0.05


@dataclass(frozen=True, slots=True)
class Spread:
    """A standard error, and the degrees of freedom of its t; infinite for a normal."""

    se: float
    df: float = np.inf

    def interval(self, estimate: float, kind: str = "plain") -> Statistic:
        """A ``share`` stays between 0 and 1, and a ``ratio`` above 0, by the delta method."""
        estimate = float(estimate)
        if not (isfinite(estimate) and self.se > _NO_SPREAD and isfinite(self.se)):
            return Statistic.of(estimate)
        quantile = ndtri(0.975) if np.isinf(self.df) else stdtrit(self.df, 0.975)
        reach = np.array([-1, 1]) * quantile * self.se
        if kind == "share" and 0 < estimate < 1:
            ends = expit(logit(estimate) + reach / (estimate * (1 - estimate)))
        elif kind == "ratio" and estimate > 0:
            ends = estimate * np.exp(np.clip(reach / estimate, -20, 20))
        else:
            ends = estimate + reach if kind == "plain" else np.clip(estimate + reach, 0, 1)
        return Statistic(estimate, float(ends[0]), float(ends[1]))

    def test(self, estimate: float) -> Effect:
        found = self.interval(estimate)
        if found.low is None:
            return Effect(found.estimate)
        t = float(estimate / self.se)
        p = 2 * (ndtr(-abs(t)) if np.isinf(self.df) else stdtr(self.df, -abs(t)))
        return Effect(found.estimate, found.low, found.high, float(p), t)


def finite(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def wilson(successes: float, trials: float) -> Statistic:
    """Wilson's 95% interval, which unlike a resampled one has a width at 0 and 1."""
    z2 = float(ndtri(0.975)) ** 2
    middle = (successes + z2 / 2) / (trials + z2)
    reach = (z2 * (successes * (1 - successes / trials) + z2 / 4)) ** 0.5 / (trials + z2)
    return Statistic(*np.clip([successes / trials, middle - reach, middle + reach], 0, 1).tolist())


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down adjustment, as R's ``p.adjust(p, "holm")``.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    steps = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(steps), 1)
    return adjusted.tolist()
