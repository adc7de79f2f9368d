"""A fitted ordinal regression."""

from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any

from sayso.result import Result, provenance

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Coefficient:
    """With Wald's 95% interval and p. ``None`` where the data fixes no standard error."""

    estimate: float
    se: float | None
    low: float | None
    high: float | None
    p: float | None


@dataclass(frozen=True, slots=True)
class RandomEffects:
    """``correlations`` is a full matrix in the order of ``sd``, with None beside a zero SD."""

    group: str
    levels: int
    sd: dict[str, float]
    correlations: list[list[float | None]]


@dataclass(frozen=True, repr=False)
class OrdinalModel(Result):
    """A positive coefficient means higher ratings; ``scale`` is on the log of the latent SD.

    ``warnings`` names non-convergence, separation, a singular fit and dropped coefficients.
    """

    formula: str
    scale_formula: str | None
    link: str
    coding: str
    n: int
    log_likelihood: float
    parameters: int
    converged: bool
    singular: bool
    coefficients: dict[str, Coefficient]
    scale: dict[str, Coefficient]
    thresholds: dict[str, Coefficient]
    random: tuple[RandomEffects, ...]
    levels: dict[str, list[str]]
    warnings: tuple[str, ...]
    notices: tuple[str, ...] = ()
    simulated: bool = False

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.log_likelihood

    def to_dict(self) -> dict[str, Any]:
        """What ``sayso fit --json`` prints."""
        own = asdict(self)
        own["coefficients"] |= {f"log_scale({name})": c for name, c in own.pop("scale").items()}
        return provenance() | own | {"scale_terms": list(self.scale), "aic": self.aic}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "OrdinalModel":
        """The inverse of `to_dict`."""
        values = {field.name: stored.get(field.name) for field in fields(cls)}
        found = {name: Coefficient(**c) for name, c in stored["coefficients"].items()}
        scale = {name: found.pop(f"log_scale({name})") for name in stored["scale_terms"]}
        rebuilt: dict[str, Any] = values | {
            "coefficients": found,
            "scale": scale,
            "thresholds": {name: Coefficient(**c) for name, c in stored["thresholds"].items()},
            "random": tuple(RandomEffects(**effects) for effects in stored["random"]),
            "warnings": tuple(stored["warnings"]),
            "notices": tuple(stored["notices"]),
        }
        return cls(**rebuilt)

    def to_frame(self) -> "pd.DataFrame":
        """A row per coefficient, scale term and threshold."""
        import pandas as pd

        parts = {"location": self.coefficients, "scale": self.scale, "threshold": self.thresholds}
        return pd.DataFrame(
            {"part": part, "term": name} | asdict(coefficient)
            for part, found in parts.items()
            for name, coefficient in found.items()
        )
