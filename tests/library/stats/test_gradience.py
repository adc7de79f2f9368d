"""Entropy, α and one-against-the-rest for the SMOG ratings of Lau, Clark and Lappin (2017).

One against the rest is the published figure, except for eswiki (printed as 0.701) and adger (not
printed). Those two and the other measures were recomputed outside this project.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sayso
from sayso.stats.dip import dip, dip_p
from sayso.stats.scale import Scale, Scores
from sayso.stats.two_class import fit_two_classes
from tests.needs import shared_file
from tests.reference import DIPS


def gradience_of(ratings, sentences, **columns):
    trials = pd.DataFrame({"item": sentences, "rating": ratings} | columns)
    return sayso.compare_gradience({"all": trials}).gradience[0]


@pytest.mark.parametrize(
    ("name", "sentences", "ratings", "one_vs_rest", "entropy", "alpha"),
    [
        ("bnc", 2500, 39_084, 0.667, 1.9686, 0.4781),
        ("enwiki", 2500, 40_679, 0.741, 1.9182, 0.5780),
        ("dewiki", 500, 7405, 0.773, 1.9980, 0.6268),
        ("eswiki", 500, 7150, 0.695, 1.9425, 0.5250),
        ("adger", 100, 1977, 0.796, None, 0.6538),
    ],
)
def test_smog_four_point_ratings(name, sentences, ratings, one_vs_rest, entropy, alpha):
    trials = sayso.read_results(shared_file(f"smog/{name}.csv"), where={"MOP": "MOP4"})
    analysis = sayso.analyze(trials)
    (result,) = analysis.gradience

    assert (analysis.n.items, analysis.n.trials) == (sentences, ratings)
    assert result.one_vs_rest.estimate == pytest.approx(one_vs_rest, abs=0.005)
    assert result.alpha.estimate == pytest.approx(alpha, abs=5e-5)
    if entropy:
        assert result.entropy_bits.estimate == pytest.approx(entropy, abs=5e-5)


def test_stacked_scales_are_never_pooled():
    analysis = sayso.analyze(shared_file("smog/adger.csv"), by="language")
    entropies = {tuple(g.group.values()): g.entropy_bits.estimate for g in analysis.gradience}

    assert len(entropies) == 6
    assert entropies["MOP4", "adger-bad"] == pytest.approx(1.7618, abs=5e-5)
    assert entropies["MOP4", "adger-good"] == pytest.approx(1.1679, abs=5e-5)


def test_alpha_matches_krippendorffs_worked_example():
    # Krippendorff (2011), "Computing Krippendorff's alpha-reliability": ordinal α is 0.815.
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    ratings = np.array([float(rating) for unit in units for rating in unit])
    sentences = np.repeat(np.arange(len(units)), [len(unit) for unit in units])

    assert gradience_of(ratings, sentences).alpha.estimate == pytest.approx(0.815, abs=5e-4)


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"rating": [1, 2, 3]}, "--item"),
        ({"item": [1, 2, 3], "rating": [1, 2, 3]}, "twice"),
        ({"item": [1, 2, 3] * 2, "rating": [4] * 6}, "do not vary"),
    ],
)
def test_agreement_that_cannot_be_computed_has_a_reason(columns, reason):
    (result,) = sayso.analyze(pd.DataFrame(columns)).gradience

    assert result.one_vs_rest.estimate is None
    assert reason in result.notes[0]


def test_kappa_of_the_cola_annotators():
    trials = sayso.read_results(shared_file("trials/cola_annotators.tsv"))

    # From shared/statistics.md.
    assert sayso.analyze(trials).gradience[0].kappa.estimate == pytest.approx(0.740316, abs=1e-6)


def test_kappa_gives_sentences_equal_weight_and_ignores_those_rated_once():
    points = np.array([0, 0, 1, 1, 1, 0] * 2 + [1])
    sentences = np.array([0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 4])

    # By hand: pairs agree (1 + 3/6) / 2 = 3/4, and by chance (5/8)² + (3/8)² = 17/32.
    assert gradience_of(points, sentences).kappa.estimate == pytest.approx(7 / 15)
    assert gradience_of(np.zeros(13), sentences).kappa.estimate is None


def test_bnc_across_scales_and_with_length():
    analysis = sayso.analyze(shared_file("smog/bnc.csv"))
    found = {(c.a, c.b): round(c.r.estimate, 3) for c in analysis.correlations}

    assert found == {("MOP2", "MOP4"): 0.918, ("MOP2", "MOP100"): 0.933, ("MOP4", "MOP100"): 0.942}
    assert [round(g.length_r.estimate, 2) for g in analysis.gradience] == [-0.09, -0.13, -0.13]


def test_enwiki_has_its_dip_and_more_than_two_classes_and_a_curve_for_each_pivot():
    trials = sayso.read_results(shared_file("smog/enwiki.csv"))
    analysis = sayso.analyze(trials, signal={"language": "en"}, replicates=100)
    (result,), ratings = analysis.gradience, dict(list(trials.groupby("language")["response"]))

    assert round(result.dip.estimate, 4) == 0.0204
    assert result.two_classes.p < 0.001
    for path in analysis.by_noise:
        sides = ratings["en"], ratings[path.group["language"]]
        assert path.auc.estimate == pytest.approx(
            stats.mannwhitneyu(*sides).statistic / len(sides[0]) / len(sides[1])
        )
    assert len(analysis.by_noise) == 4
    # The file has each sentence's mean beside its ratings.
    given = trials.drop_duplicates("item")["mean_rating"].astype(float)
    assert analysis.sentences["mean"].tolist() == pytest.approx(given.tolist())


def test_the_rater_filter_drops_47_of_199_raters():
    trials = sayso.read_results(shared_file("results/mturk_batch.csv"))
    trials["kind"] = np.where(trials["item"].astype(int) < 10_000, "original", "translated")
    analysis = sayso.analyze(
        trials, signal={"kind": "original"}, filter_raters=True, replicates=100
    )

    assert (analysis.n.participants, analysis.everyone.n.participants) == (199 - 47, 199)
    assert "35 for rejecting originals, and 12 more" in " ".join(analysis.notices)


@pytest.mark.parametrize("case", DIPS, ids=range(len(DIPS)))
def test_the_dip_and_its_p_match_r(case):
    found = dip(np.array(case["values"], dtype=float))

    assert found == pytest.approx(case["dip"], abs=1e-9)
    assert dip_p(found, len(case["values"])) == pytest.approx(min(case["p"], 0.99), abs=0.03)


@pytest.mark.parametrize(("gap", "bias"), [(2.5, 0.0), (1.0, 0.5), (2.0, 0.5)])
def test_the_two_class_test_keeps_its_level_on_simulated_binary_data(gap, bias):
    rng, scale = np.random.default_rng(1), Scale(tuple("1234"), (1, 2, 3, 4), 2, "")
    what = np.arange(100).repeat(10)
    who = what % 4 * 10 + np.tile(np.arange(10), 100)  # Four lists, each with raters of its own.

    def rejects(goodness):
        felt = goodness[what] + rng.normal(0, bias, 40)[who] + rng.normal(size=1000)
        points = np.searchsorted([-0.8, 0, 0.8], felt)
        return fit_two_classes(Scores(scale, points, points + 1.0), what, who, rng).p < 0.05

    # At a true 5%, more than 14 of 150 has a binomial probability of 0.008.
    assert sum(rejects(gap * (rng.integers(2, size=100) - 0.5)) for _ in range(150)) <= 14
    assert sum(rejects(rng.normal(0, 1.5, 100)) for _ in range(20)) >= 16


def test_agreement_equals_the_long_way_round():
    rng = np.random.default_rng(0)
    table = np.clip(np.round(rng.normal(2.5, 0.8, (60, 1)) + rng.normal(0, 0.8, (60, 6))), 1, 4)
    result = gradience_of(
        table.ravel(), np.arange(60).repeat(6), participant=np.tile(list("abcdef"), 60)
    )
    means = table.mean(axis=1)

    halves = [rng.permuted(table, axis=1).reshape(60, 2, 3).mean(axis=2) for _ in range(500)]
    half = np.mean([stats.pearsonr(*each.T).statistic for each in halves])
    own = [stats.pearsonr(column, (6 * means - column) / 5).statistic for column in table.T]
    assert result.split_half.estimate == pytest.approx(2 * half / (1 + half), abs=0.01)
    assert result.rater_vs_rest.estimate == pytest.approx(np.mean(own))
    assert result.middle_share.estimate == pytest.approx(np.mean((means >= 2) & (means <= 3)))
    for name in (
        "entropy_bits",
        "middle_share",
        "one_vs_rest",
        "rater_vs_rest",
        "split_half",
        "alpha",
        "kappa",
    ):
        found = getattr(result, name)
        assert found.low < found.estimate < found.high


def test_two_runs_are_correlated_by_their_texts_with_about_fishers_interval():
    rng = np.random.default_rng(0)
    first = rng.normal(50, 10, 400)
    second, texts = first + rng.normal(0, 10, 400), [f"Sentence {n}." for n in range(400)]
    runs = {
        "a": pd.DataFrame({"item": range(400), "text": texts, "rating": first}),
        "b": pd.DataFrame({"item": range(400, 800), "text": texts, "rating": second}),
    }
    (found,), expected = sayso.compare_gradience(runs).correlations, stats.pearsonr(first, second)

    assert found.r.estimate == pytest.approx(expected.statistic)
    assert (found.r.low, found.r.high) == pytest.approx(expected.confidence_interval(), abs=0.01)


def test_datasets_that_share_only_item_numbers_are_not_correlated():
    runs = {name: pd.DataFrame({"item": range(9), "rating": range(9)}) for name in "ab"}

    assert sayso.compare_gradience(runs).correlations == ()


def test_a_comparison_reads_each_dataset_as_its_own_analysis_does():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(
        [
            (rater, item, kind, unit * np.exp(rng.normal(kind == "good", 0.3)))
            for rater, unit in enumerate([1, 10, 100, 1000])
            for item in range(8)
            for kind in ("good", "bad")
        ],
        columns=["participant", "item", "kind", "rating"],
    )
    own = {"task": "magnitude", "signal": {"kind": "good"}}
    (found,) = sayso.compare_gradience({"a": trials}, options={"a": own}).gradience

    assert len(found.means) == 16
    assert found.alpha.estimate == sayso.analyze(trials, **own).gradience[0].alpha.estimate > 0.5
    with pytest.raises(sayso.InputError, match="forced choice has no ratings"):
        sayso.compare_gradience({"a": trials}, options={"a": {"task": "forced-choice"}})


def test_perfect_agreement_is_given_as_the_reason_for_no_two_class_test():
    items = list(range(12)) * 4

    assert "no noise" in gradience_of([1 + 3 * (n % 2) for n in items], items).notes[0]
