"""R that refits a model from the table of its own trials, and compares with the report."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sayso.report.formats.r_text import string, vector
from sayso.stats.regression.formula import Formula, Terms, Variable, parse_formula
from sayso.stats.regression.matrices import Factor
from sayso.stats.regression.model import LinearModel, Model

_RESERVED = {
    *("y", "if", "else", "repeat", "while", "function", "for", "in", "next", "break"),
    *("TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"),
}


def model_file(number: int) -> str:
    return f"model-{number}.csv"


def _names(model: Model) -> dict[Variable, str]:
    """A column keeps its name if R can take that as it is."""
    names: dict[Variable, str] = {}
    for number, variable in enumerate(dict.fromkeys([*model.fitted.data, *model.fitted.groups]), 1):
        name = "_".join(filter(None, [variable.function, variable.name]))
        is_plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and not re.match(r"[xz]\d", name)
        is_free = name not in (*_RESERVED, *names.values())
        names[variable] = name if is_plain and is_free else f"x{number}"
    return names


def model_table(model: Model) -> pd.DataFrame:
    """The response as ``y``, and each column as the model had it."""
    fitted = model.fitted
    y = fitted.values if isinstance(model, LinearModel) else fitted.ordered().codes + 1
    columns = {"y": y}
    for variable, name in _names(model).items():
        own = fitted.data[variable] if variable in fitted.data else fitted.groups[variable]
        if isinstance(own, Factor):
            own = np.array(own.levels, dtype=object)[own.codes] if own.levels else own.codes + 1
        columns[name] = own
    return pd.DataFrame(columns)


def model_lines(model: Model, number: int) -> Iterator[str]:
    names = _names(model)
    yield f"\n# Model {number}. R may need minutes for it."
    yield f"m <- read_text({string(model_file(number))})\nm$y <- as.numeric(m$y)"
    for variable, name in names.items():
        if isinstance(own := model.fitted.data.get(variable), Factor):
            yield f"m${name} <- factor(m${name}, {vector(map(string, own.levels))})"
        else:
            yield f"m${name} <- {'factor' if own is None else 'as.numeric'}(m${name})"
    yield f'options(contrasts = c("contr.{model.coding}", "contr.poly"))'
    formula = parse_formula(model.formula, model.scale_formula)
    if formula.scale.terms and (formula.random or not model.thresholds):
        yield "# R's clmm and glmer have no scale terms, so this model cannot be refitted here."
        return
    yield from _fit(model, formula, names, "fit")
    # Only a higher likelihood in R is a fault: its optimisers often stop short of the maximum.
    is_plain_reml = getattr(model, "method", "") == "REML" and not formula.random
    reml = ", REML = TRUE" if is_plain_reml else ""
    yield f"comparable <- check_likelihood(fit, {model.log_likelihood!r}{reml})"
    if not model.converged:
        yield "# The fit has no single maximum, so its coefficients cannot be compared."
        return
    yield "if (comparable) {"
    yield from (f"  {line}" for line in _checks(model))
    yield "}"
    yield from _further(model, names)
    for rival in model.rivals[1:]:
        other = parse_formula(rival.formula, model.scale_formula)
        yield from _fit(model, other, names, "other", is_ml=True)
        yield f"invisible(check_likelihood(other, {rival.log_likelihood!r}))"


def _spelt(terms: Terms, names: dict[Variable, str]) -> str:
    parts = (":".join(names[variable] for variable in term) for term in terms.terms)
    return " + ".join([str(int(terms.intercept)), *parts])


def _fit(
    model: Model, formula: Formula, names: dict[Variable, str], target: str, *, is_ml: bool = False
) -> Iterator[str]:
    is_ordered = bool(model.thresholds)
    response = "ordered(y)" if is_ordered else "y" if isinstance(model, LinearModel) else "y == 2"
    parts = [string(f"{response} ~ {_spelt(formula.fixed, names)}")]
    for number, term in enumerate(formula.random, start=1):
        group, effects = ":".join(names[v] for v in term.group), _spelt(term.effects, names)
        if term.correlated:
            parts.append(string(f"({effects} | {group})"))
            continue
        yield "# R's || leaves a factor's columns correlated, so each gets a term of its own."
        yield f"z <- independent(model.matrix(~ {effects}, m))"
        yield f'm[paste0("z{number}_", seq_len(ncol(z)))] <- z'
        yield f'terms{number} <- sprintf("(0 + z{number}_%d | {group})", seq_len(ncol(z)))'
        parts.append(f"terms{number}")
    yield f'f <- as.formula(paste({vector(parts)}, collapse = " + "))'
    if isinstance(model, LinearModel) and formula.random:
        reml = "TRUE" if model.method == "REML" and not is_ml else "FALSE"
        control = 'lme4::lmerControl("bobyqa", check.nobs.vs.nRE = "ignore")'
        yield f"{target} <- lmerTest::lmer(f, m, REML = {reml}, control = {control})"
    elif isinstance(model, LinearModel):
        yield f"{target} <- lm(f, m)"
    elif is_ordered:
        scale = f", scale = ~ {_spelt(formula.scale, names)}" if formula.scale.terms else ""
        fitter = "clmm" if formula.random else "clm"
        yield f'{target} <- ordinal::{fitter}(f, data = m, link = "{model.link}"{scale})'
    elif formula.random:
        yield f'{target} <- lme4::glmer(f, m, binomial, lme4::glmerControl("bobyqa"))'
    else:
        yield f"{target} <- glm(f, binomial, m)"


def _checks(model: Model) -> Iterator[str]:
    for place, (name, each) in enumerate(model.coefficients.items(), start=1):
        tolerance = (each.se or 0) / 10
        yield f"check({string(name)}, slopes(fit)[[{place}]], {each.estimate!r}, {tolerance:.2g})"


def _further(model: Model, names: dict[Variable, str]) -> Iterator[str]:
    """R's own tests and contrasts, to read beside the report's."""
    if isinstance(model, LinearModel) and model.random and model.tests:
        yield "print(anova(fit))"
    by_name = {
        variable.name: name for variable, name in names.items() if variable in model.fitted.data
    }
    by_name |= {
        str(variable): name for variable, name in names.items() if variable in model.fitted.data
    }
    asked = {(c.factor, tuple(c.within), c.slope_of): c.adjustment for c in model.contrasts}
    for (factor, within, slope), adjustment in asked.items():
        if not set(factor.split(" × ")) <= by_name.keys():
            continue
        specs = " * ".join(by_name[name] for name in factor.split(" × "))
        specs += f" | {' * '.join(by_name[name] for name in within)}" if within else ""
        trend = f", var = {string(by_name[slope])}" if slope else ""
        yield f'contrasts_of(fit, ~ {specs}, "{adjustment}"{trend})'
