"""Signal detection within people who differ: its variances, and whether it is a mixture."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtr

from sayso.stats.arrays import Codes, Floats
from sayso.stats.people.fitting import FEWEST_PEOPLE, MIXED, Fit, Trials, fit_people, maximise
from sayso.stats.people.likelihood import LOWER, ROOT
from sayso.stats.sdt.curves import density
from sayso.stats.sdt.results import Hierarchical, HierarchicalMixture, Person
from sayso.stats.sdt.sentence_kinds import two_kinds
from sayso.stats.statistic import Effect, Statistic, finite, wilson
from sayso.stats.threads import one_thread

_DISTANCE, _LOG_SD = ROOT.stop, ROOT.stop + 1
_FOR_SENTENCES = 0.2  # The part of a test's 5% that goes to mixtures of whole sentences.


@one_thread()
def fit_hierarchical(
    people: Codes, items: Codes, is_signal: Codes, points: Codes, size: int, names: Sequence[str]
) -> Hierarchical | None:
    """``size`` is the scale's, and ``names`` has each person's by their code.

    None with too few people or points, or if the sides overlap too little.
    """
    codes, people = np.unique(people, return_inverse=True)
    used, points = np.unique(points, return_inverse=True)
    if len(np.intersect1d(people[is_signal == 0], people[is_signal == 1])) < FEWEST_PEOPLE:
        return None
    if (fit := fit_people(Trials(people, items, is_signal, points), np.array([0.0, 1]))) is None:
        return None

    (_, distance), (_, sd), unit = fit.nodes.means, fit.nodes.sds, np.eye(len(fit.vector))
    log_slope = fit.spread(unit[_LOG_SD]).test(-np.log(sd))
    low, high = (end and float(np.exp(end)) for end in (log_slope.low, log_slope.high))
    scale = np.sqrt((1 + sd**2) / 2)
    by_d_a = (unit[_DISTANCE] - unit[_LOG_SD] * distance * sd**2 / (1 + sd**2)) / scale
    predicted = np.zeros((2, size))
    predicted[:, used] = (np.exp(fit.grid.log_weights) @ fit.nodes.shares).reshape(2, -1)
    noise_sd, signal_sd = _sentence_sds(fit)
    own = (fit.posterior.weights @ fit.nodes.people).tolist()
    return Hierarchical(
        d_a=fit.spread(by_d_a).interval(distance / scale),
        slope=Effect(float(1 / sd), low, high, log_slope.p),
        shift_sd=_sd(fit, 0),
        stretch_sd=_sd(fit, 1),
        sensitivity_sd=_sd(fit, 2),
        sentence_sds=(noise_sd, signal_sd),
        criteria=tuple(fit.nodes.criteria.tolist()),
        log_likelihood=float(fit.posterior.log_likelihoods.sum()),
        mixture=_mixture(fit, (noise_sd, signal_sd)) if len(used) > 3 else None,
        predicted=(tuple(predicted[0].tolist()), tuple(predicted[1].tolist())),
        people=tuple(
            Person(names[code], shift, float(np.exp(stretch)), float(distance + gain))
            for code, (shift, stretch, gain) in zip(codes, own, strict=True)
        ),
    )


def _sd(fit: Fit, row: int) -> Statistic:
    """Near 0 an SD has no gradient, and so no interval."""
    root = fit.nodes.root
    if (sd := float(np.linalg.norm(root[row]))) < 0.03:
        return Statistic(sd)
    gradient = np.zeros(len(fit.vector))
    gradient[ROOT] = (root * np.eye(3)[row, :, None] / sd)[LOWER]
    found = fit.spread(gradient).interval(sd)
    return Statistic(sd, found.low and max(found.low, 0.0), found.high)


def _sentence_sds(fit: Fit) -> Iterator[float | None]:
    """Of noise and of signal, from how alike different people's answers to one sentence are."""
    trials, nodes = fit.trials, fit.nodes
    moments = -np.diff(density(nodes.z), axis=2, prepend=0, append=0).reshape(nodes.shares.shape)
    residuals = trials.own(fit.posterior.expected(np.clip(moments / nodes.shares, -6, 6)))
    for side, sd in enumerate(nodes.sds):
        own = (trials.cells == side) & (trials.items >= 0)
        items = np.unique(trials.items[own], return_inverse=True)[1]
        sizes, values = np.bincount(items), residuals[own]
        if len(sizes) < 3 or not (pairs := sizes @ (sizes - 1)) or values.var() < 1e-6:
            yield None
            continue
        products = (np.bincount(items, values - values.mean()) ** 2).sum()
        covariance = (products * len(sizes) / (len(sizes) - 1) - values @ values) / pairs
        yield finite(sd * np.sqrt(np.clip(covariance / values.var() ** 2, 0, 1)))


