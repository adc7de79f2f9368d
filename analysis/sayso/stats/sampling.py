"""Standard errors that respect participants and items.

With P participants and I items, and variances from resampling participants, items and trials:

    V = max(V_p·P/(P−1) + V_i·I/(I−1) − V_t, V_p, V_i),  on t with min(P, I) − 1 degrees of freedom

V_p and V_i each hold the trial noise, so one V_t comes off. Where clusters are nested in
conditions, as items often are, they are resampled within each, and every such stratum costs a
degree of freedom.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array

from sayso.errors import InputError
from sayso.stats.arrays import Codes, Floats
from sayso.stats.statistic import Spread

TWO_WAY, PARTICIPANT, ITEM, TRIAL = "two-way", "participant", "item", "trial"
_BLOCK = 2_000_000  # Weights held at once.


class Clusters:
    """Participants or items, and the cells of the design in which each has trials."""

    def __init__(self, codes: Codes, cells: Codes, cell_count: int) -> None:
        # A trial whose cluster is not known (-1) stands alone.
        codes = np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)
        self.codes = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
        self.count = int(self.codes.max()) + 1
        self._present = np.zeros((cell_count, self.count), dtype=bool)
        self._present[cells, self.codes] = True

        # Cells that share a cluster, directly or through others, are one stratum.
        self._cell_strata = np.arange(cell_count)
        while True:
            self._strata = np.full(self.count, cell_count)
            np.minimum.at(self._strata, self.codes, self._cell_strata[cells])
            if (self._strata[self.codes] == self._cell_strata[cells]).all():
                break
            np.minimum.at(self._cell_strata, cells, self._strata[self.codes])

    def sizes(self, cells: Sequence[int] | None = None) -> Codes:
        """How many clusters these cells have in each of their strata."""
        among = self._present if cells is None else self._present[list(cells)]
        sizes = np.bincount(self._strata[among.any(axis=0)])
        return sizes[sizes > 0]

    def resample(self, bins: Codes, size: int, replicates: int, rng: np.random.Generator) -> Floats:
        """Counts of ``bins`` in each bootstrap sample: weights times per-cluster counts."""
        order = np.argsort(self._strata, kind="stable")
        sizes = np.bincount(self._strata)
        first, width = (np.cumsum(sizes) - sizes)[self._strata[order]], sizes[self._strata[order]]
        sorted_codes = np.argsort(order)[self.codes]
        if size * self.count <= _BLOCK:
            own = np.bincount(bins * self.count + sorted_codes, minlength=size * self.count)
            counts = own.reshape(size, self.count).astype(float)
        else:
            counts = coo_array(
                (np.ones(len(bins)), (bins, sorted_codes)), (size, self.count)
            ).tocsr()

        blocks = []
        at_once = max(1, _BLOCK // self.count)
        for done in range(0, replicates, at_once):
            rows = min(at_once, replicates - done)
            drawn = (rng.random((rows, self.count)) * width).astype(np.intp)
            drawn += first
            drawn += np.arange(rows)[:, None] * self.count
            weights = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
            blocks.append(counts @ weights.T.astype(float))
        return np.concatenate(blocks, axis=1)


class Sampling:
    """How trials, each in one of ``cell_count`` cells, hang together.

    ``method`` is the one that the data allows: two-way falls back to what there is.
    """

    def __init__(
        self, cells: Codes, cell_count: int, ids: Mapping[str, Codes], method: str = TWO_WAY
    ) -> None:
        self.cells, self.cell_count = cells, cell_count
        self.clusters: dict[str, Clusters] = {}
        for name in (PARTICIPANT, ITEM):
            if method in (TWO_WAY, name) and (ids[name] >= 0).any():
                clusters = Clusters(ids[name], cells, cell_count)
                if clusters.sizes().max() > 1:
                    self.clusters[name] = clusters
        if method in (PARTICIPANT, ITEM) and not self.clusters:
            raise InputError(
                f"Intervals by {method} need two or more {method}s in a condition. "
                f"Name their column with --{method}, or choose another --method."
            )
        self.method = TWO_WAY if len(self.clusters) == 2 else next(iter(self.clusters), TRIAL)
        self.fell_back = self.method != method

    def resample(
        self, points: Codes, size: int, replicates: int, rng: np.random.Generator
    ) -> dict[str, Floats]:
        """Bootstrap tables of the shape (cells, points, replicates), under each scheme needed."""
        bins, shape = self.cells * size + points, (self.cell_count, size)
        tables = {
            name: clusters.resample(bins, self.cell_count * size, replicates, rng).reshape(
                *shape, -1
            )
            for name, clusters in self.clusters.items()
        }
        if self.method in (TWO_WAY, TRIAL):
            counts = np.bincount(bins, minlength=self.cell_count * size).reshape(shape)
            drawn = [rng.multinomial(c.sum(), c / max(c.sum(), 1), replicates).T for c in counts]
            tables[TRIAL] = np.array(drawn, dtype=float)
        return tables

    def linear_spread(self, influence: Floats, cells: Sequence[int]) -> Spread:
        """Where each trial moves a statistic by ``influence``, the bootstrap has a closed form."""
        sums = {name: np.bincount(c.codes, influence) for name, c in self.clusters.items()}
        variances = {name: np.array([s @ s]) for name, s in (sums | {TRIAL: influence}).items()}
        return self.spreads(variances, cells)[0]

    def spreads(self, variances: Mapping[str, Floats], cells: Sequence[int]) -> list[Spread]:
        """Combine each scheme's variances of some statistics that rest on these cells."""
        sizes = {name: clusters.sizes(cells) for name, clusters in self.clusters.items()}
        usable = {name: strata_correction(n) for name, n in sizes.items() if n.max() > 1}
        corrected = [variances[name] * factor for name, (factor, _) in usable.items()]
        if len(usable) == 2:
            both = corrected[0] + corrected[1] - variances[TRIAL]
            variance = np.maximum(both, np.maximum(variances[PARTICIPANT], variances[ITEM]))
        elif usable:
            variance = corrected[0]
        else:
            variance = variances.get(TRIAL, np.nan * next(iter(variances.values())))
        df = min((df for _, df in usable.values()), default=np.inf)
        if not df:
            return [Spread(np.nan)] * len(variance)
        return [Spread(se, df) for se in np.sqrt(variance).tolist()]

    def lone_notes(self, cells: Sequence[int]) -> list[str]:
        return [
            f"A condition has one {name} only. Its own intervals cannot allow for {name}s, and it "
            "is not tested against a condition that has several."
            for name, clusters in self.clusters.items()
            if clusters.sizes(cells).min() == 1
        ]

    def describe(self) -> str:
        if self.method == TWO_WAY:
            return "95% intervals and tests allow for participants and items (corrected two-way)."
        if self.method == TRIAL:
            why = ", since the data tells neither participants nor items apart" * self.fell_back
            return f"95% intervals and tests take trials as independent{why}."
        other = ITEM if self.method == PARTICIPANT else PARTICIPANT
        why = f", since the data does not tell {other}s apart" * self.fell_back
        return f"95% intervals and tests allow for {self.method}s only{why}."


def strata_correction(sizes: Codes) -> tuple[float, float]:
    """The factor n/(n−1) and the degrees of freedom n − 1, for several strata of n clusters.

    A small stratum brings most of the variance, and so sets both (Satterthwaite 1946).
    """
    if sizes.min() == 1:
        return np.nan, 0
    shares = 1 / sizes
    factor = shares.sum() / (shares * (1 - shares)).sum()
    return float(factor), float(shares.sum() ** 2 / (shares**2 / (sizes - 1)).sum())


def variance_of(replicates: Floats) -> Floats:
    """Along the last axis, over the replicates that have a value; NaN if most have none."""
    valid = np.isfinite(replicates)
    count = valid.sum(axis=-1)
    values = np.where(valid, replicates, 0.0)
    with np.errstate(invalid="ignore", divide="ignore"):
        deviations = (values - (values.sum(axis=-1) / count)[..., None]) * valid
        variance = (deviations * deviations).sum(axis=-1) / (count - 1)
    return np.where(2 * count > replicates.shape[-1], variance, np.nan)
