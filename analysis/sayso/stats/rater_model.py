"""Score sentences by a model in which each rater has a bias, a range and a noise of their own.

    rating = biasⱼ + rangeⱼ·θᵢ + N(0, noiseⱼ²),  θᵢ ~ N(0, 1)

Biases and ranges come from one normal population, which is estimated too, so a rater with few
ratings counts as a usual one. The fit is variational: each step allows for how little is known of
the others' values, which keeps a sentence's few ratings from vouching for their own raters. At the
end θ's SD is integrated out, since few or similar sentences say little about it.
"""

from dataclasses import dataclass

import numpy as np

from sayso.stats.arrays import Codes, Floats, sums_by

# As how many ratings the crowd's noise counts in a rater's own; and as how many raters a first
# guess counts in the population. Held-out agreement barely changes from a third to twice these.
_NOISE_WEIGHT, _POPULATION_WEIGHT = 15, 4
_GUESS = np.diag([0.1, 0.05])
# With little to tell sentences apart the fit would put the usual range at 0, and lose them.
_LEAST_RANGE = 0.5
_SDS = np.linspace(0.02, 3, 150)
_MAX_STEPS, _TOLERANCE = 300, 1e-4


@dataclass(frozen=True, slots=True)
class SentenceScores:
    values: Floats
    errors: Floats


def score_sentences(sentences: Codes, raters: Codes, ratings: Floats) -> SentenceScores:
    """The rating that the average rater is expected to give each sentence. Codes have no gaps."""
    count, sizes = int(sentences.max()) + 1, np.bincount(raters)
    centre, unit = ratings.mean(), ratings.std()
    if unit == 0:
        return SentenceScores(np.full(count, centre), np.full(count, np.nan))
    y = (ratings - centre) / unit

    def by_rater(values: Floats) -> Floats:
        return sums_by(raters, values, len(sizes))

    theta = sums_by(sentences, y, count) / (np.bincount(sentences) + 1)
    theta, doubt = theta / (theta.std() or 1), np.full(count, 0.1)
    usual, population, noise = np.array([0, 0.7]), _GUESS, np.full(len(sizes), 0.4)
    totals, squares = by_rater(y), by_rater(y * y)
    for _ in range(_MAX_STEPS):
        seen = theta[sentences]
        first, second = by_rater(seen), by_rater(seen * seen + doubt[sentences])
        gram = np.array([[sizes, first], [first, second]]).T
        products = np.column_stack([totals, by_rater(y * seen)])
        prior = np.linalg.inv(population)
        spread = np.linalg.inv(gram / noise[:, None, None] + prior)
        own = np.einsum("rij,rj->ri", spread, products / noise[:, None] + prior @ usual)

        moments = spread + own[:, :, None] * own[:, None]
        left = squares - 2 * (own * products).sum(axis=1) + (gram * moments).sum(axis=(1, 2))
        noise = (left + _NOISE_WEIGHT * max(left.sum() / len(y), 1e-4)) / (sizes + _NOISE_WEIGHT)
        usual = np.maximum(own.mean(axis=0), [-np.inf, _LEAST_RANGE])
        population = (own - usual).T @ (own - usual) + spread.sum(axis=0)
        population = (population + _POPULATION_WEIGHT * _GUESS) / (len(own) + _POPULATION_WEIGHT)

        doubt = 1 / (1 + sums_by(sentences, (moments[:, 1, 1] / noise)[raters], count))
        pulls = (own[raters, 1] * y - moments[raters, 0, 1]) / noise[raters]
        found = doubt * sums_by(sentences, pulls, count)
        # θ has no unit of its own. Setting it here saves the many steps of drifting there.
        stretch = np.sqrt(found.var() + doubt.mean())
        found, doubt = (found - found.mean()) / stretch, doubt / stretch**2
        is_settled, theta = np.abs(found - theta).max() < _TOLERANCE, found
        if is_settled:
            break

    information = sums_by(sentences, (moments[:, 1, 1] / noise)[raters], count)
    # Single ratings cannot tell θ from noise, so its SD stays a guess and there are no errors.
    is_guess = np.median(np.bincount(sentences)) < 2
    estimates = sums_by(sentences, pulls, count) / information
    theta, doubt = _drawn_in(estimates, 1 / information, np.ones(1) if is_guess else _SDS)
    # Each rating also carries the error in its rater's line.
    seen, off = theta[sentences], spread[raters]
    line = off[:, 0, 0] + 2 * seen * off[:, 0, 1] + seen * seen * off[:, 1, 1]
    weights = (own[:, 1] / noise)[raters] * doubt[sentences]
    variance = usual[1] ** 2 * (doubt + sums_by(sentences, weights**2 * line, count))
    if is_guess:
        variance = np.full(count, np.nan)
    return SentenceScores(centre + unit * (usual[0] + usual[1] * theta), unit * np.sqrt(variance))


def _drawn_in(estimates: Floats, variances: Floats, sds: Floats) -> tuple[Floats, Floats]:
    """Posterior means and variances in a normal population, with flat priors on its mean and SD
    (Gelman et al. 2013, section 5.4)."""

    def population(sd: float) -> tuple[float, float, float]:
        weights = 1 / (variances + sd * sd)
        mean, total = np.average(estimates, weights=weights), weights.sum()
        fit = (np.log(weights) - weights * (estimates - mean) ** 2).sum() - np.log(total)
        return mean, 1 / total, fit / 2

    means, doubts, fits = np.array([population(sd) for sd in sds]).T
    shares = np.exp(fits - fits.max())
    shares /= shares.sum()
    first, second = np.zeros((2, len(estimates)))
    for n in np.flatnonzero(shares > 1e-9):
        pull = variances / (variances + sds[n] ** 2)
        own = estimates + pull * (means[n] - estimates)
        first += shares[n] * own
        second += shares[n] * (own * own + variances * (1 - pull) + pull * pull * doubts[n])
    return first, second - first * first
