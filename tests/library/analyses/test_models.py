"""Expected values are from R's ordinal 2022.11-16."""

import json

import numpy as np
import pandas as pd
import pytest

import sayso
from sayso.stats.regression import optimise
from tests.library.analyses.test_full import chapter_trials
from tests.needs import shared_file
from tests.reference import R, design

FIXED = "rating ~ grammaticality*vp*whp"


def sds(model):
    return {effects.group: list(effects.sd.values()) for effects in model.random}


def pair(coefficient):
    return coefficient.estimate, coefficient.se


@pytest.mark.parametrize("r", R["models"], ids=lambda r: f"{r['design']}-{r['link']}")
def test_simulated_designs_agree_with_r(r):
    options = {name: r[name] for name in ("scale", "link", "coding")}
    model = sayso.fit(design(r["design"]), r["formula"], **options)
    frame = (
        model.to_frame()
        .set_index("part")
        .loc[["threshold", "location"] + ["scale"] * bool(r["scale"])]
    )
    # Mixed models get the looser bounds: R's optimiser stops that far from the maximum.
    is_mixed = bool(r["sds"])
    # With both a scale and a random term, R's is the exact integral and not Laplace's.
    bound = 0.02 if is_mixed and r["scale"] else 0.01 if is_mixed else 1e-4

    assert model.converged
    assert list(frame["term"]) == r["names"]
    assert model.log_likelihood == pytest.approx(r["log_likelihood"], abs=bound)
    assert list(frame["estimate"]) == pytest.approx(r["estimates"], abs=1e-3 if is_mixed else 1e-4)
    assert list(frame["se"]) == pytest.approx(r["errors"], abs=1e-3 if is_mixed else 1e-4)
    assert {frozenset(group.split(":")): found for group, found in sds(model).items()} == {
        frozenset(group.split(":")): pytest.approx(list(found.values()), abs=1e-3)
        for group, found in dict(r["sds"]).items()
    }


def test_the_chapters_equal_and_unequal_variance_models():
    equal = sayso.fit(chapter_trials(), "rating ~ kind")
    unequal = sayso.fit(chapter_trials(), "rating ~ kind", scale="kind")

    assert pair(equal.coefficients["kindgood"]) == pytest.approx((0.820537, 0.082885), abs=1e-5)
    assert pair(unequal.coefficients["kindgood"]) == pytest.approx((0.907627, 0.101914), abs=1e-5)
    assert pair(unequal.scale["kindgood"]) == pytest.approx((0.185978, 0.089783), abs=1e-5)
    assert (equal.log_likelihood, unequal.log_likelihood) == pytest.approx(
        (-1105.3762, -1103.2182), abs=1e-4
    )


def test_sprouses_wh_island():
    trials = sayso.read_results(
        shared_file("trials/sprouse2012_islands.csv"), where={"subdesign": "wh"}
    )
    model = sayso.fit(trials, "raw.judgment ~ structure*distance + (1|subject) + (1|item)")

    assert model.log_likelihood == pytest.approx(-1767.510, abs=0.01)
    assert pair(model.coefficients["structurenon:distancematrix"]) == pytest.approx(
        (-0.81145, 0.17690), abs=1e-3
    )
    assert sds(model) == {
        "subject": pytest.approx([0.48204], abs=1e-3),
        "item": pytest.approx([0.22482], abs=1e-3),
    }


def test_simulated_2x2x2_with_intercepts():
    model = sayso.fit(
        shared_file("trials/simulated_2x2x2.csv"), f"{FIXED} + (1|participant) + (1|item)"
    )
    ungram = model.coefficients["grammaticalityungram"]

    # By default clmm stops at its iteration limit, with −1.67472 and a log-likelihood of
    # −3944.63845. Restarted from there it reaches −1.67563 and −3944.63814, still climbing.
    assert ungram.estimate == pytest.approx(-1.67563, abs=1e-3)
    assert -3944.63814 < model.log_likelihood < -3944.628
    assert ungram.se == pytest.approx(0.08885, abs=1e-3)
    assert sds(model) == {
        "participant": pytest.approx([0.29678], abs=1e-3),
        "item": pytest.approx([0.28661], abs=1e-3),
    }


