"""The mixed model that a design calls for."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from math import prod

from sayso.wording import spell

# Unless a column has this name, it is the scale of the analysis: confidence joined, sliders binned.
RATING = "rating"
_MOST_SLOPES, _HIGHEST_ORDER = 15, 4


def propose_formula(
    factors: Mapping[str, Sequence[str]],
    slopes: Mapping[str, Sequence[str]],
    unrepeated: Collection[tuple[str, ...]] = (),
) -> str:
    """The factors crossed, with a random slope for each term that varies within a group.

    ``factors`` gives the levels, and ``slopes`` each group's varying factors. Slopes are correlated
    for up to four cells. A term with too many columns varies as a group of its own, such as
    ``(1 | participant:verb)``. ``unrepeated`` has each group and term of which nobody has a
    cell twice, so that its slope could not be told from noise.

    >>> propose_formula({"wh": "ab", "gap": "12"}, {"participant": ["wh", "gap"], "item": []})
    'rating ~ wh * factor(gap) + (1 + wh * factor(gap) | participant) + (1 | item)'
    """

    def joined(names: Sequence[str], operator: str) -> str:
        return operator.join(
            f"factor({spell(name)})" if _are_numbers(factors[name]) else spell(name)
            for name in names
        )

    def columns(term: Sequence[str]) -> int:
        return prod(len(factors[name]) - 1 for name in term)

    parts = [joined(list(factors), " * ") or "1"]
    for group, names in slopes.items():
        highest = min(len(names), _HIGHEST_ORDER)
        terms = [term for order in range(highest) for term in combinations(names, order + 1)]
        terms = [term for term in terms if (group, *term) not in unrepeated]
        kept, apart = list[tuple[str, ...]](), []
        for term in terms:
            has_parts = all(part in kept for part in combinations(term, len(term) - 1) if part)
            if has_parts and sum(map(columns, [*kept, term])) <= _MOST_SLOPES:
                kept.append(term)
            else:
                apart.append(f"(1 | {':'.join([group, *map(spell, term)])})")
        effects = " + ".join(joined(term, ":") for term in kept)
        if kept and tuple(names) in kept:
            effects = joined(names, " * ")
        bar = "|" if sum(map(columns, kept)) < 4 else "||"
        parts += [f"(1 + {effects} {bar} {group})" if kept else f"(1 | {group})", *apart]
    return f"{RATING} ~ {' + '.join(parts)}"


def _are_numbers(levels: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[-+−]?[\d.,]+", level) for level in levels)


def without_correlations(formula: str) -> str:
    """Two answers say too little about them, and Laplace's method then inflates the variances.

    >>> without_correlations("y ~ a + (1 + a | item) + (1 | participant)")
    'y ~ a + (1 + a || item) + (1 | participant)'
    """
    return re.sub(r"(?<!\(1) \| (?=(?:participant|item)\))", " || ", formula)
