"""Do one side's sentences fall into two kinds, or do they spread around one mean?"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, ndtr

from sayso.stats.arrays import Codes, Floats

_FEWEST_SENTENCES, _FEWEST_RATINGS = 12, 4
_LEAST_SD = 0.45  # Sentences that differ less cannot be of two kinds that matter.
_PLACES = np.linspace(-3.6, 3.6, 49)
_STEPS = 80
# Two normals that are closer, in their own SDs, make a lopsided hump and no second peak.
_LEAST_APART = 3.0


@dataclass(frozen=True, slots=True)
class TwoKinds:
    """``gain`` is twice the log of the likelihood ratio against one kind."""

    count: int
    low_share: float
    distance: float
    gain: float
    p: float


def two_kinds(bounds: Floats, sentences: Codes, sentence_sd: float) -> TwoKinds | None:
    """``bounds`` is (2, trials): what each answer says of a latent value with mean 0 and SD 1.

    ``sentence_sd`` is the part of that SD that lies between sentences.
    """
    sizes = np.bincount(sentences)
    if len(sizes) < _FEWEST_SENTENCES or sizes.mean() < _FEWEST_RATINGS or sentence_sd < _LEAST_SD:
        return None
    noise = np.sqrt(max(1 - sentence_sd**2, 0.15))
    distinct, which = np.unique(bounds, axis=1, return_inverse=True)
    low, high = ndtr((distinct[:, :, None] - _PLACES) / noise)
    counts = csr_array((np.ones(len(sentences)), (sentences, which.ravel())))
    logs = counts @ np.log(high - low + 1e-4)
    likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))

    single = _fit(likelihoods, np.zeros(1), np.ones(1), sentence_sd)[0]
    starts = [([-1.5, 0.5], [0.25, 0.75]), ([-0.5, 1.5], [0.75, 0.25])]
    fits = (_fit(likelihoods, sentence_sd * np.array(m), np.array(w), 0.3) for m, w in starts)
    double, means, shares, sd = max(fits, key=lambda fit: fit[0])
    if (distance := float(means[1] - means[0])) < _LEAST_APART * sd or shares.min() * len(
        sizes
    ) < 3:
        return None
    gain = max(2 * (double - single), 0.0)
    # Two more parameters, but a mixture's ratio runs higher than χ² with two degrees of freedom.
    return TwoKinds(len(sizes), float(shares[0]), distance, gain, float(chdtrc(3, gain)))


def _fit(
    likelihoods: Floats, means: Floats, shares: Floats, sd: float
) -> tuple[float, Floats, Floats, float]:
    """Normals of one SD over the sentences' places, by EM."""
    for _ in range(_STEPS):
        priors = np.exp(-(((_PLACES - means[:, None]) / sd) ** 2) / 2) + 1e-100
        priors *= (shares / priors.sum(axis=1))[:, None]
        totals = likelihoods @ priors.sum(axis=0)
        found = priors * (1 / totals @ likelihoods)
        shares = found.sum(axis=1) / len(totals)
        means = found @ _PLACES / found.sum(axis=1)
        sd = max(float(np.sqrt((found * (_PLACES - means[:, None]) ** 2).sum() / len(totals))), 0.1)
    return float(np.log(totals).sum()), means, shares, sd
