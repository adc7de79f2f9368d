"""Two-alternative forced choice: proportions, the sign test, and Thurstone's Case V scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, ndtri

from sayso.stats.arrays import Codes, Flags, Floats
from sayso.stats.means import Means
from sayso.stats.sdt.curves import density
from sayso.stats.statistic import Statistic, wilson


@dataclass(frozen=True, slots=True)
class SignTest:
    """Participants (or else trials) for and against; ties count for neither."""

    unit: str
    positive: int
    negative: int
    p: float | None


def sign_test(won: Flags, participants: Codes) -> SignTest:
    """
    >>> round(sign_test(np.array([True] * 9 + [False]), np.full(10, -1)).p, 9)  # 2 · 11 / 1024
    0.021484375
    """
    votes, unit = np.where(won, 1.0, -1.0), "trials"
    if (participants >= 0).all():
        votes, unit = np.bincount(participants, votes).astype(float), "participants"
    positive, negative = int((votes > 0).sum()), int((votes < 0).sum())
    if not positive + negative:
        return SignTest(unit, 0, 0, None)
    p = min(1.0, 2 * float(bdtr(min(positive, negative), positive + negative, 0.5)))
    return SignTest(unit, positive, negative, p)


def proportion(shares: Means, cell: int) -> Statistic:
    found, size = shares.of(cell, "share"), int(shares.sizes[cell])
    return found if found.low is not None else wilson(float(shares.values[cell]) * size, size)


def distances(shares: Means) -> Floats:
    """z of each proportion. A unanimous pair gets half a trial on each side, to stay finite."""
    unanimous = (shares.values == 0) | (shares.values == 1)
    return ndtri((shares.values * shares.sizes + unanimous / 2) / (shares.sizes + unanimous))


def thurstone(shares: Means, pairs: Sequence[tuple[str, str]]) -> dict[str, Statistic]:
    """Scale values whose differences fit each pair's z by least squares (Mosteller 1951).

    Conditions that comparisons connect, directly or through others, average zero.
    """
    names = sorted({name for pair in pairs for name in pair})
    design = np.array([[(name == a) - (name == b) for name in names] for a, b in pairs], float)
    z = distances(shares)
    values = {}
    for name, row in zip(names, np.linalg.pinv(design), strict=True):
        weights = {cell: w for cell, w in enumerate(row / density(z)) if abs(w) > 1e-12}
        values[name] = shares.spread(weights).interval(row @ z)
    return values


def distance(z: float, share: Statistic) -> Statistic:
    """A unanimous pair's interval is open at one end, and is not given."""
    low, high = ndtri(np.array([share.low, share.high], dtype=float)).tolist()
    return Statistic(float(z), low, high) if np.isfinite([low, high]).all() else Statistic(float(z))
