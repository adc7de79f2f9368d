"""Linear mixed models and every family's contrasts, against R. The designs are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import studentized_range, ttest_rel

import sayso
from sayso import InputError
from sayso.stats.regression import crossing
from sayso.stats.regression.adjustments import tukey_p
from tests.reference import LINEAR, linear_design

BOTH = "(1 | participant) + (1 | item)"


def near(values, tolerance=1e-3):
    return pytest.approx(np.atleast_1d(values).tolist(), abs=tolerance)


def within_2_percent(values):
    return pytest.approx(np.atleast_1d(values).tolist(), rel=0.02)


def of(rows, name):
    return [getattr(row, name) for row in rows]


def assert_contrasts_agree(model, theirs):
    """R varies the first factor fastest, and so orders and signs its pairs in another way."""
    ours = sorted((abs(c.estimate), c.se, c.p, c.df) for c in model.contrasts)
    columns = (np.atleast_1d(theirs[name]) for name in ("estimates", "errors", "p", "dfs"))
    wanted = sorted((abs(estimate), *rest) for estimate, *rest in zip(*columns, strict=True))
    assert [x for row in ours for x in row[:3]] == near(
        [x for row in wanted for x in row[:3]], 1e-3
    )
    assert sorted(of(model.means, "estimate")) == near(sorted(theirs["means"]))
    assert sorted(of(model.means, "se")) == near(sorted(theirs["mean_errors"]))
    if model.family == "linear":
        assert [row[3] for row in ours] == within_2_percent([row[3] for row in wanted])


@pytest.mark.parametrize("r", LINEAR["linear"], ids=lambda r: r["formula"])
def test_a_fit_agrees_with_lmertest_and_emmeans(r):
    options = {name: r[name] for name in ("ml", "coding", "compare")}
    model = sayso.fit(linear_design(r["design"]), r["formula"], family="linear", **options)

    found, wanted = model.coefficients.values(), r["coefficients"]
    assert model.converged
    assert (list(model.coefficients), model.singular) == (r["names"], r["singular"])
    assert [model.log_likelihood, model.aic, model.bic, model.residual_sd] == near(
        [r[name] for name in ("log_likelihood", "aic", "bic", "sigma")]
    )
    assert of(found, "estimate") == near(wanted["estimates"])
    assert of(found, "se") == near(wanted["errors"])
    assert of(found, "df") == within_2_percent(wanted["dfs"])
    assert model.residuals[:5].tolist() == near(r["first_residuals"])
    if "/" in r["formula"]:  # lmerTest takes a at b's first level, and emmeans over all, as we do.
        assert model.tests[0].statistic == pytest.approx(r["joint_f"][0], abs=1e-3)
        model = replace(model, tests=model.tests[1:])
        r = r | {"tests": {name: values[1:] for name, values in r["tests"].items()}}
    assert of(model.tests, "statistic") == pytest.approx(np.atleast_1d(r["tests"]["f"]), rel=1e-3)
    assert of(model.tests, "df") == near(r["tests"]["df"], 0)
    assert of(model.tests, "df_error") == within_2_percent(r["tests"]["df_error"])
    assert_contrasts_agree(model, r["compared"])


@pytest.mark.parametrize("family", ["logistic", "ordinal"])
def test_the_other_families_have_emmeans_contrasts_and_tests(family):
    table, r = linear_design(5), LINEAR[family]
    answers = (
        table["rating"].round().clip(-1, 3) + 2 if family == "ordinal" else table["rating"] > 1
    )
    trials = table.assign(rating=answers.astype(int))
    model = sayso.fit(trials, f"rating ~ a * c + {BOTH}", family=family, compare="c | a")

    assert model.family == family
    assert model.log_likelihood == pytest.approx(r["log_likelihood"], abs=0.01)
    assert of(model.tests, "statistic") == pytest.approx(r["chi_squared"], rel=0.01)
    # glmer's errors come from a coarser numerical Hessian than clmm's.
    tolerance = 0.005 if family == "logistic" else 0.001
    for name, key in [("estimate", "estimates"), ("se", "errors"), ("p", "p")]:
        assert of(model.contrasts, name) == near(r["compared"][key], tolerance)
    assert of(model.means, "estimate") == near(r["compared"]["means"], tolerance)
    if family == "logistic":
        assert of(model.coefficients.values(), "estimate") == near(r["estimates"], tolerance)
        assert not model.thresholds
        assert model.means[0].share[0] == pytest.approx(1 / (1 + np.exp(-model.means[0].estimate)))


def test_models_are_compared_by_maximum_likelihood_as_by_anova():
    others = [f"rating ~ a + c + {BOTH}", "rating ~ x + (1 + b | item)"]
    formula = "rating ~ a * c + (1 + a | participant) + (1 | item)"
    model = sayso.fit(linear_design(5), formula, family="linear", against=others, compare="c | a")

    (own, nested, apart), r = model.rivals, LINEAR["ratio"]
    assert model.method == "REML"
    assert [nested.aic, own.aic, nested.bic, own.bic] == near([*r["aic"], *r["bic"]])
    assert [nested.chi_squared, nested.df, nested.p] == near([r["chi_squared"], r["df"], r["p"]])
    assert apart.p is None
    assert of(model.simple_effects, "statistic") == near(LINEAR["simple_effects"], 0.01)


def test_without_random_effects_it_is_least_squares():
    model = sayso.fit(linear_design(5), "rating ~ a * c + x", family="linear")
    by_ml = sayso.fit(linear_design(5), "rating ~ a * c + x", family="linear", ml=True)

    r = LINEAR["plain"]
    assert of(model.coefficients.values(), "se") == near(r["errors"], 1e-6)
    assert of(model.coefficients.values(), "df") == near([r["df"]] * 7, 1e-6)
    assert [model.r_squared, by_ml.log_likelihood] == near([r["r_squared"], r["log_likelihood"]])


def test_a_balanced_pair_of_conditions_is_the_paired_t_test():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=(12, 2)) + rng.normal(0, 2, (12, 1)) + [0, 1]
    trials = pd.DataFrame({"participant": np.arange(24) // 2, "kind": ["a", "b"] * 12})
    trials = trials.assign(rating=ratings.ravel())
    (test,) = sayso.fit(trials, "rating ~ kind + (1 | participant)", family="linear").tests

    paired = ttest_rel(*ratings.T)
    assert [test.statistic, test.df_error, test.p] == pytest.approx(
        [paired.statistic**2, 11, paired.pvalue], rel=1e-3
    )


def test_the_units_of_the_numbers_change_no_test():
    table, formula = linear_design(7), "rating ~ x + (1 + x | participant) + (1 | item)"
    moved = table.assign(x=table["x"] * 1e4 + 1e6, rating=table["rating"] / 1e4 + 50)
    first, second = (sayso.fit(t, formula, family="linear").tests[0] for t in (table, moved))

    assert [second.statistic, second.df_error] == near([first.statistic, first.df_error], 0.01)


@pytest.mark.parametrize(
    "formula", ["(1 | item) + (1 | participant)", "(1 + a | item) + (1 | g:c)"]
)
def test_sparse_sums_give_the_same_fit_as_dense_ones(monkeypatch, formula):
    rng = np.random.default_rng(1)
    table = pd.concat([linear_design(number) for number in range(1, 8)], ignore_index=True)
    table["item"] = rng.integers(400, size=len(table))
    table["rating"] += rng.normal(size=400)[table["item"]]
    trials = sayso.read_results(table)

    dense = sayso.fit(trials, f"rating ~ a + {formula}", family="linear")
    monkeypatch.setattr(crossing, "_SMALL", 0)
    monkeypatch.setattr(crossing, "_SPARSE_BELOW", 2)
    monkeypatch.setattr(crossing, "_CHUNK", 999)
    sparse = sayso.fit(trials, f"rating ~ a + {formula}", family="linear")

    assert sparse.log_likelihood == pytest.approx(dense.log_likelihood)
    assert sparse.tests[0].df_error == pytest.approx(dense.tests[0].df_error, rel=1e-5)


def test_an_empty_cell_gets_no_mean_and_the_others_keep_theirs():
    table = linear_design(5).query("a != 'good' or c != 'mid'")
    model = sayso.fit(table, "rating ~ a * c", family="linear", compare="a | c")

    observed = table.groupby(["c", "a"])["rating"].mean().tolist()
    assert of(model.means, "estimate") == near(observed, 1e-9)
    assert [pair.within for pair in model.contrasts] == [{"c": "high"}, {"c": "low"}]
    assert "No estimate for “mid, good”: it needs an empty cell." in model.notices
    assert {test.term: test.df for test in model.tests} == {"c": 1, "a × c": 1}


def test_simplifying_drops_correlations_and_then_only_slopes_without_variance():
    formula = "rating ~ a * b + (1 + a * b | participant) + (1 + a * b | item)"
    options = {"family": "linear", "coding": "sum"}
    model = sayso.fit(linear_design(12), formula, simplify=True, **options)
    uncorrelated = sayso.fit(linear_design(12), formula.replace("|", "||"), **options)

    assert model.first_formula == formula
    assert model.simplification[0].startswith("left out the correlations for")
    assert "no variance" in model.simplification[-1]
    assert model.parameters < uncorrelated.parameters
    assert model.log_likelihood >= uncorrelated.log_likelihood - 1e-4
    assert sayso.fit(linear_design(12), model.formula, **options).tests == model.tests


@pytest.mark.parametrize(("t", "means", "df"), [(2.1, 5, 2), (2.8, 20, 60.5), (4.2, 8, 3000)])
def test_tukeys_p_is_scipys(t, means, df):
    assert tukey_p(t, means, df) == pytest.approx(studentized_range.sf(t * 2**0.5, means, df))


def test_the_other_corrections():
    def p_values(adjust):
        model = sayso.fit(
            linear_design(6), "rating ~ c", family="linear", compare="c", adjust=adjust
        )
        return sorted(of(model.contrasts, "p"))

    low, middle, high = p_values("none")
    assert p_values("bonferroni") == pytest.approx([min(3 * p, 1) for p in (low, middle, high)])
    assert p_values("holm")[:2] == pytest.approx([3 * low, max(3 * low, 2 * middle)])


def test_a_model_survives_its_json_and_can_be_cancelled():
    trials = linear_design(1).assign(rating=lambda t: t["rating"].round().clip(-1, 3) + 2)
    options = {"compare": "c | a", "against": "rating ~ a", "cross_check": True}
    model = sayso.fit(trials, f"rating ~ a * c + {BOTH}", family="linear", **options)

    assert sayso.LinearModel.from_dict(model.to_dict()) == model
    assert model.cross_check.family == "ordinal"
    with pytest.raises(ZeroDivisionError):
        sayso.fit(trials, f"rating ~ a + {BOTH}", family="linear", progress=lambda: 1 / 0)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("rating ~ a", {"compare": "b"}, "names “b”, but the model's fixed terms have only “a”"),
        ("rating ~ a * b", {"compare": "a | a"}, "takes “a”, “a \\* b” or “a | b”"),
        ("rating ~ a", {"scale": "a"}, "no scale terms"),
        ("rating ~ a", {"against": "x ~ a"}, "same left side"),
        ("rating ~ copy", {}, "predict the response exactly"),
        ("log(rating) ~ a", {}, "no log"),
        ("rating ~ scale(a)", {}, "must hold numbers"),
        ("rating ~ 0", {}, "neither an intercept nor a term"),
        ("rating ~ a", {"family": "logistic"}, "needs two answers"),
        ("rating ~ a", {"family": "ordinal"}, "use --family linear"),
        ("side ~ a - 1", {"family": "ordinal"}, "thresholds are the model's intercept"),
        ("rating ~ a", {"family": "poisson"}, "no family “poisson”"),
    ],
)
def test_what_cannot_be_fitted_is_explained(formula, options, message):
    table = linear_design(1).assign(copy=lambda t: 2 * t["rating"], side=lambda t: t["item"] % 2)

    with pytest.raises(InputError, match=message):
        sayso.fit(table, formula, **{"family": "linear"} | options)
