import numpy as np
import pandas as pd
import pytest

import sayso
from tests.needs import shared_file

ISLANDS = "trials/sprouse2012_islands.csv"


def check_wh_island(result):
    # The means of Sprouse, Wagers and Phillips's (2012) own z-scores, and clmm's interaction.
    assert result.levels == {"structure": ("non", "island"), "distance": ("matrix", "embedded")}
    means = [mean.estimate for mean in result.z_means]
    assert means == pytest.approx([0.8716, 0.2235, 0.4694, -0.9138], abs=5e-5)
    assert result.z.estimate == pytest.approx(0.735, abs=5e-4)
    # clmm has random intercepts only, and equal variances, so its value can only be near.
    assert 0 < result.latent.low < 0.81145 < result.latent.high
    assert not result.scales_disagree


def test_an_island_design_is_found_in_its_file():
    trials = sayso.read_results(shared_file(ISLANDS), where={"subdesign": "wh"})

    check_wh_island(*sayso.analyze(trials).interactions)


def test_our_z_scores_are_the_published_ones():
    trials = sayso.read_results(shared_file(ISLANDS)).drop(columns="zscores")
    analysis = sayso.analyze(trials, by="subdesign", factors=["structure", "distance"])

    assert [result.group["subdesign"] for result in analysis.interactions] == [
        "adj",
        "np",
        "sub",
        "wh",
    ]
    check_wh_island(analysis.interactions[-1])


def two_by_two(means, cuts):
    rng = np.random.default_rng(0)
    who, what = np.divmod(np.arange(60 * 32), 32)
    cells = (who + what) % 4
    latent = np.array(means)[cells] + rng.normal(0, 0.3, 60)[who] + rng.normal(size=len(who))
    levels = {
        "size": np.where(cells // 2, "long", "short"),
        "kind": np.where(cells % 2, "bad", "good"),
    }
    return pd.DataFrame(
        {"participant": who, "item": what, "rating": np.searchsorted(cuts, latent) + 1} | levels
    )


def test_a_ceiling_fakes_an_interaction_and_the_report_warns():
    additive = two_by_two([3, 1.8, 1.8, 0.6], cuts=[-1, -0.5, 0, 0.5, 1, 1.5])
    analysis = sayso.analyze(additive)
    (result,) = analysis.interactions

    assert result.z.p < 0.001
    assert result.latent.low < 0 < result.latent.high
    assert "The scales disagree: the ratings show an interaction, but on the latent" in " ".join(
        repr(analysis).split()
    )


def test_a_true_interaction_is_recovered_and_a_baseline_turns_it_round():
    trials = two_by_two([1, 0.5, 0.5, -0.8], cuts=[-1.5, -0.75, 0, 0.75, 1.5])
    (result,) = sayso.analyze(trials).interactions
    (turned,) = sayso.analyze(trials, baseline={"size": "long"}).interactions

    assert 0 < result.latent.low < 0.8 < result.latent.high
    assert turned.raw.estimate == pytest.approx(-result.raw.estimate)


def test_a_missing_cell_and_a_constant_rater_are_named():
    trials = two_by_two([1, 0, 0, -1], cuts=[-1, 0, 1]).query("size == 'short' or kind == 'good'")
    trials.loc[trials["participant"] == 0, "rating"] = 2
    analysis = sayso.analyze(trials)

    assert analysis.interactions == ()
    assert "No interaction: a cell of the 2×2 design is empty." in analysis.notices
    assert "1 participant never varied, and got z-scores of 0." in analysis.notices


def test_a_cell_at_the_ceiling_has_no_latent_estimate_and_says_why():
    analysis = sayso.analyze(two_by_two([20, 0, 0, -1], cuts=[-1, 0, 1]))

    assert analysis.interactions[0].latent.estimate is None
    assert "No latent estimate" in repr(analysis)


def test_magnitudes_are_compared_as_logs_within_participants():
    rows = [("a", "low", 10), ("a", "mid", 100), ("a", "top", 1000), ("a", "top", 0)]
    rows += [("b", "low", 1), ("b", "mid", 2), ("b", "top", 4)]
    trials = pd.DataFrame(rows, columns=["participant", "condition", "rating"])
    analysis = sayso.analyze(trials, task="magnitude")

    # Each participant's estimates are in even ratios, so their logs are evenly spaced.
    assert [c.z.estimate for c in analysis.conditions] == pytest.approx([-1, 0, 1])
    assert analysis.conditions[1].log.estimate == pytest.approx(np.log(200) / 2)
    assert analysis.n.trials == 6
    assert "Left out 1 trial of 0 or less, which have no log." in analysis.notices


def test_a_slider_is_binned_for_signal_detection():
    trials = pd.DataFrame(
        {"kind": ["good"] * 50 + ["bad"] * 50, "rating": [*range(41, 91), *range(11, 61)]}
    )
    (result,) = sayso.analyze(trials, signal={"kind": "good"}, points=100).sdt

    assert result.signal_counts == (0, 0, 0, 0, 10, 10, 10, 10, 10, 0)
    assert (result.hit_rate.estimate, result.auc.estimate) == pytest.approx((0.8, 0.92))


def test_groups_of_people_get_their_own_means_and_a_blank_id_loses_no_z_scores():
    trials = (
        two_by_two([1, 0, 1, 0], cuts=[0.5]).drop(columns="size").astype({"participant": float})
    )
    trials["dialect"] = np.where(trials["participant"] < 30, "north", "south")
    trials["rating"] = np.where(trials["rating"] == 2, "yes", "no")
    trials.loc[0, "participant"] = None
    conditions = sayso.analyze(
        trials, signal={"kind": "good"}, by="dialect", replicates=100
    ).conditions
    shares = (trials["rating"] == "yes").groupby([trials["dialect"], trials["kind"]]).mean()

    assert [c.condition for c in conditions] == [
        "north_bad",
        "north_good",
        "south_bad",
        "south_good",
    ]
    assert [c.mean.estimate for c in conditions] == pytest.approx(list(shares))
    assert conditions[0].z.estimate < 0


def test_a_scale_may_start_at_zero():
    trials = pd.DataFrame({"kind": ["good", "good", "bad", "bad"], "rating": [4, 3, 0, 2]})

    assert sayso.analyze(trials, signal={"kind": "good"}, points=6).sdt[0].signal_counts == (
        0,
        0,
        0,
        1,
        1,
        0,
    )
