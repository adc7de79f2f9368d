"""A number with its interval."""

from dataclasses import dataclass
from math import isfinite


@dataclass(frozen=True, slots=True)
class Statistic:
    """An estimate with its 95% interval. ``None`` stands for what cannot be computed."""

    estimate: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, estimate: float) -> "Statistic":
        return cls(finite(estimate))

    def to_dict(self) -> dict[str, float | None]:
        return {"estimate": self.estimate, "low": self.low, "high": self.high}

    def __format__(self, spec: str) -> str:
        if self.estimate is None:
            return "–"
        text = format(self.estimate, spec or "z.3f")
        if self.low is not None and self.high is not None:
            text += f" [{self.low:{spec or 'z.3f'}}, {self.high:{spec or 'z.3f'}}]"
        return text.replace("-", "−")


def finite(value: float) -> float | None:
    return float(value) if isfinite(value) else None
