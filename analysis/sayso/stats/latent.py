"""A 2×2 interaction on the latent scale of a probit model, where thresholds need not be even.

Each cell has a mean and an SD of its own, so unequal variance is not taken for an interaction, and
random slopes go into the SDs. Each person has a shift and a stretch of the thresholds, as pooling
people who use the scale differently bends it. Errors allow for participants and items. How alike a
person's or an item's answers are tells how much of an SD is one trial's noise, which is the unit.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import factorial

import numpy as np
from scipy.special import eval_hermitenorm, ndtr

from sayso.stats.arrays import Codes, Floats, sums_by
from sayso.stats.people.fitting import Trials, fit_people
from sayso.stats.regression.formula import Variable, parse_formula
from sayso.stats.regression.matrices import Factor
from sayso.stats.regression.ordinal import fit_ordinal
from sayso.stats.sampling import ITEM, PARTICIPANT, Sampling
from sayso.stats.sdt.curves import density
from sayso.stats.statistic import Effect
from sayso.stats.threads import one_thread

_CELLS = ("0", "1", "2", "3")
_CODES = np.vstack([np.eye(3), -np.ones(3)])  # Sum coding.
_MOST_POINTS = 16
_FAR = 12.0
_ORDERS = np.arange(1, 6)
_MOST_SHARED = 0.85


@dataclass(frozen=True, slots=True)
class Latent:
    """``free`` has no estimate where the answers cannot show the cells' SDs. ``equal`` takes those
    to be equal, and pools people. ``sds`` are the cells', over their geometric mean."""

    free: Effect
    equal: Effect
    sds: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class _Pooled:
    """``noise`` is the part of a cell's whole SD that is one trial's."""

    effect: Effect
    means: Floats
    sds: Floats
    noise: float


@one_thread()
def latent_contrast(
    points: Codes, sampling: Sampling, ids: Mapping[str, Codes], weights: Floats
) -> Latent:
    points = np.unique(points, return_inverse=True)[1]
    if not points.max() or not (equal := _pooled(points, sampling, ids, weights, has_sds=False)):
        return Latent(Effect(None), Effect(None))
    free = _pooled(points, sampling, ids, weights, has_sds=True) if points.max() > 1 else None
    if free is None:
        return Latent(Effect(None), equal.effect)
    effect, sds = _within_people(points, sampling, ids, weights, free) or (free.effect, free.sds)
    return Latent(effect, equal.effect, tuple(sds.tolist()))


def _within_people(
    points: Codes, sampling: Sampling, ids: Mapping[str, Codes], weights: Floats, pooled: _Pooled
) -> tuple[Effect, Floats] | None:
    if PARTICIPANT not in sampling.clusters or ids[PARTICIPANT].min() < 0:
        return None
    if points.max() >= _MOST_POINTS:  # The grid over people is too slow for a slider's every step.
        middles = (np.cumsum(sizes := np.bincount(points)) - sizes / 2) / len(points)
        points = np.unique((middles * _MOST_POINTS).astype(np.intp)[points], return_inverse=True)[1]
    people = np.unique(ids[PARTICIPANT], return_inverse=True)[1]
    items = ids[ITEM] if ITEM in sampling.clusters else np.full(len(points), -1)
    # A sensitive person spreads the cells further, in the pattern that they have.
    gains = pooled.means / max(float(np.ptp(pooled.means)), 0.5)
    if (fit := fit_people(Trials(people, items, sampling.cells, points), gains)) is None:
        return None

    nodes, gradient = fit.nodes, np.zeros(len(fit.vector))
    variances = nodes.sds**2 + ((nodes.root[0] - np.outer(gains, nodes.root[2])) ** 2).sum(axis=1)
    unit = pooled.noise * np.exp(np.log(variances).mean() / 2)
    estimate = weights @ nodes.means / unit
    gradient[fit.grid.means] = weights[1:] / unit
    gradient[fit.grid.log_sds] = -estimate * (nodes.sds**2 / variances)[1:] / 4
    return fit.spread(gradient).test(estimate), nodes.sds / np.exp(np.log(nodes.sds).mean())


