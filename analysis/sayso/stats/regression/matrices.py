"""Turn a formula's terms into design matrices, with R's coding and names."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from sayso.errors import InputError
from sayso.stats.arrays import Codes, Floats
from sayso.stats.regression.formula import Term, Terms, Variable

INTERCEPT = "(Intercept)"
CODINGS = ("treatment", "sum")
MAX_COLUMNS = 200


@dataclass(frozen=True, slots=True)
class Factor:
    """The first of ``levels`` is the baseline of treatment coding; sum coding omits the last."""

    codes: Codes
    levels: tuple[str, ...]


Data = Mapping[Variable, Factor | Floats]


@dataclass(frozen=True, slots=True)
class Coded:
    """One variable within a term. A factor's ``codes`` has a row for each of its columns, and a
    column for each level; a number has none. ``labels`` are the columns' names for readers."""

    variable: Variable
    names: tuple[str, ...]
    labels: tuple[str, ...]
    codes: Floats | None
    has_contrasts: bool


@dataclass(frozen=True, slots=True)
class Matrix:
    """``values`` is (columns, trials). ``dropped`` names columns that others already determine.

    ``terms`` makes all columns, the intercept being the empty term, and ``kept`` picks from those.
    ``aliases`` gives all columns as sums of the kept ones. ``owners`` has each kept one's term.
    """

    names: tuple[str, ...]
    labels: tuple[str, ...]
    values: Floats
    dropped: tuple[str, ...]
    terms: tuple[tuple[Coded, ...], ...]
    kept: Codes
    aliases: Floats
    owners: tuple[Term, ...]

    def rows_for(self, settings: Mapping[Variable, Floats], count: int) -> Floats:
        """All columns, for ``count`` settings: a number's values, or weights on a factor's levels.

        A term's columns are products, so their mean over crossed levels is a product of means.
        """
        parts = [np.empty((0, count))]
        for term in self.terms:
            factors = [
                settings[c.variable][None] if c.codes is None else c.codes @ settings[c.variable].T
                for c in term
            ]
            parts.append(_products(factors, count))
        return np.concatenate(parts).T


def design_matrix(terms: Terms, data: Data, trials: int, coding: str) -> Matrix:
    coded: list[tuple[Coded, ...]] = [()] if terms.intercept else []
    coded += [
        tuple(_code(v, data[v], coding if contrasts else None) for v, contrasts in term.items())
        for term in _coded_terms(terms, data)
    ]
    names, labels, owners, parts = [], [], [], []
    for term in coded:
        # As in R, the first variable's columns vary fastest.
        for columns in product(*(range(len(each.names)) for each in reversed(term))):
            chosen = list(zip(term, reversed(columns), strict=True))
            names.append(":".join(each.names[n] for each, n in chosen) or INTERCEPT)
            labels.append(" × ".join(each.labels[n] for each, n in chosen) or "Intercept")
            owners.append(tuple(each.variable for each in term))
        parts.append(_products([_columns(each, data[each.variable]) for each in term], trials))
    if not parts:
        raise InputError("The model has neither an intercept nor a term. Add one.")
    values = np.concatenate(parts)
    kept, aliases = _independent(values)
    return Matrix(
        names=tuple(names[column] for column in kept),
        labels=tuple(labels[column] for column in kept),
        values=values[kept] if len(kept) < len(values) else values,
        dropped=tuple(name for column, name in enumerate(names) if column not in kept),
        terms=tuple(coded),
        kept=kept,
        aliases=aliases,
        owners=tuple(owners[column] for column in kept),
    )


def _columns(coded: Coded, values: Factor | Floats) -> Floats:
    if isinstance(values, Factor):
        assert coded.codes is not None
        return coded.codes[:, values.codes]
    return values[None]


def _products(factors: list[Floats], count: int) -> Floats:
    columns = np.ones((1, count))
    for factor in factors:
        columns = (factor[:, None] * columns).reshape(-1, count)
    return columns


def _coded_terms(terms: Terms, data: Data) -> list[dict[Variable, bool]]:
    """For each term, whether each variable has contrasts or a column for every level.

    The columns are counted here, before any is made: 16 factors of two levels can have 65,536.
    """
    coded, count = [], int(terms.intercept)
    earlier: list[set[Variable]] = [set()] if terms.intercept else []
    for term in terms.terms:
        # Contrasts suffice when the term without this factor is already in the model.
        contrasts = {v: any(set(term) - {v} <= other for other in earlier) for v in term}
        coded.append(contrasts)
        count += prod(_column_count(data[v], contrasts[v]) for v in term)
        if count > MAX_COLUMNS:
            raise InputError(
                f"The model would have more than {MAX_COLUMNS} coefficients. Leave out some "
                "interactions. A column with many levels, such as participant or item, belongs "
                "in a random term: (1 | item)."
            )
        if earlier or any(isinstance(data[variable], Factor) for variable in term):
            earlier.append(set(term))
    return coded


def _column_count(values: Factor | Floats, has_contrasts: bool) -> int:
    if not isinstance(values, Factor):
        return 1
    return max(1, len(values.levels) - has_contrasts)


def _code(variable: Variable, values: Factor | Floats, coding: str | None) -> Coded:
    if not isinstance(values, Factor):
        return Coded(variable, (str(variable),), (str(variable),), None, False)
    levels, name, marks = values.levels, variable.name, np.eye(len(values.levels))
    if coding == "sum":
        names = [f"{variable}{n}" for n in range(1, len(levels))]
        labels = [f"{name} ({level} − mean)" for level in levels[:-1]]
        return Coded(variable, tuple(names), tuple(labels), marks[:-1] - marks[-1], True)
    first = 1 if coding else 0
    against = f" − {levels[0]}" if coding else ""
    names = [f"{variable}{level}" for level in levels[first:]]
    labels = [f"{name} ({level}{against})" for level in levels[first:]]
    return Coded(variable, tuple(names), tuple(labels), marks[first:], bool(coding))


def _independent(values: Floats) -> tuple[Codes, Floats]:
    """Keep each column unless the ones before it span it, as an empty cell makes them do."""
    gram = values @ values.T
    left, kept = gram.copy(), []
    for column in range(len(gram)):
        if left[column, column] > 1e-11 * gram[column, column]:
            kept.append(column)
            left -= np.outer(left[column], left[column] / left[column, column])
    if len(kept) == len(gram):
        return np.arange(len(gram)), np.eye(len(gram))
    aliases = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept])
    return np.array(kept, dtype=np.intp), aliases.astype(float)


def levels_of(data: Data) -> dict[str, list[str]]:
    return {str(v): list(each.levels) for v, each in data.items() if isinstance(each, Factor)}