def test_simulated_2x2x2_with_slopes():
    slopes = "(1 + grammaticality|participant) + (1 + grammaticality|item)"
    model = sayso.fit(shared_file("trials/simulated_2x2x2.csv"), f"{FIXED} + {slopes}")

    assert model.log_likelihood == pytest.approx(-3933.432, abs=0.01)
    assert pair(model.coefficients["grammaticalityungram"]) == pytest.approx(
        (-1.71205, 0.10401), abs=1e-3
    )
    assert sds(model) == {
        "participant": pytest.approx([0.28755, 0.31872], abs=1e-3),
        "item": pytest.approx([0.27279, 0.22698], abs=1e-3),
    }


def test_a_baseline_turns_the_coefficient_round():
    model = sayso.fit(chapter_trials(), "rating ~ kind", baseline={"kind": "good"})

    assert model.coefficients["kindbad"].estimate == pytest.approx(-0.820537, abs=1e-5)


def test_uncorrelated_slopes_are_two_terms():
    trials = design(3)
    double_bar = sayso.fit(trials, "rating ~ x + (1 + x || participant)")
    two_terms = sayso.fit(trials, "rating ~ x + (1 | participant) + (0 + x | participant)")

    assert double_bar.parameters == 3 + 1 + 2
    assert double_bar.log_likelihood == pytest.approx(two_terms.log_likelihood)


def test_separation_is_reported_and_gets_no_standard_error():
    trials = pd.DataFrame(
        {"kind": list("aaaabbbbcccc"), "rating": [1, 2, 3, 2, 1, 3, 2, 2, 3, 3, 3, 3]}
    )
    model = sayso.fit(trials, "rating ~ kind")

    assert not model.converged
    assert model.warnings[0].startswith("Separation: “kindc”")
    assert model.coefficients["kindc"].se is None
    assert model.coefficients["kindb"].se > 0
    json.dumps(model.to_dict(), allow_nan=False)


def test_a_singular_fit_is_reported():
    same_for_all = pd.DataFrame(
        {"participant": np.repeat(range(8), 6), "rating": [1, 2, 2, 3, 3, 4] * 8}
    )
    model = sayso.fit(same_for_all, "rating ~ 1 + (1 | participant)")

    assert (model.converged, model.singular, sds(model)) == (True, True, {"participant": [0]})
    assert "Singular fit for “participant”" in repr(model)


def test_a_fit_that_stops_short_says_so(monkeypatch):
    monkeypatch.setattr(optimise, "_MAX_ROUNDS", 0)
    monkeypatch.setattr(optimise, "_NEWTON_STEPS", 0)
    model = sayso.fit(design(1), "rating ~ a + (1 | item)")

    assert not model.converged
    assert "did not converge" in model.warnings[0]


def test_a_scale_that_collapses_is_no_converged_fit():
    trials = pd.DataFrame({"kind": list("aaaaaabbbbbb"), "rating": [1, 2, 3, 1, 2, 3] + [2] * 6})

    assert not sayso.fit(trials, "rating ~ kind", scale="kind").converged


def test_an_empty_cell_drops_its_coefficient_with_a_warning():
    trials = design(1).query("not (a == 'good' and b == 'short')")
    model = sayso.fit(trials, "rating ~ a * b")

    assert list(model.coefficients) == ["agood", "bshort"]
    assert "Dropped “agood:bshort”" in model.warnings[0]


def test_a_stored_model_comes_back_whole():
    model = sayso.fit(design(3), "rating ~ a + (1 + a | item)", scale="a")

    assert sayso.OrdinalModel.from_dict(json.loads(json.dumps(model.to_dict()))) == model


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("rating ~ kind", {}, "no column “kind”"),
        ("rating ~ a + text", {}, "no values for “text”"),
        ("rating ~ design", {}, "one value only"),
        ("rating ~ rating", {}, "both sides"),
        ("a ~ b", {}, "must hold numbers"),
        ("rating ~ b + (1 | a)", {}, "three or more"),
        ("rating ~ a + (1 | item) + (a | item)", {}, "twice"),
        ("rating ~ factor(participant) * factor(item)", {}, "more than 200"),
        ("rating ~ a", {"link": "cloglog"}, "no link “cloglog”"),
        ("rating ~ a", {"scale": "(1 | item)"}, "plain terms"),
    ],
)
def test_a_model_that_makes_no_sense_is_explained(formula, options, message):
    with pytest.raises(sayso.InputError, match=message):
        sayso.fit(design(1), formula, **options)


def test_the_analysis_can_fit_the_model_that_its_design_calls_for():
    model = sayso.analyze(
        design(3), signal={"a": "good"}, by="b", model="auto", replicates=100
    ).model

    assert model.formula == "rating ~ b * a + (1 + b * a | participant) + (1 + b * a | item)"
    assert (model.converged, model.coding) == (True, "sum")
