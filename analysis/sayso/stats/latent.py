"""A 2×2 interaction on the latent scale of a probit model, where thresholds need not be even."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from sayso.errors import InputError
from sayso.stats.arrays import Codes, Floats
from sayso.stats.regression.formula import Variable, parse_formula
from sayso.stats.regression.matrices import Factor
from sayso.stats.regression.model import OrdinalModel
from sayso.stats.regression.ordinal import fit_ordinal
from sayso.stats.sampling import Sampling
from sayso.stats.sdt.curves import density
from sayso.stats.statistic import Effect

_CELLS = ("0", "1", "2", "3")


def latent_contrast(
    points: Codes, sampling: Sampling, ids: Mapping[str, Codes], weights: Floats
) -> Effect:
    """The estimate is that of a mixed model with random intercepts; its error is two-way.

    That model's own error ignores how the effects vary over participants and items. Averaged over
    them, it is a plain probit model shrunk by √(1 + Σσ²), whose score says how each trial moves the
    estimate. The raw contrast is judged in the same way, so the two differ only by their scale.
    """
    levels, points = np.unique(points, return_inverse=True)
    if len(levels) < 2:
        return Effect(None)
    response = Factor(points, tuple(map(str, levels)))
    try:
        model = _fit(response, sampling.cells, ids)
    except InputError:  # Too many participants by items for a mixed model.
        model = _fit(response, sampling.cells, {})
    if not model.converged:
        return Effect(None)

    means = np.array([0, *(c.estimate for c in model.coefficients.values())])
    thresholds = np.array([c.estimate for c in model.thresholds.values()])
    stretch = np.sqrt(1 + sum(sd**2 for group in model.random for sd in group.sd.values()))
    scores, shares = _scores(thresholds / stretch, means / stretch)
    sizes = np.bincount(sampling.cells, minlength=4)
    information = np.einsum("cki,ckj,ck,c->ij", scores, scores, shares, sizes)
    wanted = np.concatenate([np.zeros_like(thresholds), weights[1:]])
    influence = stretch * (scores @ np.linalg.solve(information, wanted))[sampling.cells, points]
    influence -= (np.bincount(sampling.cells, influence) / sizes)[sampling.cells]
    return sampling.linear_spread(influence, range(4)).test(weights @ means)


def _fit(response: Factor, cells: Codes, ids: Mapping[str, Codes]) -> OrdinalModel:
    groups = {
        Variable(name): Factor(codes, ())
        for name, codes in ids.items()
        if codes.min() >= 0 and 2 < codes.max() + 1 < len(codes)
    }
    formula = parse_formula(" + ".join(["y ~ cell", *(f"(1 | {name})" for name in groups)]))
    return fit_ordinal(formula, response, {Variable("cell"): Factor(cells, _CELLS)}, groups)


def _scores(thresholds: Floats, means: Floats) -> tuple[Floats, Floats]:
    """For each cell and point, the gradient of log p by the thresholds and means[1:]; and p."""
    z = thresholds - means[:, None]
    shares = np.maximum(np.diff(ndtr(z), axis=1, prepend=0, append=1), 1e-12)
    steps = np.eye(len(thresholds) + 1, len(thresholds)) - np.eye(
        len(thresholds) + 1, len(thresholds), -1
    )
    by_threshold = steps * density(z)[:, None] / shares[..., None]
    by_mean = -by_threshold.sum(axis=2, keepdims=True) * np.eye(4)[:, None, 1:]
    return np.concatenate([by_threshold, by_mean], axis=2), shares
