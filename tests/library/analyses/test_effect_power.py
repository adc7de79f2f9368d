import numpy as np
import pandas as pd
import pytest
from scipy.stats import nct, t

import sayso
from sayso import Effects, InputError
from sayso.analyses.effect_power import true_sizes
from sayso.design.factorial import lay_out_trials, simulate_answers

ISLANDS = {"length": ["short", "long"], "island": ["no", "yes"]}


def simulated(truth, participants, items):
    layout = lay_out_trials(truth, participants, items)
    table = pd.DataFrame({"participant": layout.participants, "item": layout.items})
    levels = {name: np.array(truth.factors[name])[own] for name, own in layout.levels.items()}
    return table.assign(**levels, rating=simulate_answers(truth, layout, np.random.default_rng(0)))


def test_power_between_participants_is_that_of_the_t_test():
    none = dict.fromkeys(["participant_sd", "item_sd", "item_bias_sd"], 0)
    truth = Effects({"g": "ab"}, [0, 1], points=None, between=["g"], participant_bias_sd=1, **none)
    (design,) = sayso.power(truth, participants=[24], items=[4], simulations=150).designs

    # A person's mean of four trials has the variance 1 + 1/4.
    expected = nct.sf(t.isf(0.025, 22), 22, 1 / np.sqrt(1.25 * 2 / 12))
    assert design.power.low < expected < design.power.high


@pytest.mark.parametrize(("points", "means"), [(7, [6.6, 5.5, 4, 1.5]), (2, [0.9, 0.8, 0.5, 0.1])])
def test_simulated_answers_are_on_the_scale_and_have_the_stated_means(points, means):
    truth = Effects(ISLANDS, means, points=points, nested=["island"])
    table = simulated(truth, 800, 800)

    found = table.groupby(["length", "island"])["rating"].mean()
    assert [found[cell] for cell in truth.cells] == pytest.approx(means, abs=0.012 * points)
    assert table["rating"].nunique() == points
    assert table.groupby("item")[["length", "island"]].nunique().max().tolist() == [2, 1]


@pytest.mark.parametrize(
    ("test", "size"),
    [("", -1), ("length*island", -1), ("length", -1.5), ("island | length=long", -1.5),
     ("island=yes,no", 1)],
)  # fmt: skip
def test_any_contrast_can_be_named(test, size):
    assert true_sizes(Effects(ISLANDS, [6, 5.5, 5, 3.5], test)) == [size]


def test_a_pilot_gives_back_the_design_and_sizes_that_made_it():
    sds = {"participant_sd": 0.5, "item_sd": 0.2, "participant_bias_sd": 0.7, "item_bias_sd": 0.4}
    truth = Effects(ISLANDS, [6, 5, 5, 3], sd=1.1, between=["length"], **sds)
    found = sayso.effects_from_pilot(simulated(truth, 80, 40), factors=["length", "island"])

    assert (found.between, found.nested, found.points) == (["length"], [], 7)
    assert dict(zip(found.cells, found.means, strict=True))["long", "yes"] == pytest.approx(
        3, abs=0.4
    )
    assert [getattr(found, name) for name in ["sd", *sds]] == pytest.approx(
        [1.1, *sds.values()], abs=0.15
    )


@pytest.mark.parametrize("family", ["linear", "auto"])
def test_a_large_interaction_is_found_and_the_result_survives_its_json(family):
    truth = Effects(ISLANDS, [0.85, 0.8, 0.8, 0.2], points=2, family=family)
    result = sayso.power(truth, participants=[24], items=[16], simulations=10)

    assert result.designs[0].detected >= 7
    assert repr(sayso.Power.from_dict(result.to_dict())) == repr(result)
    assert "the interaction of “length” and “island”, taken to be 0.55" in " ".join(
        repr(result).split()
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"means": [1, 2]}, "Give 4 means, one for each of “short no”, “short yes”"),
        ({"means": [7, 5, 5, 3]}, "above 1 and below 7"),
        ({"test": "size"}, "no factor “size”"),
        ({"test": "length | island=maybe"}, "no level “maybe”"),
        ({"test": "length | island"}, "at one level"),
        ({"factors": {"a": "xx", "b": "yz"}}, "different levels"),
        ({"between": ["length", "island"]}, "at least 8 participants"),
    ],
)
def test_an_impossible_design_is_explained(changes, message):
    arguments = {"factors": ISLANDS, "means": [6, 5, 5, 3]} | changes

    with pytest.raises(InputError, match=message):
        sayso.power(Effects(**arguments), participants=[6], items=[8])


def test_a_pilot_without_noise_is_refused():
    pilot = b"subject,item,condition,rating\na,1,x,3\na,2,y,3\nb,2,x,3\nb,1,y,3\n"
    with pytest.raises(sayso.InputError, match="never differ within a condition"):
        sayso.effects_from_pilot(pilot)
