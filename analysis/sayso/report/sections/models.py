"""The section on a regression: its tests, contrasts, coefficients and figures."""

from collections.abc import Iterator, Sequence

from sayso.analyses.modelling import views
from sayso.report.parts import Drawing, Plot, Section, Table, group_label, number, p_value
from sayso.report.sections.model_words import (
    digits_for,
    disagreement,
    model_name,
    unit_of,
    with_interval,
)
from sayso.spec.models import ADJUSTMENTS
from sayso.stats.regression.model import Coefficient, LinearModel, Model, OrdinalModel, TermTest
from sayso.stats.statistic import Statistic
from sayso.wording import counted, quoted

_MOST_OPEN_ROWS = 30


def model_section(model: Model, place: int = 0, *, is_brief: bool = False) -> Section:
    """``place`` tells apart the figures of a chapter's models. A brief one folds more away."""
    title = model_name(model).capitalize() + (f": {model.title}" if model.title else "")
    formula = model.formula
    if model.scale_formula:
        formula += f", with the scale ~ {model.scale_formula}"
    tables = [*_tests(model), *_comparisons(model), *_rivals(model)]
    tables += _parameters(model, is_detail=is_brief)
    plots = _plots(model, f"-{chr(ord('a') + place)}" if place else "") if model.fitted else []
    return Section(
        title,
        [formula, " ".join(filter(None, _about(model)))],
        tables,
        plots,
        warnings=[*model.warnings, *disagreement(model)],
    )


def _about(model: Model) -> Iterator[str]:
    answers = counted(model.n, "observation")
    if isinstance(model, LinearModel):
        by = {"REML": "REML", "ML": "maximum likelihood"}[model.method]
        yield f"A {model_name(model)} of {answers}, by {by if model.random else 'least squares'}."
        if model.method == "REML":
            yield f"REML criterion {number(-2 * model.log_likelihood, 1)}."
        yield f"The fixed effects explain {model.r_squared:.1%} of the variance" + (
            f", and with the random effects {model.r_squared_conditional:.1%}."
            if model.random
            else "."
        )
    elif isinstance(model, OrdinalModel):
        kind = model_name(model) if model.is_binary else f"cumulative {model.link} model"
        yield f"A {kind} of {answers}{', by Laplace’s approximation' if model.random else ''}."
        yield f"Estimates are in {unit_of(model)}, and a positive one means higher answers."
    if getattr(model, "method", "") != "REML":
        yield (
            f"Log-likelihood {number(model.log_likelihood, 2)}, AIC {number(model.aic, 1)}, "
            f"BIC {number(model.bic, 1)}."
        )
    if model.first_formula:
        yield (
            f"It was simplified from {quoted(model.first_formula, 2000)}, whose fit was singular: "
            f"the rule {', and then '.join(model.simplification)}."
        )
    if model.singular and not any(text.startswith("Singular") for text in model.warnings):
        yield "Some random effects have no variance of their own, which does the tests no harm."
    if _has_slopes(model):
        yield "A factor that interacts with a number is tested where that number is 0."


def _has_slopes(model: Model) -> bool:
    factors = {name.removeprefix("factor(").removesuffix(")") for name in model.levels}
    terms = [set(test.term.split(" × ")) for test in model.tests]
    return any(term & factors and term - factors for term in terms)


def _test_cells(test: TermTest) -> list[str]:
    error = [] if test.df_error is None else [number(test.df_error, 1)]
    return [number(test.statistic, 2), str(test.df), *error, p_value(test.p)]


def _test_header(tests: Sequence[TermTest]) -> list[str]:
    return ["χ²", "df", "p"] if tests[0].df_error is None else ["F", "df", "Error df", "p"]


def _tests(model: Model) -> Iterator[Table]:
    if not model.tests:
        return
    header = ["Term", *_test_header(model.tests)]
    rows = [[test.term, *_test_cells(test)] for test in model.tests]
    if any(test.size for test in model.tests):
        header.insert(1, "Size")
        for row, test in zip(rows, model.tests, strict=True):
            row.insert(1, f"{test.meaning}: {with_interval(test.size)}" if test.size else "")
    if other := model.cross_check:
        theirs = {test.term: test.p for test in other.tests}
        header.append(f"p, {other.family} model")
        rows = [[*row, p_value(theirs.get(row[0]))] for row in rows]
    yield Table("Tests of the terms (type III)", header, rows)


def _estimates(
    caption: str,
    names: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Coefficient]],
    *,
    is_tested: bool = True,
    is_detail: bool = False,
) -> Table:
    has_df = any(each.df for _, each in rows)
    header = [*names, "Estimate", "SE", *(["df"] if has_df else [])]
    header += ["t" if has_df else "z", "p"] if is_tested else []
    cells = [
        [
            *labels,
            with_interval(each),
            number(each.se, digits_for(each.se)),
            *([number(each.df, 1)] if has_df else []),
            *([number(each.statistic, 2), p_value(each.p)] if is_tested else []),
        ]
        for labels, each in rows
    ]
    return Table(
        caption, header, cells, is_detail or len(rows) > _MOST_OPEN_ROWS, labels=len(names)
    )


