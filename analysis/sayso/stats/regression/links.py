"""The probability that a latent value falls between two thresholds, and its derivatives."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from sayso.stats.arrays import Floats

LINKS = ("probit", "logit")
# Stands for the infinite thresholds at the ends of the scale; both densities are zero there.
FAR = 1e3


@dataclass(frozen=True, slots=True)
class Interval:
    """For bounds of the shape (2, trials), lower first, and p = F(upper) − F(lower).

    ``ratios[n]`` is the derivative of order n + 1 of F at each bound, divided by p.
    """

    bounds: Floats
    log_p: float
    ratios: tuple[Floats, Floats]
    link: str

    def third_ratio(self) -> Floats:
        if self.link == "probit":
            return (self.bounds * self.bounds - 1) * self.ratios[0]
        return (1.5 * np.tanh(self.bounds / 2) ** 2 - 0.5) * self.ratios[0]


def interval(bounds: Floats, link: str) -> Interval:
    # Both distributions are symmetric, so subtract in the lower tail, where no digits are lost.
    flipped = np.where(bounds[0] > 0, -bounds, bounds)
    if link == "probit":
        below = ndtr(flipped)
        # The floor spares exp its slow path for results that underflow.
        density = np.exp(np.maximum(-0.5 * bounds * bounds, -600.0)) * (2 * np.pi) ** -0.5
        slope = -bounds
    else:
        below = expit(np.clip(flipped, -600.0, 600.0))
        density = below * (1 - below)
        slope = np.where(bounds[0] > 0, 2 * below - 1, 1 - 2 * below)
    p = np.maximum(np.abs(below[1] - below[0]), 1e-200)
    first = density / p
    return Interval(bounds, float(np.log(p).sum()), (first, slope * first), link)
