"""Expected values are from R's pROC 1.18.0."""

import json

import numpy as np
import pandas as pd
import pytest

import sayso
from sayso.design.experiments import simulate_experiment
from sayso.stats.sdt import venkatraman
from tests.needs import shared_file
from tests.reference import R, design

CONTRAST = {"signal": {"a": "good"}, "by": "b"}


def simulated(people=24, items=16, seed=0, **truth):
    data = simulate_experiment(
        sayso.Assumptions(**{"difference": 0} | truth), people, items, np.random.default_rng(seed)
    )
    columns = {"participant": data.participants, "item": data.items, "rating": data.points + 1}
    levels = {"a": np.where(data.cells % 2, "good", "bad"), "b": np.where(data.cells < 2, "x", "y")}
    return pd.DataFrame(columns | levels)


@pytest.mark.parametrize("method", ["delong", "delong-paired"])
def test_delongs_tests_match_proc(method):
    (test,) = sayso.compare(design(1), **CONTRAST, method=method)
    r = R["rocs"][method.replace("-", "_")]

    assert (test.difference.statistic, test.difference.p) == pytest.approx(
        (r["statistic"], r["p"]), abs=1e-6
    )


def test_delong_on_simulated_2x2x2():
    trials = sayso.read_results(shared_file("trials/simulated_2x2x2.csv"), where={"whp": "bare"})
    (test,) = sayso.compare(trials, signal={"grammaticality": "gram"}, by="vp", method="delong")

    assert (test.a, test.b) == ({"vp": "filled"}, {"vp": "gap"})
    assert test.difference.statistic == pytest.approx(6.459642, abs=1e-6)


def test_venkatramans_tests_match_proc_without_ties():
    trials = design(1).astype({"participant": int, "item": int}).sort_values(["a", "participant"])
    untied = trials["response"] + (trials["participant"] * 37 + trials["item"] * 101) % 997 / 1000
    ranks = untied.rank(method="dense").to_numpy(int)
    signal, long = (trials["a"] == "good").to_numpy(), (trials["b"] == "long").to_numpy()
    rng = np.random.default_rng(0)
    found = {
        "venkatraman": venkatraman.unpaired(ranks, signal, long, 2000, rng),
        "venkatraman_paired": venkatraman.paired(
            ranks[long], ranks[~long], signal[long], 2000, rng
        ),
    }

    for name, effect in found.items():
        # Unpaired, pROC leaves out the strip below the lowest rating, of area (1/192)².
        assert effect.statistic == pytest.approx(R["rocs"][name]["statistic"], abs=3e-5)
        assert effect.p == pytest.approx(R["rocs"][name]["p"], abs=0.04)  # Both are Monte Carlo.


@pytest.mark.parametrize("method", ["venkatraman", "venkatraman-paired"])
def test_venkatraman_tells_different_curves_apart(method):
    tests = sayso.compare(simulated(difference=1.5), **CONTRAST, method=method, replicates=200)

    assert (tests[0].measure, tests[0].difference.p) == ("roc", pytest.approx(1 / 201))


def test_a_paired_test_needs_pairs():
    with pytest.raises(sayso.InputError, match="A paired test needs"):
        sayso.compare(design(3), **CONTRAST, method="delong-paired")


def test_partial_auc_takes_any_limit():
    long, _ = sayso.analyze(design(1), **CONTRAST, partial_auc=0.35, replicates=100).sdt

    assert long.partial_auc.estimate == pytest.approx(R["rocs"]["partial_auc_to_0.35"], abs=1e-7)


def test_resampling_trials_agrees_with_delong():
    (test,) = sayso.compare(design(1), **CONTRAST, method="trial", replicates=4000)

    assert test.difference.statistic == pytest.approx(R["rocs"]["delong"]["statistic"], rel=0.04)


def test_varying_items_fool_a_test_of_trials_but_not_the_default():
    rejections = {"two-way": 0, "trial": 0}
    for seed in range(60):
        trials = sayso.read_results(simulated(48, 16, seed, item_sd=0.8))
        for method in rejections:
            (test,) = sayso.compare(trials, **CONTRAST, method=method, replicates=200)
            rejections[method] += test.difference.is_significant

    # Of 60 true nulls a 5% test rejects more than 8 once in 350 runs.
    assert rejections["two-way"] <= 8 < rejections["trial"]