def _comparisons(model: Model) -> Iterator[Table]:
    for slope in dict.fromkeys(each.slope_of for each in model.means):
        if pairs := [pair for pair in model.contrasts if pair.slope_of == slope]:
            methods = {pair.adjustment for pair in pairs} - {"none"}
            caption = f"Differences between slopes of {slope}" if slope else "Pairwise contrasts"
            caption += f", with {ADJUSTMENTS[methods.pop()]} correction of p" if methods else ""
            first = 0 if any(pair.within for pair in pairs) else 1
            rows = [([group_label(p.within), f"{p.a} − {p.b}"][first:], p) for p in pairs]
            yield _estimates(caption, ["Within", "Contrast"][first:], rows)
        means = {group_label(m.levels): m for m in model.means if m.slope_of == slope}
        caption = f"Slopes of {slope}" if slope else "Estimated marginal means"
        caption += f", in {unit_of(model)}" if unit_of(model) else ""
        named = [([name], mean) for name, mean in means.items()]
        table = _estimates(caption, ["Level"], named, is_tested=bool(slope), is_detail=not slope)
        if all(mean.share for mean in means.values()):
            shares = (f"{Statistic(*mean.share):.1%}" for mean in means.values() if mean.share)
            cells = [[*row, share] for row, share in zip(table.rows, shares, strict=True)]
            table = Table(caption, [*table.header, "Probability"], cells, table.is_detail)
        yield table
    # With two levels, a simple effect is the contrast above.
    if effects := [each for each in model.simple_effects if each.df > 1]:
        cells = [[group_label(each.within), each.term, *_test_cells(each)] for each in effects]
        yield Table("Simple effects", ["Within", "Term", *_test_header(effects)], cells, labels=2)


def _rivals(model: Model) -> Iterator[Table]:
    rows = [
        [
            rival.formula + ("" if rival.converged else " (did not converge)"),
            str(rival.parameters),
            *(number(value, 1) for value in (rival.log_likelihood, rival.aic, rival.bic)),
            number(rival.chi_squared, 2),
            number(rival.df, 0),
            p_value(rival.p),
        ]
        for rival in model.rivals
    ]
    if rows:
        header = ["Model", "Parameters", "Log-likelihood", "AIC", "BIC", "χ²", "df", "p"]
        yield Table(
            "Models by maximum likelihood; nested ones tested against the first", header, rows
        )


def _parameters(model: Model, *, is_detail: bool) -> Iterator[Table]:
    def named(terms: dict[str, Coefficient]) -> list[tuple[list[str], Coefficient]]:
        return [([model.labels.get(name, name)], each) for name, each in terms.items()]

    if model.coefficients:
        caption = f"Coefficients, in {model.coding} coding"
        yield _estimates(caption, ["Term"], named(model.coefficients), is_detail=is_detail)
    if model.scale:
        yield _estimates("Scale: log of the latent SD", ["Term"], named(model.scale))
    if model.random:
        yield _random_effects(model, is_detail)
    if model.thresholds:
        rows = [([name], each) for name, each in model.thresholds.items()]
        yield _estimates("Thresholds", ["Between"], rows, is_tested=False, is_detail=True)


def _random_effects(model: Model, is_detail: bool) -> Table:
    def sd_cell(sd: float) -> str:
        return number(sd, max(digits_for(sd) + 1, 0) if sd else 0)

    rows = []
    for effects in model.random:
        below = [row[:place] for place, row in enumerate(effects.correlations)]
        names = effects.labels or list(effects.sd)
        for name, sd, row in zip(names, effects.sd.values(), below, strict=True):
            correlations = "  ".join(number(r, 2) for r in row) if any(map(any, below)) else ""
            rows.append([f"{effects.group} ({effects.levels:,})", name, sd_cell(sd), correlations])
    if isinstance(model, LinearModel):
        rows.append(["Residual", "", sd_cell(model.residual_sd), ""])
    header = ["Group", "Effect", "SD"]
    if any(row[-1] for row in rows):
        header.append("Correlations with those above")
    return Table("Random effects", header, [r[: len(header)] for r in rows], is_detail, labels=2)


def _plots(model: Model, suffix: str) -> list[Plot]:
    plots, of = [], f", for {quoted(model.title)}" if model.title else ""
    if cells := views.cells_of(model.fitted):
        caption = f"Observed means with their 95% intervals{of}."
        if any(len(cell.people) for cell in cells.cells):
            caption += " Each dot is one participant’s mean, for up to 200 of them."
        drawing = Drawing("models.cells", cells)
        plots.append(Plot(f"model-means{suffix}", caption, drawing, wide=len(cells.cells) > 6))
    for place, trends in enumerate(views.trends_of(model.fitted), start=1):
        points = "Means in tenths of" if trends.is_binned else "Each observation against"
        caption = f"{points} {quoted(trends.number)}, with least-squares lines{of}."
        plots.append(Plot(f"model-trend{place}{suffix}", caption, Drawing("models.trends", trends)))
    linear = model if isinstance(model, LinearModel) else model.cross_check
    if isinstance(linear, LinearModel) and linear.residuals is not None:
        caption = (
            f"Residuals of the linear model{of}. It assumes an even band on the left, and a "
            "straight line on the right. A scale’s steps and ends show as slanting rows."
        )
        drawing = Drawing("models.residuals", views.residuals_of(model.fitted, linear.residuals))
        plots.append(Plot(f"model-residuals{suffix}", caption, drawing, wide=True))
    return plots
