"""Entropy, α and one-against-the-rest for the SMOG ratings of Lau, Clark and Lappin (2017).

One against the rest is the published figure, except for eswiki (printed as 0.701) and adger (not
printed). Those two and the other measures were recomputed outside this project.
"""

import numpy as np
import pandas as pd
import pytest

import sayso
from sayso.stats.gradience import fleiss_kappa, ordinal_alpha
from tests.needs import shared_file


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

    assert ordinal_alpha(ratings, sentences) == pytest.approx(0.815, abs=5e-4)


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
    points = np.array([0, 0, 1, 1, 1, 0, 1])
    sentences = np.array([0, 0, 1, 1, 1, 1, 2])

    # By hand: pairs agree (1 + 3/6) / 2 = 3/4, and by chance (5/8)² + (3/8)² = 17/32.
    assert fleiss_kappa(points, sentences) == pytest.approx(7 / 15)
    assert np.isnan(fleiss_kappa(np.zeros(7, dtype=int), sentences))
