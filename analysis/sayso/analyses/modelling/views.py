"""What the figures of a model show: people's means in its cells, trends, and residuals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sayso.analyses.modelling.inputs import Fitted, numbers_in
from sayso.analyses.ratings import lenient_sampling
from sayso.stats.arrays import Floats
from sayso.stats.means import Means
from sayso.stats.regression.matrices import Factor
from sayso.stats.sampling import TWO_WAY
from sayso.stats.statistic import Statistic

_MOST_CELLS, _MOST_LINES, _MOST_TRENDS = 48, 7, 3
_MOST_POINTS, _MOST_PEOPLE = 1000, 200
_BINS = 10
POSITION = "position"


@dataclass(frozen=True, slots=True)
class Cell:
    place: str
    line: str
    mean: Statistic
    people: Floats


@dataclass(frozen=True, slots=True)
class Cells:
    """``line`` is the factor with the fewest levels, of several. The others make the places."""

    response: str
    place: str
    line: str
    cells: list[Cell]


@dataclass(frozen=True, slots=True)
class Trend:
    """Means in bins of the number, or each row if rows are few; and the least-squares line."""

    label: str
    x: Floats
    y: Floats
    intercept: float
    slope: float


@dataclass(frozen=True, slots=True)
class Trends:
    response: str
    number: str
    factor: str
    lines: list[Trend]
    is_binned: bool


@dataclass(frozen=True, slots=True)
class Residuals:
    """An even sample of the trials; and evenly spread quantiles, beside those of a normal."""

    fitted: Floats
    residuals: Floats
    expected: Floats
    quantiles: Floats


def _factors(fitted: Fitted) -> dict[str, Factor]:
    return {v.name: own for v, own in fitted.data.items() if isinstance(own, Factor)}


def cells_of(fitted: Fitted) -> Cells | None:
    factors = _factors(fitted)
    if not factors or np.prod([len(f.levels) for f in factors.values()], dtype=float) > _MOST_CELLS:
        return None
    line = min(reversed(list(factors)), key=lambda name: len(factors[name].levels))
    line = line if len(factors) > 1 and len(factors[line].levels) <= _MOST_LINES else ""
    order = [*(name for name in factors if name != line), *filter(None, [line])]
    shape = [len(factors[name].levels) for name in order]
    seen, codes = np.unique(
        np.ravel_multi_index([factors[name].codes for name in order], shape), return_inverse=True
    )
    means = Means(fitted.values, lenient_sampling(fitted.rows, codes, len(seen), TWO_WAY))
    people = pd.factorize(fitted.rows["participant"], sort=True)[0]
    shown = (people >= 0) & (people % -(-(people.max() + 2) // _MOST_PEOPLE) == 0)
    each = pd.Series(fitted.values[shown]).groupby([codes[shown], people[shown]]).mean()
    cells = []
    for code, cell in enumerate(seen):
        levels = [
            factors[n].levels[i] for n, i in zip(order, np.unravel_index(cell, shape), strict=True)
        ]
        own = each[each.index.get_level_values(0) == code].to_numpy()
        colour = levels.pop() if line else ""
        cells.append(Cell(", ".join(levels), colour, means.of(code), own))
    return Cells(fitted.response, ", ".join(n for n in order if n != line), line, cells)


def trends_of(fitted: Fitted) -> list[Trends]:
    """Against each number in the model, and against the trial's position if that is known."""
    numbers = {str(v): own for v, own in fitted.data.items() if not isinstance(own, Factor)}
    is_modelled = any(variable.name == POSITION for variable in fitted.data)
    if POSITION in fitted.rows and not is_modelled:
        positions = numbers_in(fitted.rows[POSITION])
        if positions is not None and positions.notna().all() and positions.nunique() >= _BINS:
            numbers[POSITION] = positions.to_numpy()
    factors, labels = dict[str, Factor](), np.full(len(fitted.values), "", dtype=object)
    for name, factor in _factors(fitted).items():
        if len(set(labels)) * len(factor.levels) <= _MOST_LINES:
            own = np.array(factor.levels, dtype=object)[factor.codes]
            labels, factors[name] = labels + ", " + own if factors else own, factor
    found = []
    for name, x in list(numbers.items())[:_MOST_TRENDS]:
        is_binned = (
            len(x) > _MOST_POINTS or len(np.unique(x)) < len(x) / 8 or not fitted.is_continuous
        )
        lines = [
            _trend(label, x[labels == label], fitted.values[labels == label], is_binned)
            for label in sorted(set(labels))
        ]
        found.append(Trends(fitted.response, name, ", ".join(factors), lines, is_binned))
    return found


def _trend(label: str, x: Floats, y: Floats, is_binned: bool) -> Trend:
    slope = float(((x - x.mean()) * y).mean() / x.var()) if np.ptp(x) else 0.0
    intercept = float(y.mean() - slope * x.mean())
    if is_binned:
        bins = np.searchsorted(np.quantile(x, np.arange(1, _BINS) / _BINS), x)
        bins = np.unique(bins, return_inverse=True)[1]
        x, y = (np.bincount(bins, values) / np.bincount(bins) for values in (x, y))
    return Trend(label, x, y, intercept, slope)


def residuals_of(fitted: Fitted, residuals: Floats) -> Residuals:
    predicted = fitted.values - residuals
    count = min(len(residuals), _MOST_POINTS)
    sample = np.argsort(predicted)[np.linspace(0, len(residuals) - 1, count).astype(int)]
    shares = (np.arange(min(count, 200)) + 0.5) / min(count, 200)
    expected = ndtri(shares) * residuals.std()
    return Residuals(predicted[sample], residuals[sample], expected, np.quantile(residuals, shares))
