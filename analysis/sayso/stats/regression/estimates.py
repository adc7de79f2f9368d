"""A model's fixed effects with their uncertainty, from which any family's tests are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import chdtrc, fdtrc

from sayso.stats.arrays import Flags, Floats
from sayso.stats.regression.formula import Variable
from sayso.stats.regression.matrices import Coded, Data, Factor, Matrix
from sayso.stats.regression.model import Coefficient, TermTest
from sayso.stats.statistic import Spread
from sayso.wording import difference

_ZERO = 1e-7


def coefficient_of(estimate: float, se: float, df: float = np.inf) -> Coefficient:
    if not 0 < se < np.inf:
        return Coefficient(float(estimate), None, None, None, None)
    # In units of the error, since a slope per millisecond can have a tiny one.
    test = Spread(1.0, df).test(estimate / se)
    assert test.low is not None
    assert test.high is not None
    low, high, known_df = float(test.low * se), float(test.high * se), None
    if np.isfinite(df):
        known_df = float(df)
    return Coefficient(float(estimate), float(se), low, high, test.p, test.statistic, known_df)


@dataclass(frozen=True)
class Estimates:
    """``values`` has a coefficient for each of the matrix's columns.

    ``changes`` has what one standard error does to ``covariance``, for each independent way in
    which the variances may be off. Satterthwaite's degrees of freedom come from them; without
    them, tests are by z and χ². ``unbounded`` marks coefficients that have no finite estimate.
    """

    matrix: Matrix
    data: Data
    values: Floats
    covariance: Floats
    changes: Floats | None = None
    unbounded: Flags | None = None

    def coefficients(self) -> dict[str, Coefficient]:
        rows = zip(self.matrix.names, np.eye(len(self.values)), strict=True)
        return {name: self._combined(row) for name, row in rows}

    def for_small_samples(self, by_reml: "Estimates", by_ml: "Estimates") -> "Estimates":
        """With what a linear model of the same trials shows of how few the items or people are.

        Maximum likelihood underestimates their variances, and so the errors grow as those of the
        linear model do from it to REML. The degrees of freedom are that model's too.
        """
        own, reml, ml = (np.linalg.cholesky(each.covariance) for each in (self, by_reml, by_ml))
        grown = reml @ np.linalg.solve(ml, own)
        carry = grown @ np.linalg.inv(reml)
        return replace(self, covariance=grown @ grown.T, changes=carry @ by_reml.changes @ carry.T)

    @cached_property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(each.variable for term in self.matrix.terms for each in term))

    @cached_property
    def averages(self) -> dict[Variable, Floats]:
        """Equal weights for a factor's levels, and a number's mean."""
        found = {}
        for variable in self.variables:
            if isinstance(own := self.data[variable], Factor):
                found[variable] = np.full(len(own.levels), 1 / len(own.levels))
            else:
                found[variable] = np.array(own.mean())
        return found

    def rows(self, settings: Sequence[Mapping[Variable, Floats]]) -> Floats:
        """The columns' values at each setting. What a setting leaves open is averaged over."""
        stacked = {
            variable: np.array([setting.get(variable, usual) for setting in settings])
            for variable, usual in self.averages.items()
        }
        return self.matrix.rows_for(stacked, len(settings))

    def estimate(self, row: Floats) -> Coefficient | None:
        """None if it depends on an empty cell."""
        if np.abs(self._unknown(row[None])).max() > _ZERO * np.abs(row).max():
            return None
        return self._combined(row[self.matrix.kept])

    def _unknown(self, rows: Floats) -> Floats:
        return rows - rows[:, self.matrix.kept] @ self.matrix.aliases

    def _has_no_error(self, rows: Floats) -> bool:
        return self.unbounded is not None and bool(
            (np.abs(rows) > _ZERO)[..., self.unbounded].any()
        )

    def _combined(self, row: Floats) -> Coefficient:
        estimate, variance = float(row @ self.values), float(row @ self.covariance @ row)
        if variance <= 0 or self._has_no_error(row):
            return coefficient_of(estimate, np.nan)
        return coefficient_of(estimate, np.sqrt(variance), self._df(row, variance))

    def _df(self, row: Floats, variance: float) -> float:
        if self.changes is None:
            return np.inf
        return float(2 / ((self.changes @ row @ row / variance) ** 2).sum())

    def joint_test(self, term: str, rows: Floats, meaning: str = "") -> TermTest | None:
        """That all of these combinations are zero; beside an empty cell, those that are known."""
        mixtures, sizes, _ = np.linalg.svd(self._unknown(rows))
        if unknown := int((sizes > _ZERO * np.abs(rows).max()).sum()):
            rows, meaning = mixtures[:, unknown:].T @ rows, ""
        rows = rows[:, self.matrix.kept]
        if not len(rows) or self._has_no_error(rows):
            return None
        variances, axes = np.linalg.eigh(rows @ self.covariance @ rows.T)
        if not (is_varied := variances > 1e-10 * max(variances.max(), 0)).any():
            return None
        size = self._combined(rows[0]) if len(rows) == 1 and meaning else None
        rows, variances = axes[:, is_varied].T @ rows, variances[is_varied]
        count, wald = len(rows), float(((rows @ self.values) ** 2 / variances).sum())
        meaning = meaning if size else ""
        if self.changes is None:
            return TermTest(term, wald, count, None, float(chdtrc(count, wald)), size, meaning)
        df = _pooled_df(np.array(list(map(self._df, rows, variances))))
        p = float(fdtrc(count, df, wald / count))
        return TermTest(term, wald / count, count, df, p, size, meaning)

    def term_tests(self) -> tuple[TermTest, ...]:
        """Type III: each term over equal weights of the other factors, with other numbers at 0."""
        found = (self._term_test(term) for term in self.matrix.terms if term)
        return tuple(test for test in found if test)

    def _term_test(self, term: tuple[Coded, ...]) -> TermTest | None:
        choices = []
        for coded in term:
            if coded.codes is None:
                choices.append([np.array(1.0)])
                continue
            marks = np.eye(coded.codes.shape[1])
            choices.append(list(marks[1:] - marks[0] if coded.has_contrasts else marks))
        variables = [coded.variable for coded in term]
        zeros = {v: np.array(0.0) for v, usual in self.averages.items() if not usual.ndim}
        rows = self.rows(
            [zeros | dict(zip(variables, own, strict=True)) for own in product(*choices)]
        )
        # A term that lacks one of the variables is the same on both sides of a difference.
        differing = {c.variable for c in term if c.has_contrasts or c.codes is None}
        counts = [np.prod([len(c.names) for c in other], dtype=int) for other in self.matrix.terms]
        has_all = [differing <= {c.variable for c in other} for other in self.matrix.terms]
        name = " × ".join(v.name if isinstance(self.data[v], Factor) else str(v) for v in variables)
        rows = rows * np.repeat(has_all, counts)
        if len(rows) > 1 and len(self.matrix.terms) == 2 and not self.matrix.terms[0]:
            rows = self._sequential()
        if not (test := self.joint_test(name, rows, self._meaning(term))):
            return None
        at_zero = {
            str(c.variable): None
            for other in self.matrix.terms
            if {*variables} < {c.variable for c in other}
            for c in other
            if c.codes is None and c.variable not in variables
        }
        within = (c.variable.name for c in term if c.codes is not None and not c.has_contrasts)
        return replace(test, nested_in=tuple(within), at_zero=tuple(at_zero))

    def _sequential(self) -> Floats:
        """F is the same for any rows that span a term, but its error df is not. These are the rows
        that lmerTest takes for a model's only term."""
        root = np.linalg.cholesky(self.matrix.values @ self.matrix.values.T)
        return (root / root.diagonal()).T[1:] @ self.matrix.aliases

    def _meaning(self, term: tuple[Coded, ...]) -> str:
        parts = []
        for coded in term:
            if isinstance(own := self.data[coded.variable], Factor):
                parts.append(difference(own.levels[1], own.levels[0]))
            else:
                parts.append(f"per unit of {coded.variable}")
        return parts[0] if len(parts) == 1 else " × ".join(f"({part})" for part in parts)


def _pooled_df(dfs: Floats) -> float:
    """For F from several t, so that its mean is right (Fai and Cornelius 1996)."""
    if np.ptp(dfs) < 1e-8:
        return float(dfs[0])
    if dfs.min() <= 2:
        return 2.0
    mean = (dfs / (dfs - 2)).sum()
    return float(2 * mean / (mean - len(dfs)))
