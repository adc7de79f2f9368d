"""Simplify a singular fit by a fixed rule, which never looks at the fixed effects.

First the correlations of a singular group go; then, highest order first, any slope whose variance
is estimated at zero. A slope with some variance always stays, since leaving it out would make the
tests too lenient (Barr et al. 2013), and so does an intercept.
"""

from dataclasses import replace

from sayso.stats.regression.formula import Formula, RandomTerm, Term
from sayso.stats.regression.model import Model, RandomEffects
from sayso.wording import listed


def simpler(formula: Formula, model: Model) -> tuple[Formula, str] | None:
    """The next formula to try, and what was done; None if the rule allows nothing more."""
    singular = {effects.group: effects for effects in model.random if effects.singular}
    terms = [term for term in formula.random if _name(term.group) in singular]
    if correlated := [term for term in terms if term.correlated and _width(term, singular) > 1]:
        random = (replace(t, correlated=False) if t in correlated else t for t in formula.random)
        groups = listed(dict.fromkeys(_name(term.group) for term in correlated))
        return replace(formula, random=tuple(random)), f"left out the correlations for {groups}"

    gone = {term: _empty_slopes(term, singular[_name(term.group)]) for term in terms}
    if not any(gone.values()):
        return None
    kept = []
    for term in formula.random:
        slopes = tuple(slope for slope in term.effects.terms if slope not in gone.get(term, []))
        if slopes or term.effects.intercept:
            kept.append(replace(term, effects=replace(term.effects, terms=slopes)))
    dropped = "; ".join(
        f"{listed(map(_name, slopes))} by {_name(term.group)}"
        for term, slopes in gone.items()
        if slopes
    )
    return replace(formula, random=tuple(kept)), f"left out slopes with no variance ({dropped})"


def _name(term: Term) -> str:
    return ":".join(map(str, term))


def _width(term: RandomTerm, singular: dict[str, RandomEffects]) -> int:
    names = {*map(_name, term.effects.terms), *([""] if term.effects.intercept else [])}
    return sum(name in names for name in singular[_name(term.group)].terms)


def _empty_slopes(term: RandomTerm, effects: RandomEffects) -> list[Term]:
    """Those with an SD of zero that are part of no interaction that stays."""
    varying = {name for name, sd in zip(effects.terms, effects.sd.values(), strict=True) if sd}
    staying = [set(slope) for slope in term.effects.terms if _name(slope) in varying]
    return [s for s in term.effects.terms if not any(set(s) <= other for other in staying)]
