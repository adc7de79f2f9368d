"""Compare models of the same trials: by AIC and BIC, and nested ones by their likelihood ratio."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from sayso.stats.arrays import Floats
from sayso.stats.regression.formula import Formula
from sayso.stats.regression.model import Model, Rival

Fit = tuple[Formula, Model]


def compare_models(own: Fit, others: Sequence[Fit]) -> tuple[Rival, ...]:
    """All must be fits by maximum likelihood. The first row is that of ``own``."""
    rows = [_row(own[1])]
    for other in others:
        row = _row(other[1])
        small, large = sorted([own, other], key=lambda fit: fit[1].parameters)
        df = large[1].parameters - small[1].parameters
        if df and _is_nested(small, large) and own[1].converged and other[1].converged:
            gain = max(0.0, 2 * (large[1].log_likelihood - small[1].log_likelihood))
            row = replace(row, chi_squared=gain, df=df, p=float(chdtrc(df, gain)))
        rows.append(row)
    return tuple(rows)


def _row(model: Model) -> Rival:
    return Rival(
        model.formula, model.parameters, model.log_likelihood, model.aic, model.bic, model.converged
    )


def _is_nested(small: Fit, large: Fit) -> bool:
    return _spans(large[1].estimates.matrix.values, small[1].estimates.matrix.values) and (
        _covariances(small[0]) <= _covariances(large[0])
    )


def _spans(columns: Floats, others: Floats) -> bool:
    left = others - np.linalg.lstsq(columns.T, others.T)[0].T @ columns
    return bool(((left**2).sum(axis=1) <= 1e-12 * (others**2).sum(axis=1)).all())


def _covariances(formula: Formula) -> set[tuple[object, ...]]:
    """Each variance, and each pair of random effects that may be correlated."""
    found: set[tuple[object, ...]] = set()
    for term in formula.random:
        group = frozenset(term.group)
        effects = [frozenset(slope) for slope in term.effects.terms]
        effects += [frozenset()] if term.effects.intercept else []
        found |= {(group, effect) for effect in effects}
        if term.correlated:
            found |= {(group, a, b) for a in effects for b in effects if a or b}
    return found
