"""Resample every group's counts together, so that their differences keep what they share."""

import numpy as np

from sayso.stats.arrays import Codes, Floats
from sayso.stats.sampling import Sampling, variance_of
from sayso.stats.sdt.measures import Measures
from sayso.stats.statistic import Effect, Spread, Statistic
from sayso.stats.threads import one_thread


class Bootstrap:
    """A trial's cell in ``sampling`` is twice its group's number, plus one if it is signal."""

    def __init__(
        self,
        sampling: Sampling,
        points: Codes,
        *,
        size: int,
        first_yes: int,
        limit: float = 0.2,
        replicates: int,
        rng: np.random.Generator,
    ) -> None:
        self.sampling = sampling
        counts = np.bincount(sampling.cells * size + points, minlength=sampling.cell_count * size)
        tables = counts.reshape(-1, 2, size, 1).astype(float)
        self.observed = [Measures(table, first_yes, limit) for table in tables]
        with one_thread():
            drawn = sampling.resample(points, size, replicates, rng)
        # One array for all schemes: a fit's cost is mostly per call, and not per table.
        self._schemes = list(drawn)
        stacked = np.concatenate(list(drawn.values()), axis=-1).reshape(len(tables), 2, size, -1)
        self.samples = [m.resampled(own) for m, own in zip(self.observed, stacked, strict=True)]

    def statistics(self, group: int, measure: str, kind: str = "plain") -> list[Statistic]:
        """An interval for each row of a measure that has several."""
        estimates = self.observed[group][measure].ravel()
        if not np.isfinite(estimates).any():
            return [Statistic(None)] * len(estimates)
        spreads = self._spreads(self.samples[group][measure], [group])
        return [s.interval(value, kind) for s, value in zip(spreads, estimates, strict=True)]

    def statistic(self, group: int, measure: str, kind: str = "plain") -> Statistic:
        return self.statistics(group, measure, kind)[0]

    def effect(self, group: int, measure: str, minus: int | None = None) -> Effect:
        """Test a measure against zero, or against the same measure of the group ``minus``."""
        signs = {group: 1} if minus is None else {group: 1, minus: -1}
        estimate = sum(sign * self.observed[g][measure][0] for g, sign in signs.items())
        if not np.isfinite(estimate):
            return Effect(None)
        samples = np.sum([sign * self.samples[g][measure] for g, sign in signs.items()], axis=0)
        return self._spreads(samples, list(signs))[0].test(estimate)

    def _spreads(self, samples: Floats, groups: list[int]) -> list[Spread]:
        by_scheme = samples.reshape(-1, len(self._schemes), samples.shape[-1] // len(self._schemes))
        variances = dict(zip(self._schemes, variance_of(by_scheme).T, strict=True))
        return self.sampling.spreads(variances, [2 * g + side for g in groups for side in (0, 1)])
