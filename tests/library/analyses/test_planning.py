import json

import numpy as np
import pytest
from scipy.stats import norm

import sayso
from tests.library.analyses.test_detection import CONTRAST, simulated


def test_power_without_variation_is_that_of_theory():
    truth = sayso.Assumptions(0.5, 0.75, 0, 0, 0, 0, points=2)
    (design,) = sayso.power(truth, participants=[32], items=[32], simulations=400).designs

    # Gourevitch and Galanter's variance of z, for 256 trials a cell and the criterion at 0.5.
    z = np.array([0, 0.75, 0, 1.25]) - 0.5
    se = np.sqrt((norm.cdf(z) * norm.sf(z) / norm.pdf(z) ** 2 / 256).sum())
    # The two-way test gives up a little where nothing varies.
    assert norm.cdf(0.5 / se - 1.96) - 0.15 < design.power.estimate < norm.cdf(0.5 / se - 1.96)


@pytest.mark.slow
def test_more_items_help_where_items_vary_and_the_seed_fixes_the_result():
    truth = sayso.Assumptions(difference=0.8, item_sd=0.8)
    result = sayso.power(truth, participants=[16], items=[8, 96], simulations=40)

    assert result.designs[0].power.high < result.designs[1].power.low
    assert result.smallest.items == 96
    assert (
        sayso.power(truth, participants=[16], items=[8], simulations=40).designs
        == result.designs[:1]
    )
    assert sayso.Power.from_dict(json.loads(json.dumps(result.to_dict()))) == result


@pytest.mark.slow
def test_a_pilot_gives_back_the_values_that_it_was_simulated_from():
    truth = {"difference": 0.5, "d_a": 0.8, "participant_sd": 0.5, "item_sd": 0.2, "slope": 0.8}
    pilots = [
        sayso.assumptions_from_pilot(simulated(60, 64, s, **truth), **CONTRAST) for s in range(8)
    ]
    found = {name: np.mean([getattr(pilot, name) for pilot in pilots]) for name in truth}

    # One pilot's difference has a standard error of about 0.14, so the mean of eight has 0.05.
    assert found == pytest.approx(truth, abs=0.1)
    assert len(pilots[0].criteria) == 5


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: sayso.Assumptions(difference=float("nan")),
        lambda: sayso.Assumptions(difference=1, item_sd=-1),
        lambda: sayso.Assumptions(difference=1, criteria=(1.0, 0.0)),
        lambda: sayso.power(sayso.Assumptions(1), participants=[2]),
        lambda: sayso.power(sayso.Assumptions(1), participants=[10**6]),
        lambda: sayso.assumptions_from_pilot(simulated(), signal={"a": "good"}, by=None),
    ],
)
def test_impossible_plans_are_refused(attempt):
    with pytest.raises(sayso.InputError):
        attempt()
