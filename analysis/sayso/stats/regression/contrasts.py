"""Marginal means, slopes, their pairwise contrasts and simple effects, as R's emmeans has them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import combinations, product
from math import prod

import numpy as np
from scipy.special import expit, ndtr

from sayso.errors import InputError
from sayso.stats.arrays import Floats
from sayso.stats.regression.adjustments import adjusted
from sayso.stats.regression.estimates import Estimates
from sayso.stats.regression.formula import Variable
from sayso.stats.regression.matrices import Factor
from sayso.stats.regression.model import Coefficient, Contrast, Mean, SimpleEffect
from sayso.wording import listed, quoted

MAX_CONTRASTS = 2000

_Cell = tuple[dict[str, str], dict[Variable, Floats]]


@dataclass(slots=True)
class Compared:
    means: list[Mean] = field(default_factory=list)
    contrasts: list[Contrast] = field(default_factory=list)
    simple_effects: list[SimpleEffect] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def compare(
    estimates: Estimates,
    across: Sequence[Variable],
    within: Sequence[Variable],
    found: Compared,
    *,
    adjustment: str,
    link: str | None = None,
) -> None:
    """Add the pairs of the cells of ``across``, within each cell of ``within``.

    A number in ``across`` asks for its slopes; alone, they are compared between the cells of
    ``within``. A number in ``within`` is taken at its mean, and one SD to each side.
    ``link`` turns means into shares, where there are two answers.
    """
    numbers = [v for v in across if not isinstance(estimates.data[v], Factor)]
    if len(numbers) > 1:
        raise InputError(f"Compare the slopes of one number at a time, not {listed(numbers)}.")
    slope = numbers[0] if numbers else None
    across = [v for v in across if v != slope]
    if not across:
        across, within = list(within), []
    cell_count = prod(len(_levels(estimates, v)) for v in across)
    if prod(len(_levels(estimates, v)) for v in within) * cell_count**2 / 2 > MAX_CONTRASTS:
        raise InputError(
            f"That would be over {MAX_CONTRASTS:,} contrasts. Compare one factor within the "
            "levels of another, as in “a | b”."
        )
    factor, slope_of = " × ".join(v.name for v in across), str(slope) if slope else None
    for group, setting in _cells(estimates, within):
        cells = list(_cells(estimates, across))
        rows = _rows(estimates, [setting | own for _, own in cells], slope)
        names = [", ".join(levels.values()) for levels, _ in cells]
        for (levels, _), row in zip(cells, rows, strict=True):
            if (mean := estimates.estimate(row)) is None:
                where = ", ".join((group | levels).values())
                found.notices.append(f"No estimate for {quoted(where)}: it needs an empty cell.")
                continue
            share = _share(mean, link) if link and not slope else None
            found.means.append(
                Mean(**asdict(mean), levels=group | levels, slope_of=slope_of, share=share)
            )
        pairs = {
            (names[a], names[b]): difference
            for a, b in combinations(range(len(rows)), 2)
            if (difference := estimates.estimate(rows[a] - rows[b]))
        }
        compared = len({name for pair in pairs for name in pair})
        p_values = adjusted(list(pairs.values()), compared, adjustment)
        found.contrasts += [
            Contrast(
                **asdict(replace(difference, p=p)),
                factor=factor,
                a=a,
                b=b,
                within=group,
                slope_of=slope_of,
                p_unadjusted=difference.p,
                adjustment=adjustment if len(pairs) > 1 else "none",
            )
            for ((a, b), difference), p in zip(pairs.items(), p_values, strict=True)
        ]
        term = f"{slope_of} × {factor}" if slope else factor
        if within and (test := estimates.joint_test(term, rows[1:] - rows[0])):
            own = {each.name: getattr(test, each.name) for each in fields(test)}
            found.simple_effects.append(SimpleEffect(**own, within=group))


def _levels(estimates: Estimates, variable: Variable) -> list[tuple[str, Floats]]:
    own = estimates.data[variable]
    if isinstance(own, Factor):
        return list(zip(own.levels, np.eye(len(own.levels)), strict=True))
    values = np.unique(own)
    if len(values) > 3:
        values = own.mean() + own.std(ddof=1) * np.array([-1, 0, 1])
    return [(f"{variable} = {value:z.4g}", np.array(value)) for value in values.round(12)]


def _cells(estimates: Estimates, variables: Sequence[Variable]) -> Iterator[_Cell]:
    for chosen in product(*(_levels(estimates, variable) for variable in variables)):
        pairs = list(zip(variables, chosen, strict=True))
        yield {v.name: name for v, (name, _) in pairs}, {v: value for v, (_, value) in pairs}


def _rows(
    estimates: Estimates, settings: list[dict[Variable, Floats]], slope: Variable | None
) -> Floats:
    if slope is None:
        return estimates.rows(settings)
    at_one, at_zero = ([own | {slope: np.array(x)} for own in settings] for x in (1.0, 0.0))
    return estimates.rows(at_one) - estimates.rows(at_zero)


def _share(mean: Coefficient, link: str) -> tuple[float, float, float] | None:
    if mean.low is None or mean.high is None:
        return None
    inverse = expit if link == "logit" else ndtr
    return float(inverse(mean.estimate)), float(inverse(mean.low)), float(inverse(mean.high))
