"""Families of zROC curves.

With noise N(0, 1) and thresholds θ, each family says where a threshold stands in the signal's
distribution, as a z-score: P(signal's rating ≤ k) = Φ(z(θₖ)).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from sayso.stats.arrays import Floats


@dataclass(frozen=True, slots=True)
class Curve:
    """``shape`` gives z, its derivative by θ, and its derivatives by the family's parameters.

    The first parameter is a distance. ``start`` has the others' values at equal variance. Past
    ``limits`` the likelihood is climbing towards a ROC with a corner, and has no maximum.
    """

    shape: Callable[[Floats, Floats], tuple[Floats, Floats, list[Floats]]]
    start: tuple[float, ...]
    limits: tuple[float, ...]
    fits_corners: bool = False


def density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def _equal(theta: Floats, params: Floats) -> tuple[Floats, Floats, list[Floats]]:
    ones = np.ones_like(theta)
    return theta - params[0], ones, [-ones]


def _unequal(theta: Floats, params: Floats) -> tuple[Floats, Floats, list[Floats]]:
    ones, slope = np.ones_like(theta), np.exp(params[1])
    return slope * theta - params[0], slope * ones, [-ones, slope * theta]


def _bent(theta: Floats, params: Floats) -> tuple[Floats, Floats, list[Floats]]:
    z, by_theta, moves = _unequal(theta, params)
    square = theta * theta
    return z - params[2] * square, by_theta - 2 * params[2] * theta, [*moves, -square]


def _mixture(theta: Floats, params: Floats) -> tuple[Floats, Floats, list[Floats]]:
    distance, share = params
    low, high = ndtr(theta), ndtr(theta - distance)
    z = ndtri(low + share * (high - low))
    height, own = density(z), share * density(theta - distance)
    return z, (own + (1 - share) * density(theta)) / height, [-own / height, (high - low) / height]


# z(H) = d + z(F)
EQUAL = Curve(_equal, (), (25,))
# z(H) = intercept + exp(log slope)·z(F)
UNEQUAL = Curve(_unequal, (0,), (25, 4), fits_corners=True)
# ... + curvature·z(F)²
BENT = Curve(_bent, (0, 0), (25, 4, 25), fits_corners=True)
# A share of the signal trials is N(distance, 1), and the rest is like noise (DeCarlo 2002).
MIXTURE = Curve(_mixture, (1,), (8, 3))