def _pooled(
    points: Codes, sampling: Sampling, ids: Mapping[str, Codes], weights: Floats, *, has_sds: bool
) -> _Pooled | None:
    """The score of a plain probit model says how each trial moves the estimate."""
    cells, response = sampling.cells, Factor(points, tuple(map(str, range(points.max() + 1))))
    formula = parse_formula("y ~ cell", "cell" if has_sds else None)
    data = {Variable("cell"): Factor(cells, _CELLS)}
    model = fit_ordinal(
        formula, response, data, {}, coding="sum", is_quick=len(response.levels) > 12
    )
    means, log_sds, thresholds = (
        np.array([each.estimate for each in part.values()])
        for part in (model.coefficients, model.scale, model.thresholds)
    )
    sds = np.exp(_CODES @ log_sds) if has_sds else np.ones(4)
    if not model.converged or sds.max() > 20 * sds.min():
        return None

    z = (thresholds - (_CODES @ means)[:, None]) / sds[:, None]
    shares = np.maximum(np.diff(ndtr(z), axis=1, prepend=0, append=1), 1e-12)
    scores = _scores(z, sds, shares)[..., : None if has_sds else -3]
    sizes = np.bincount(cells, minlength=4)
    information = np.einsum("cki,ckj,ck,c->ij", scores, scores, shares, sizes, optimize=True)
    wanted = np.zeros(len(information))
    wanted[len(thresholds) :][:3] = weights @ _CODES
    influence = (scores @ np.linalg.lstsq(information, wanted)[0])[cells, points]
    influence -= (np.bincount(cells, influence) / sizes)[cells]

    shared = sum(_correlation(z, shares, cells, points, codes) for codes in ids.values())
    noise = np.sqrt(1 - min(shared, _MOST_SHARED))
    effect = sampling.linear_spread(influence / noise, range(4)).test(
        weights @ _CODES @ means / noise
    )
    return _Pooled(effect, _CODES @ means, sds, float(noise))


def _scores(z: Floats, sds: Floats, shares: Floats) -> Floats:
    """For each cell and point, the gradient of log p by the thresholds, the means and log SDs."""
    steps = np.diff(np.eye(z.shape[1]), axis=0, prepend=0, append=0)
    by_z = steps * density(z)[:, None] / shares[..., None]
    by_threshold = by_z / sds[:, None, None]
    by_mean = -by_threshold.sum(axis=2, keepdims=True) * _CODES[:, None]
    by_sd = -(by_z * z[:, None]).sum(axis=2, keepdims=True) * _CODES[:, None]
    return np.concatenate([by_threshold, by_mean, by_sd], axis=2)


def _correlation(z: Floats, shares: Floats, cells: Codes, points: Codes, codes: Codes) -> float:
    """Of the latent values of two trials of one person or item: in one cell, if any has two there.

    The covariance of their expected values is a power series in it (Mehler's formula).
    """
    known = codes >= 0
    cells, points, clusters = cells[known], points[known], codes[known]
    if not len(clusters) or clusters.min() == clusters.max():
        return 0.0
    if np.bincount(4 * clusters + cells).max() > 1:
        clusters = 4 * clusters + cells
    edges = np.pad(z, [(0, 0), (1, 1)], constant_values=(-_FAR, _FAR))
    moments = -np.diff(eval_hermitenorm(_ORDERS[:, None, None] - 1, edges) * density(edges))
    expected = moments[0] / shares

    def over_pairs(values: Floats) -> float:
        return float((sums_by(clusters, values, 0) ** 2).sum() - values @ values)

    terms = [over_pairs(each[cells]) for each in (moments * expected).sum(axis=2)]
    tried = np.linspace(0, 0.95, 96)
    covariances = sum(t * tried**n / factorial(n) for n, t in zip(_ORDERS, terms, strict=True))
    return (
        float(np.interp(over_pairs(expected[cells, points]), covariances, tried))
        if terms[0] > 1e-9
        else 0.0
    )