def _mixture(unequal: Fit, sentence_sds: Sequence[float | None]) -> HierarchicalMixture:
    """The mixture of trials that fits better, unless one of whole sentences is clearer."""
    fits, trials = [], unequal.trials
    for parameter in MIXED:
        start = unequal.vector.copy()
        start[[_LOG_SD, parameter]] = 0, 0.1
        fixed = [_LOG_SD, *(other for other in MIXED if other != parameter)]
        fits.append(maximise(trials, unequal.grid, start, fixed))
    rival = unequal.posterior
    gains = [2 * float((f.posterior.log_likelihoods - rival.log_likelihoods).sum()) for f in fits]
    side = int(np.argmax(gains))
    fit, unit = fits[side], np.eye(len(unequal.vector))

    # If unequal variance is true and better by Δ, the gain is about N(−Δ, 4Δ). So whatever Δ is, it
    # exceeds g with a chance of at most Φ(−√g). Shared sentences make it vary more.
    each = fit.posterior.log_predictions() - rival.log_predictions()
    alone = float(trials.own(each).var()) * len(trials.people)
    inflation = 1 + np.nan_to_num(trials.shared_by_items(each)[0]) / max(alone, 1e-9)
    p = 2 * float(ndtr(-np.sqrt(max(gains[side], 0) / inflation))) / (1 - _FOR_SENTENCES)
    found = HierarchicalMixture(
        side=("signal", "noise")[side],
        of="trials",
        share=fit.spread(unit[MIXED[side]]).interval(fit.vector[MIXED[side]], "clipped"),
        distance=fit.spread(unit[_DISTANCE]).interval(fit.vector[_DISTANCE]),
        aic_gain=gains[side],
        p=min(p, 1.0),
    )
    for is_signal, sd in enumerate(sentence_sds):
        kinds = _of_sentences(unequal, is_signal, sd) if sd else None
        if kinds and kinds.p < min(found.p, 0.05):
            found = kinds
    return found


def _of_sentences(fit: Fit, is_signal: int, sentence_sd: float) -> HierarchicalMixture | None:
    trials, usual, sd = fit.trials, fit.nodes.criteria, float(fit.nodes.sds[is_signal])
    own = (trials.cells == is_signal) & (trials.items >= 0)
    shift, stretch, gain = (fit.posterior.weights @ fit.nodes.people).T[:, :, None]
    criteria: Floats = shift + usual.mean() + np.exp(stretch) * (usual - usual.mean())
    criteria = (criteria - is_signal * (fit.vector[_DISTANCE] + gain)) / sd
    edges = np.pad(criteria, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    bounds = edges[trials.people[own], trials.points[own] + np.array([[0], [1]])]
    sentences = np.unique(trials.items[own], return_inverse=True)[1]
    if (found := two_kinds(bounds, sentences, sentence_sd / sd)) is None:
        return None
    share = found.low_share if is_signal else 1 - found.low_share
    return HierarchicalMixture(
        side="signal" if is_signal else "noise",
        of="sentences",
        share=wilson(found.count * share, found.count),
        distance=Statistic(found.distance * sd),
        aic_gain=found.gain - 4,
        p=min(1.0, 2 * found.p / _FOR_SENTENCES),
    )
