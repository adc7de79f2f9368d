import numpy as np
import pytest
from scipy import stats

from sayso.stats import sampling
from sayso.stats.means import Means
from sayso.stats.sampling import Sampling
from sayso.stats.statistic import Spread

RNG = np.random.default_rng(3)
WHO, WHAT = np.divmod(np.arange(12 * 8), 8)
VALUES = RNG.normal(size=96) + RNG.normal(size=12)[WHO] + RNG.normal(size=8)[WHAT]
NOBODY = np.full(96, -1)


def ids(participant=NOBODY, item=NOBODY):
    return {"participant": participant, "item": item}


def test_the_two_way_variance_is_the_published_formula():
    crossed = Sampling(np.zeros(96, int), 1, ids(WHO, WHAT))
    variances = {"participant": [4.0, 4.0], "item": [2.0, 0.5], "trial": [1.0, 3.0]}
    plain, floored = crossed.spreads({k: np.array(v) for k, v in variances.items()}, [0])

    assert (plain.se**2, plain.df) == pytest.approx((4 * 12 / 11 + 2 * 8 / 7 - 1, 7))
    assert floored.se**2 == pytest.approx(4)


def test_by_participant_a_contrast_of_means_is_the_paired_t_test():
    cells = WHAT % 2
    effect = Means(VALUES, Sampling(cells, 2, ids(WHO))).contrast({0: 1, 1: -1})
    table = VALUES.reshape(12, 8)
    expected = stats.ttest_rel(table[:, ::2].mean(axis=1), table[:, 1::2].mean(axis=1))

    assert (effect.statistic, effect.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert (effect.low, effect.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_with_items_nested_in_conditions_it_is_the_two_sample_t_test():
    effect = Means(VALUES, Sampling(WHAT % 2, 2, ids(item=WHAT))).contrast({0: 1, 1: -1})
    item_means = VALUES.reshape(12, 8).mean(axis=0)

    assert effect.p == pytest.approx(stats.ttest_ind(item_means[::2], item_means[1::2]).pvalue)


def test_nested_items_are_resampled_within_their_condition():
    nested = Sampling(WHAT % 2, 2, ids(item=WHAT))
    (tables,) = nested.resample((VALUES > 0).astype(int), 2, 200, np.random.default_rng(0)).values()

    assert set(tables.sum(axis=1).ravel()) == {48}
    assert tables[0, 0].std() > 0


@pytest.mark.parametrize("block", [sampling._BLOCK, 40])
def test_resampled_counts_vary_as_theory_says_in_one_block_or_many(block, monkeypatch):
    monkeypatch.setattr(sampling, "_BLOCK", block)
    yes = (VALUES > 0).astype(int)
    drawn = Sampling(np.zeros(96, int), 1, ids(WHO, WHAT)).resample(
        yes, 2, 4000, np.random.default_rng(0)
    )

    # A sum of n draws has n times the variance of what is drawn.
    table = yes.reshape(12, 8)
    expected = {
        "participant": 12 * table.sum(1).var(),
        "item": 8 * table.sum(0).var(),
        "trial": 96 * yes.var(),
    }
    assert {name: t[0, 1].var() for name, t in drawn.items()} == pytest.approx(expected, rel=0.08)


def test_intervals_of_shares_and_ratios_stay_in_their_range():
    share, ratio = Spread(0.1).interval(0.97, "share"), Spread(1).interval(0.5, "ratio")

    assert 0 < share.low < 0.97 < share.high < 1
    assert 0 < ratio.low < 0.5 < ratio.high


def test_a_small_group_of_participants_sets_the_degrees_of_freedom():
    variances = {"participant": np.ones(1)}
    (three,), (one,) = (
        Sampling((n > WHO) * 1, 2, ids(WHO)).spreads(variances, [0, 1]) for n in (3, 1)
    )

    # Welch's degrees of freedom, for groups of 3 and 9 with equal variances.
    assert three.df == pytest.approx(
        stats.ttest_ind([-1, 0, 1], [-1] * 4 + [0] + [1] * 4, equal_var=False).df
    )
    assert one.test(1.0).p is None
