"""The model that a report chooses, on files whose names, gaps and labels could mislead it.

All answers are simulated, so the expected values are those that they were made with.
"""

import numpy as np
import pandas as pd
import pytest

import sayso
from sayso.report.plans import read_planned
from sayso.report.sections.model_words import model_findings


def simulated(levels=("a", "b"), effects=(0, 1), people=12, items=12):
    rng = np.random.default_rng(1)
    rows = [(p, i, (p + i) % len(levels)) for p in range(people) for i in range(items)]
    person, item, cell = np.array(rows).T
    noise = rng.normal(0, 0.5, people)[person] + rng.normal(size=len(rows))
    return pd.DataFrame(
        {
            "participant": [f"p{n}" for n in person],
            "item": item,
            "condition": np.array(levels)[cell],
            "rating": np.clip(np.round(3.5 + np.array(effects)[cell] + noise), 1, 7).astype(int),
        }
    )


def analysed(frame, reading=None, **options):
    trials = sayso.read_results(frame.to_csv(index=False).encode(), **reading or {})
    return sayso.analyze(trials, **{"family": "linear"} | options)


def test_a_column_named_rating_does_not_replace_the_chosen_response():
    frame = simulated().assign(naturalness=lambda f: 8 - f["rating"])
    result = analysed(frame, {"response": "naturalness"})
    assert result.models[0].tests[0].size.estimate == pytest.approx(-1, abs=0.4)
    assert any("not the file’s column" in notice for notice in result.notices)


def test_magnitudes_in_a_column_named_rating_are_fitted_as_logs():
    frame = simulated().assign(rating=lambda f: np.exp(f["rating"]))
    (model,) = analysed(frame, task="magnitude").models
    assert model.tests[0].size.estimate == pytest.approx(1, abs=0.4)


def test_confidence_counts_beside_a_column_named_rating():
    frame = simulated()
    sure = (frame["rating"] - 4).abs().clip(1, 2)
    frame = frame.assign(rating=np.where(frame["rating"] > 3, "yes", "no"), confidence=sure)
    assert analysed(frame, family=None).models[0].family == "ordinal"


def test_blank_ids_never_remove_a_random_effect_in_silence():
    frame = simulated()
    some = frame.assign(participant=frame["participant"].mask(frame.index < 24))
    assert "| participant)" in analysed(some).models[0].formula
    most = frame.assign(participant=frame["participant"].mask(frame.index < 96))
    assert any("no random effects for participants" in n for n in analysed(most).notices)


def test_sets_of_materials_that_share_letters_are_tested_apart():
    sets = [simulated(effects=own).assign(materials=n) for n, own in [("x", (0, 1)), ("y", (1, 0))]]
    sets[1]["item"] += 100
    sizes = {m.title: m.tests[0].size.estimate for m in analysed(pd.concat(sets)).models}
    assert sizes == pytest.approx({"x": 1, "y": -1}, abs=0.4)


def test_labels_that_are_equal_as_numbers_stay_apart():
    (model,) = analysed(simulated(("1.1", "1.10"))).models
    assert model.tests[0].meaning == "1.10 − 1.1"


def test_no_slope_is_proposed_for_a_term_that_nobody_has_twice():
    frame = simulated(people=16, items=18).rename(columns={"item": "verb"})
    frame["verb"] = "v" + frame["verb"].astype(str)
    (model,) = analysed(frame, factors=["verb", "condition"]).models
    assert "participant:verb" not in model.formula


def test_pooled_conditions_are_pointed_out():
    frame = simulated(("a1", "a2", "b1", "b2"), (0, 0, 1, 1))
    notices = analysed(frame.assign(noun=frame["condition"].str[0])).notices
    assert any("pools 4 conditions into 2 cells" in notice for notice in notices)


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ("0 + condition", "were not all 0, which does not compare them"),
        ("half / condition", "depended on “condition” within some level of “half”"),
        ("condition * year", "“condition” where “year” is 0"),
    ],
)
def test_the_words_say_what_was_tested(terms, words):
    frame = simulated()
    frame = frame.assign(half=np.where(frame["item"] < 6, "x", "y"), year=2000 + frame["item"])
    model = sayso.fit(frame, f"rating ~ {terms} + (1 | participant)", family="linear")
    assert words in " ".join(model_findings(model))


def test_a_step_names_a_worker_by_the_pseudonym():
    frame = simulated().rename(columns={"participant": "WorkerId"})
    frame["WorkerId"] = "A3XQ7ZK3M9" + frame["WorkerId"].str.upper()
    step = {"do": "drop", "where": {"participant": ["A3XQ7ZK3M9P3"]}}
    trials = sayso.prepare(frame.to_csv(index=False).encode(), {"steps": [step]})
    (record,) = trials.attrs["preparation"]
    assert record["participants_removed"] == 1
    assert "A3XQ" not in record["step"]


def test_a_plan_excludes_the_same_people_whatever_a_model_s_left_side():
    frame = simulated().assign(z=lambda f: f["rating"] / 3)
    step = {"do": "exclude", "good": ["b"], "bad": ["a"], "filler_difference": 0.8}
    plan = {"where": {}, "options": {}, "steps": [step]}
    file = frame.to_csv(index=False).encode()
    usual = read_planned(plan, file)
    other = read_planned(plan | {"model": {"formula": "z ~ condition"}}, file)
    assert 0 < usual["participant"].nunique() < 12
    assert {*other["participant"]} == {*usual["participant"]}
