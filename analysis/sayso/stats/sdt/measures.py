"""Each measure of one signal against its noise, for its table and for resampled copies alike."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from sayso.stats.arrays import Floats
from sayso.stats.sdt import curves, roc
from sayso.stats.sdt.fitting import Fit, fit_curve

# z(F) at the points of a fitted ROC's band.
BAND = np.linspace(-3.5, 3.5, 29)


class Measures:
    """``measures["auc"]`` has a value per table, and is computed only when asked for.

    Resampled tables name their ``source``, and start each fit from that table's.
    """

    def __init__(
        self, counts: Floats, first_yes: int, limit: float, source: "Measures | None" = None
    ) -> None:
        self.counts, self.first_yes, self.limit, self.source = counts, first_yes, limit, source
        self.padded_share = 0.0
        self._values: dict[str, Floats] = {}
        self._fits: dict[tuple[curves.Curve, bool], Fit] = {}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._values:
            with np.errstate(invalid="ignore", divide="ignore"):
                self._values[name] = _FORMULAS[name](self)
        return self._values[name]

    def resampled(self, counts: Floats) -> "Measures":
        return Measures(counts, self.first_yes, self.limit, self)

    def fit(self, curve: curves.Curve, mirrored: bool = False) -> Fit:
        """``mirrored`` swaps signal with noise and turns the scale round."""
        if (curve, mirrored) not in self._fits:
            counts = self.counts[::-1, ::-1] if mirrored else self.counts
            near = self.source.fit(curve, mirrored) if self.source else None
            fit = fit_curve(counts, curve, near=near)
            if near is not None and curve is not curves.MIXTURE:
                self._refit_padded(fit, counts, curve, near)
            self._fits[curve, mirrored] = fit
        return self._fits[curve, mirrored]

    def _refit_padded(self, fit: Fit, counts: Floats, curve: curves.Curve, near: Fit) -> None:
        """Dropping the samples that have no maximum would drop the extreme ones."""
        failed = ~fit.converged & counts.sum(axis=1).all(axis=0)
        if failed.any() and self.source and near.converged[0]:
            used = self.source.counts.sum(axis=0) > 0
            again = fit_curve(counts[..., failed] + used / used.sum(), curve, near=near)
            fit.params[:, failed], fit.thresholds[:, failed] = again.params, again.thresholds
            fit.converged[failed] = again.converged
            if curve is curves.UNEQUAL:
                self.padded_share = float(failed.mean())

    def parameter(self, curve: curves.Curve, index: int) -> Floats:
        fit = self.fit(curve)
        return np.where(fit.converged, fit.params[index], np.nan)

    @cached_property
    def noise_is_mixed(self) -> bool:
        """Which side fits better as the mixture. Resampled tables keep their source's choice."""
        if self.source:
            return self.source.noise_is_mixed
        signal, noise = (self.mixture_likelihood(side)[0] for side in (False, True))
        return bool(noise > signal + 1e-6)

    def mixture_likelihood(self, mirrored: bool) -> Floats:
        """A share above one is no mixture; the best that a true one can do is equal variance."""
        fit = self.fit(curves.MIXTURE, mirrored)
        is_mixture = (fit.params[1] > 0) & (fit.params[1] < 1)
        return np.where(is_mixture, fit.log_likelihood, self.fit(curves.EQUAL).log_likelihood)


def _rate(m: Measures, side: int) -> Floats:
    return m.counts[side, m.first_yes :].sum(axis=0) / m.counts[side].sum(axis=0)


def _criteria(m: Measures) -> Floats:
    fit = m.fit(curves.UNEQUAL)
    return np.where(fit.converged, fit.thresholds, np.nan)


def _mixture(m: Measures, index: int) -> Floats:
    fit = m.fit(curves.MIXTURE, m.noise_is_mixed)
    if index:
        return np.clip(fit.params[1], 0, 1)
    # A mixture whose upper part is always accepted has a share, but no finite distance.
    distance = np.where(fit.converged, fit.params[0], np.nan)
    return np.where(fit.params[1] < 1, distance, m["equal_d"])


_FORMULAS: dict[str, Callable[[Measures], Floats]] = {
    "hit_rate": lambda m: _rate(m, 1),
    "false_alarm_rate": lambda m: _rate(m, 0),
    "d_prime": lambda m: roc.sensitivity(m.counts, m.first_yes)[0],
    "criterion": lambda m: roc.sensitivity(m.counts, m.first_yes)[1],
    "auc": lambda m: roc.auc(m.counts),
    "partial_auc": lambda m: roc.partial_auc(m.counts, m.limit)[0],
    "partial_auc_mcclish": lambda m: roc.partial_auc(m.counts, m.limit)[1],
    "zroc_line": lambda m: np.array(roc.zroc_line(m.counts)),
    "zroc_intercept": lambda m: m["zroc_line"][0],
    "zroc_slope": lambda m: m["zroc_line"][1],
    "zroc_d_a": lambda m: roc.d_a(*m["zroc_line"]),
    "zroc_equal_d": lambda m: roc.zroc_distance(m.counts),
    "equal_d": lambda m: m.parameter(curves.EQUAL, 0),
    "intercept": lambda m: m.parameter(curves.UNEQUAL, 0),
    "slope": lambda m: np.exp(m.parameter(curves.UNEQUAL, 1)),
    "d_a": lambda m: roc.d_a(m["intercept"], m["slope"]),
    "a_z": lambda m: roc.a_z(m["d_a"]),
    "criteria": _criteria,
    "band": lambda m: m["intercept"] + m["slope"] * BAND[:, None],
    "curvature": lambda m: m.parameter(curves.BENT, 2),
    "mixture_distance": lambda m: _mixture(m, 0),
    "mixture_gain": lambda m: (
        2 * (m.mixture_likelihood(m.noise_is_mixed) - m.fit(curves.UNEQUAL).log_likelihood)
    ),
    "mixture_share": lambda m: _mixture(m, 1),
}
