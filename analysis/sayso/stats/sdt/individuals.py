"""Each participant's own measures. With too few trials to resample, intervals are Wald's."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from sayso.stats.arrays import Floats
from sayso.stats.sdt import curves, delong, roc
from sayso.stats.sdt.detection import chi_square
from sayso.stats.sdt.fitting import g_squared
from sayso.stats.sdt.measures import Measures
from sayso.stats.sdt.results import Individual
from sayso.stats.statistic import Spread, Statistic


def describe_individuals(
    counts: Floats, first_yes: int, labels: Sequence[tuple[dict[str, str], str]]
) -> list[Individual]:
    """``labels`` has a group and a participant for each table; each has signal and noise."""
    measures = Measures(counts, first_yes, limit=1)
    padded = roc.sensitivity(counts, first_yes)[2]
    shown = counts.sum(axis=1)
    rates = (counts[:, first_yes:].sum(axis=1) + padded / 2) / (shown + padded)
    # Gourevitch and Galanter (1967).
    d_variance = (rates * (1 - rates) / (shown + padded) / curves.density(ndtri(rates)) ** 2).sum(0)

    fit, slope = measures.fit(curves.UNEQUAL), measures["slope"]
    d_a_by = np.array([np.sqrt(2 / (1 + slope**2)), -measures["d_a"] * slope**2 / (1 + slope**2)])
    variances = {
        "d_prime": (d_variance, "plain"),
        "criterion": (d_variance / 4, "plain"),
        "auc": (delong.variance(counts), "share"),
        "slope": (fit.covariance[1, 1] * slope**2, "ratio"),
        "d_a": (np.einsum("it,ijt,jt->t", d_a_by, fit.covariance, d_a_by), "plain"),
    }
    g2, df = g_squared(counts, fit)

    def statistics(table: int) -> dict[str, Statistic]:
        return {
            name: Spread(np.sqrt(abs(variance[table]))).interval(measures[name][table], kind)
            for name, (variance, kind) in variances.items()
        }

    return [
        Individual(
            group=group,
            participant=participant,
            n_signal=int(shown[1, table]),
            n_noise=int(shown[0, table]),
            g2=chi_square(g2[table], df),
            padded=bool(padded[table]),
            **statistics(table),
        )
        for table, (group, participant) in enumerate(labels)
    ]
