"""Counts are from Dillon and Wagers (2019); expected values from R's pROC 1.18 and ordinal."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu, norm

import sayso
from sayso.stats.sdt import curves
from sayso.stats.sdt.detection import chi_square
from sayso.stats.sdt.fitting import fit_curve, g_squared
from tests.needs import shared_file

GRAMMATICAL = [51, 53, 16, 13, 78, 146]
UNGRAMMATICAL = [123, 90, 23, 15, 60, 43]
TABLE = np.array([UNGRAMMATICAL, GRAMMATICAL], dtype=float)[..., None]


def estimates(*statistics):
    return [statistic.estimate for statistic in statistics]


@pytest.mark.parametrize(
    ("hit", "miss", "false_alarm", "rejection", "d_prime", "criterion"),
    [
        (237, 120, 118, 236, 0.853763, 0.003846),
        (242, 115, 110, 248, 0.965379, 0.020935),
        (311, 46, 66, 293, 2.032649, -0.115512),
        (288, 71, 42, 315, 2.036439, 0.168612),
    ],
)
def test_the_chapters_four_d_primes(hit, miss, false_alarm, rejection, d_prime, criterion):
    result = sayso.analyze_counts(signal=[miss, hit], noise=[rejection, false_alarm])

    assert estimates(result.d_prime, result.criterion) == pytest.approx(
        [d_prime, criterion], abs=1e-6
    )


def test_the_chapters_roc():
    result = sayso.analyze_counts(signal=GRAMMATICAL, noise=UNGRAMMATICAL)
    zroc, uvsdt = result.zroc, result.uvsdt

    assert result.auc.estimate == pytest.approx(0.706302, abs=1e-6)
    assert estimates(zroc.intercept, zroc.slope, zroc.d_a, zroc.a_z) == pytest.approx(
        [0.760938, 0.828801, 0.828549, 0.721019], abs=1e-6
    )
    assert estimates(uvsdt.slope, uvsdt.d_a, uvsdt.a_z) == pytest.approx(
        [0.830292, 0.819953, 0.718973], abs=1e-5
    )
    assert result.notes == ()


@pytest.mark.parametrize(
    ("equal", "log_likelihood", "thresholds"),
    [
        (True, -1105.3762, [-0.340888, 0.255096, 0.405409, 0.513818, 1.091239]),
        (False, -1103.2182, [-0.388148, 0.252111, 0.415949, 0.534826, 1.179872]),
    ],
)
def test_the_chapters_likelihoods_and_thresholds(equal, log_likelihood, thresholds):
    fit = fit_curve(TABLE, curves.EQUAL if equal else curves.UNEQUAL)

    assert fit.log_likelihood[0] == pytest.approx(log_likelihood, abs=1e-4)
    assert fit.thresholds[:, 0] == pytest.approx(thresholds, abs=1e-5)


def test_a_result_below_chance_shows_as_one():
    result = sayso.analyze_counts(signal=UNGRAMMATICAL, noise=GRAMMATICAL)

    assert estimates(result.auc, result.d_prime, result.uvsdt.d_a) == pytest.approx(
        [1 - 0.706302, -0.853763, -0.819953], abs=1e-5
    )
    assert "below chance" in result.notes[0]


def test_a_point_that_nobody_used_changes_nothing():
    result = sayso.analyze_counts(
        signal=[0, 51, 53, 0, 16, 13, 78, 146, 0], noise=[0, 123, 90, 0, 23, 15, 60, 43, 0]
    )

    assert estimates(result.auc, result.zroc.d_a, result.uvsdt.d_a) == pytest.approx(
        [0.706302, 0.828549, 0.819953], abs=1e-5
    )


def test_a_perfect_score_gets_half_a_trial_and_says_so():
    result = sayso.analyze_counts(signal=[0, 0, 4, 5], noise=[6, 3, 0, 0])

    # H = 9.5 / 10 and F = 0.5 / 10; a normal table has z(.95) = 1.6449.
    assert result.d_prime.estimate == pytest.approx(2 * 1.6449, abs=1e-3)
    assert estimates(result.auc, result.zroc.d_a, result.uvsdt.d_a) == [1, None, None]
    assert all(
        words in " ".join(result.notes) for words in ("half a trial", "No maximum-l", "No interval")
    )


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=2, max_size=8))
def test_auc_is_mann_whitneys_u_and_what_is_missing_has_a_reason(pairs):
    signal, noise = np.array(pairs).T
    signal[0] += 1
    noise[-1] += 1
    result = sayso.analyze_counts(signal=list(signal), noise=list(noise))

    points = np.arange(len(pairs))
    with np.errstate(all="ignore"):
        u = mannwhitneyu(points.repeat(signal), points.repeat(noise)).statistic
    assert result.auc.estimate == pytest.approx(u / signal.sum() / noise.sum())
    if None in estimates(result.zroc.d_a, result.uvsdt.d_a):
        assert any("No " in note or "need" in note for note in result.notes)


@pytest.mark.parametrize(
    ("signal", "noise"), [([1, 2], [1, 2, 3]), ([1], [1]), ([0, 0], [1, 1]), ([-1, 3], [1, 1])]
)
def test_impossible_counts_are_refused(signal, noise):
    with pytest.raises(sayso.InputError):
        sayso.analyze_counts(signal=signal, noise=noise)


def test_the_chapters_delong_interval_partial_auc_and_likelihood_ratio():
    result = sayso.analyze_counts(signal=GRAMMATICAL, noise=UNGRAMMATICAL, method="delong")

    assert (result.auc.low, result.auc.high) == pytest.approx((0.669065, 0.743539), abs=1e-6)
    partial = estimates(result.partial_auc, result.partial_auc_mcclish)
    assert partial == pytest.approx([0.060929, 0.613693], abs=1e-6)
    test = result.variance_test
    assert (test.statistic, test.p) == pytest.approx((4.31609, 0.03775), abs=1e-5)
    assert result.evsdt.d_a.estimate == pytest.approx(0.820537, abs=1e-5)
    assert result.criteria[0].estimate == pytest.approx(-0.388148, abs=1e-5)


def test_459_individual_rocs_fit_as_in_mptinrs_manual():
    rows = np.loadtxt(
        shared_file("trials/roc6_counts.csv"), delimiter=",", skiprows=1, usecols=range(12)
    )
    counts = np.array([rows[:, 6:].T, rows[:, :6].T])
    g2, df = g_squared(counts, fit_curve(counts, curves.UNEQUAL))

    assert g2.sum() == pytest.approx(1820.57, abs=0.5)
    assert sum(chi_square(value, df).p < 0.05 for value in g2) == pytest.approx(50, abs=1)


def expected_counts(*parts, cuts=(-0.8, 0, 0.7, 1.4, 2.2, 3)):
    """Of 5,000 trials, from normal parts given as share, mean and SD."""
    below = sum(share * norm.cdf(cuts, mean, sd) for share, mean, sd in parts)
    return np.round(5000 * np.diff(below, prepend=0, append=1)).astype(int).tolist()


@pytest.mark.parametrize(
    ("side", "signal", "noise"),
    [
        ("signal", [(0.6, 2.5, 1), (0.4, 0, 1)], [(1, 0, 1)]),
        ("noise", [(1, 2.5, 1)], [(0.6, 0, 1), (0.4, 2.5, 1)]),
    ],
)
def test_a_planted_mixture_is_found_on_its_side(side, signal, noise):
    result = sayso.analyze_counts(signal=expected_counts(*signal), noise=expected_counts(*noise))
    mixture = result.mixture

    assert (result.shape, mixture.side) == ("mixture", side)
    assert estimates(mixture.share, mixture.distance) == pytest.approx([0.6, 2.5], abs=0.01)
    assert mixture.share.low < 0.6 < mixture.share.high
    assert mixture.g2.statistic < 0.1


def test_ratings_piled_at_both_ends_by_the_scale_are_no_mixture():
    narrow = (0.1, 0.3, 0.5, 0.7, 0.9)
    signal, noise = (expected_counts(part, cuts=narrow) for part in [(1, 0.8, 1.3), (1, 0, 1)])
    result = sayso.analyze_counts(signal=signal, noise=noise)

    assert min(signal[0], signal[-1]) > 3 * max(signal[1:-1])
    assert result.shape == "straight"
    assert result.curvature.estimate == pytest.approx(0, abs=0.02)


def test_the_correction_for_a_perfect_rate_never_reverses_the_sign():
    result = sayso.analyze_counts(signal=[0, 8], noise=[4, 196])

    assert result.d_prime.estimate > 0
    assert result.hit_rate.low == pytest.approx(0.6756, abs=1e-4)  # R's prop.test, uncorrected.
