import pandas as pd
import pytest
from scipy.stats import binomtest

import sayso
from tests.needs import shared_file

# Normal table: z(.6915) = 0.5 and z(.8413) = 1, so b lies halfway between a and c.
WINS = {("a", "b"): 6915, ("b", "c"): 6915, ("a", "c"): 8413}


def comparisons(code):
    rows = []
    for (better, worse), wins in WINS.items():
        for trial in range(10_000):
            shown = (better, worse) if trial % 2 else (worse, better)
            rows.append((*shown, code(shown, better if trial < wins else worse)))
    return pd.DataFrame(rows, columns=["left", "right", "answer"])


@pytest.mark.parametrize("code", [lambda _, chosen: chosen, lambda s, chosen: s.index(chosen) + 1])
def test_thurstones_scale_from_names_or_positions_on_either_side(code):
    (result,) = sayso.analyze(sayso.read_results(comparisons(code), pair=["left", "right"])).choices

    assert {
        (p.chosen, p.over): p.proportion.estimate * 10_000 for p in result.preferences
    } == pytest.approx(WINS)
    scale = {name: value.estimate for name, value in result.thurstone.items()}
    assert scale == pytest.approx({"a": 0.5, "b": 0, "c": -0.5}, abs=1e-3)
    assert result.thurstone["a"].low < 0.5 < result.thurstone["a"].high


def test_the_sign_test_counts_participants_and_drops_ties():
    answers = ["yy"] * 9 + ["nn", "nn", "yn"]
    rows = [(person, answer) for person, given in enumerate(answers) for answer in given]
    analysis = sayso.analyze(
        pd.DataFrame(rows, columns=["subject", "answer"]), task="forced-choice"
    )
    test = analysis.choices[0].preferences[0].sign_test

    assert (test.unit, test.positive, test.negative) == ("participants", 9, 2)
    assert test.p == pytest.approx(binomtest(9, 11).pvalue)


def test_a_unanimous_pair_gets_wilsons_interval_and_a_note():
    analysis = sayso.analyze(pd.DataFrame({"answer": ["yes"] * 20}), task="forced-choice")
    (result,) = analysis.choices

    assert result.preferences[0].proportion.low == pytest.approx(
        binomtest(20, 20).proportion_ci(method="wilson").low
    )
    assert "unanimous" in repr(analysis)


def test_sprouses_choices_count_as_his_own_column_says():
    path = shared_file("trials/sprouse2013_forced_choice.csv")
    (result,) = sayso.analyze(path, task="forced-choice").choices

    # The file's column "pattern" is 1 in 13,712 of its 15,350 rows.
    assert len(result.preferences) == 150
    assert sum(p.n * p.proportion.estimate for p in result.preferences) == pytest.approx(13_712)


def test_positions_without_their_meaning_are_asked_about():
    with pytest.raises(sayso.InputError, match="--pair"):
        sayso.analyze(pd.DataFrame({"answer": [1, 2, 2]}), task="forced-choice")


@pytest.mark.parametrize("codes", [["yes", "no"], ["1", "0"], ["2", "1"]])
def test_a_column_of_expected_answers_is_used_whatever_its_codes(codes):
    trials = pd.DataFrame({"answer": codes * 5, "expected": [*codes * 4, codes[1], ""]})
    (result,) = sayso.analyze(trials, task="forced-choice").choices[0].preferences

    assert (result.n, result.proportion.estimate) == (9, pytest.approx(8 / 9))
