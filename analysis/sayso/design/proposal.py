"""The mixed model that a design calls for."""

import re
from collections.abc import Collection, Mapping, Sequence
from math import prod

from sayso.wording import spell

# Unless a column has this name, it is the scale of the analysis: confidence joined, sliders binned.
RATING = "rating"
_MOST_SLOPES = 7


def propose_formula(
    factors: Mapping[str, Sequence[str]],
    slopes: Mapping[str, Sequence[str]],
    unrepeated: Collection[str] = (),
) -> str:
    """The factors crossed, with a random slope for each that varies within a group.

    ``factors`` gives the levels, and ``slopes`` each group's varying factors. Slopes are correlated
    for up to four cells, uncorrelated for up to eight, and beyond that for main effects only, as
    many as fit. In an ``unrepeated`` group nobody has a cell twice, so the slope of the highest
    order could not be told from noise.

    >>> propose_formula({"wh": "ab", "gap": "12"}, {"participant": ["wh", "gap"], "item": []})
    'rating ~ wh * factor(gap) + (1 + wh * factor(gap) | participant) + (1 | item)'
    """

    def joined(names: Sequence[str], operator: str) -> str:
        return operator.join(
            f"factor({spell(name)})" if _are_numbers(factors[name]) else spell(name)
            for name in names
        )

    parts = [joined(list(factors), " * ") or "1"]
    for group, varying in slopes.items():
        names, cells = list(varying), prod(len(factors[name]) for name in varying)
        while sum(len(factors[name]) - 1 for name in names) > _MOST_SLOPES:
            names.remove(max(names, key=lambda name: len(factors[name])))
        if not names or (group in unrepeated and len(varying) == 1):
            parts.append(f"(1 | {group})")
            continue
        effects = joined(names, " * " if cells <= 8 and group not in unrepeated else " + ")
        if cells <= 8 and group in unrepeated and len(names) > 2:
            effects = f"({effects})^2"
        parts.append(f"(1 + {effects} {'|' if cells <= 4 else '||'} {group})")
    return f"{RATING} ~ {' + '.join(parts)}"


def _are_numbers(levels: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[-+−]?[\d.,]+", level) for level in levels)


def without_correlations(formula: str) -> str:
    """Two answers say too little about them, and Laplace's method then inflates the variances.

    >>> without_correlations("y ~ a + (1 + a | item) + (1 | participant)")
    'y ~ a + (1 + a || item) + (1 | participant)'
    """
    return re.sub(r"(?<!\(1) \| (?=(?:participant|item)\))", " || ", formula)