@pytest.mark.parametrize(
    ("columns", "method", "words"),
    [
        ([], "two-way", "participants and items"),
        (["item"], "participant", "participants only, since"),
        (["participant"], "item", "items only, since"),
        (["participant", "item"], "trial", "independent, since"),
    ],
)
def test_the_default_falls_back_and_says_so(columns, method, words):
    analysis = sayso.analyze(simulated().drop(columns=columns), **CONTRAST, replicates=100)

    assert analysis.sdt[0].method == analysis.comparisons[0].method == method
    assert words in analysis.intervals[0]


def test_one_participant_falls_back_to_items_and_cannot_be_resampled():
    trials = simulated(8, 64).assign(participant="only")

    assert sayso.analyze(trials, **CONTRAST, replicates=100).sdt[0].method == "item"
    with pytest.raises(sayso.InputError, match="two or more participants"):
        sayso.analyze(trials, **CONTRAST, method="participant")


def test_every_statistic_has_an_interval_around_it():
    analysis = sayso.analyze(simulated(48, 32), **CONTRAST, replicates=200)
    frames = [result.to_frame() for result in (*analysis.sdt, analysis.comparisons)]
    frame = pd.concat([*frames, analysis.to_frame("conditions"), analysis.to_frame("interactions")])
    # A slope fixed at 1, and a share or an SD at its bound, do not vary.
    frame = frame[
        ~frame["measure"].isin(["log", "evsdt_slope", "zroc_equal_slope", "mixture_share"])
        & ~frame["measure"].str.match("hierarchical_(mixture_share|.*_sd)")
    ]

    assert len(frame) > 80
    assert ((frame["low"] < frame["estimate"]) & (frame["estimate"] < frame["high"])).all()
    assert all(low < high for _, low, high in analysis.sdt[0].band[5:-5])


def test_the_order_of_the_rows_changes_nothing():
    trials = simulated()
    first, second = (sayso.compare(t, **CONTRAST).tests for t in (trials, trials[::-1]))

    assert first == second


def test_holms_correction_takes_the_pairs_of_one_measure():
    tests = sayso.compare(
        design(6), signal={"a": "good"}, by="c", measures=["auc", "d_prime"], holm=True
    )
    smallest = min(tests.tests[:3], key=lambda test: test.difference.p)

    assert len(tests) == 6
    assert smallest.p_holm == pytest.approx(min(1, 3 * smallest.difference.p))


def test_a_participants_own_measures_are_those_of_their_trials_alone():
    trials = simulated(4, 400)
    person = sayso.analyze(trials, **CONTRAST, per_participant=True, replicates=100).individuals[2]
    alone = sayso.analyze(trials.query("participant == 2"), **CONTRAST, method="trial").sdt[0]

    assert (person.participant, person.group, person.n_signal) == ("2", {"b": "x"}, 100)
    for wald, resampled in [
        (person.d_prime, alone.d_prime),
        (person.auc, alone.auc),
        (person.d_a, alone.uvsdt.d_a),
    ]:
        assert wald.estimate == pytest.approx(resampled.estimate)
        assert wald.high - wald.low == pytest.approx(resampled.high - resampled.low, rel=0.12)


@pytest.mark.parametrize("seed", range(12))
def test_tiny_and_extreme_data_gives_numbers_or_reasons_but_never_nan(seed):
    rng = np.random.default_rng(seed)
    trials = simulated(4, 8, seed, d_a=rng.choice([-4, 0, 1, 5]), points=int(rng.choice([2, 3, 6])))
    trials = trials.sample(int(rng.integers(8, 33)), random_state=seed)
    analysis = sayso.analyze(trials, **CONTRAST, per_participant=True, replicates=100)

    json.dumps(analysis.to_dict(), allow_nan=False)
    assert "nan" not in repr(analysis).lower().split()
    for result in analysis.sdt:
        assert result.uvsdt.d_a.low is not None or result.notes
