"""The ordinal regression that a design calls for."""

import re
from collections.abc import Mapping, Sequence
from math import prod

# Unless a column has this name, it is the scale of the analysis: confidence joined, sliders binned.
RATING = "rating"


def propose_formula(
    factors: Mapping[str, Sequence[str]], slopes: Mapping[str, Sequence[str]]
) -> str:
    """The factors crossed, with a random slope for each that varies within a group.

    ``factors`` gives the levels, and ``slopes`` each group's varying factors. Slopes are correlated
    for up to four cells, uncorrelated for up to eight, and beyond that for main effects only.

    >>> propose_formula({"wh": "ab", "gap": "12"}, {"participant": ["wh", "gap"], "item": []})
    'rating ~ wh * factor(gap) + (1 + wh * factor(gap) | participant) + (1 | item)'
    """

    def joined(names: Sequence[str], operator: str) -> str:
        return operator.join(
            f"factor({spell(name)})" if _are_numbers(factors[name]) else spell(name)
            for name in names
        )

    parts = [joined(list(factors), " * ") or "1"]
    for group, names in slopes.items():
        cells = prod(len(factors[name]) for name in names)
        if not names or sum(len(factors[name]) - 1 for name in names) > 7:
            parts.append(f"(1 | {group})")
        else:
            effects = joined(names, " * " if cells <= 8 else " + ")
            parts.append(f"(1 + {effects} {'|' if cells <= 4 else '||'} {group})")
    return f"{RATING} ~ {' + '.join(parts)}"


def spell(name: str) -> str:
    """A column's name as a formula must write it."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def _are_numbers(levels: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[-+−]?[\d.,]+", level) for level in levels)
