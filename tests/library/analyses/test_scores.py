"""Sentences' scores, on simulated raters whose true values are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import sayso
from sayso import InputError
from sayso.stats.choice_model import Offers, score_choices


def crowd(seed, sentences=400, raters=80, each=5):
    """Also what the average rater would give each sentence."""
    rng = np.random.default_rng(seed)
    truth, bias = rng.normal(size=sentences), rng.normal(0, 0.6, raters)
    reach, noise = rng.normal(1, 0.35, raters), 0.6 * rng.lognormal(0, 0.3, raters)
    who = np.argsort(rng.random((sentences, raters)))[:, :each].ravel()
    what = np.arange(sentences).repeat(each)
    ratings = 50 + 10 * (bias[who] + reach[who] * truth[what] + rng.normal(0, noise[who]))
    table = pd.DataFrame({"rater": who, "item": what, "rating": ratings.round(2)})
    return table, 50 + 10 * (bias.mean() + reach.mean() * truth)


def test_scores_are_nearer_the_truth_than_means_and_their_intervals_cover_it():
    errors, covered = [], []
    for seed in range(4):
        table, truth = crowd(seed)
        scores = sayso.scores(table)
        truth = truth[scores["item"].astype(int)]
        errors.append([((scores[name] - truth) ** 2).mean() for name in ("score", "mean")])
        covered += list((scores["low"] <= truth) & (truth <= scores["high"]))

    of_scores, of_means = np.mean(errors, axis=0)
    assert of_scores < 0.6 * of_means
    assert 0.92 < np.mean(covered) < 0.98


def test_the_table_has_plain_means_and_z_scores_whatever_the_order_of_the_rows():
    table, _ = crowd(0, sentences=60, raters=12)
    scores = sayso.scores(table).set_index("text")
    shuffled = sayso.scores(table.sample(frac=1, random_state=0)).set_index("text")

    own = table.groupby("rater")["rating"]
    z = (table["rating"] - own.transform("mean")) / own.transform("std")
    assert list(scores)[:6] == ["n", "mean", "z", "score", "low", "high"]
    assert scores["mean"].tolist() == pytest.approx(table.groupby("item")["rating"].mean().tolist())
    assert scores["z"].tolist() == pytest.approx(z.groupby(table["item"]).mean().tolist())
    assert shuffled.loc[scores.index, "score"].tolist() == pytest.approx(scores["score"].tolist())
    assert sayso.analyze(table).sentences["score"].tolist() == scores["score"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "sentence,rating\nA.,1\nA.,2\nB.,7\nB.,7\nC.,4\n",
        "rater,sentence,answer\na,A.,no\na,B.,yes\nb,A.,no\nb,B.,yes\nc,C.,no\n",
        "rater,sentence,rating\na,A.,1\nb,B.,7\nc,C.,3\n",
    ],
)
def test_tiny_tables_get_scores_within_their_scale(text):
    scores = sayso.scores(text.encode())

    assert scores["score"].idxmax() == 1
    assert not (scores["low"] > scores["score"]).any()
    assert scores[["score", "high"]].max(axis=None) <= (1 if "yes" in text else 7)


def test_sentences_must_be_told_apart():
    with pytest.raises(InputError, match="--text or --item"):
        sayso.scores(b"rater,rating\na,1\na,5\n")


def test_a_pair_with_many_choices_differs_by_its_log_odds():
    rows = [(n, "Good one.", "Bad one.", 1 + (n % 4 == 0)) for n in range(2000)]
    table = pd.DataFrame(rows, columns=["participant", "left", "right", "response"])
    scores = sayso.scores(sayso.read_results(table, pair=["left", "right"])).set_index("text")

    assert scores["mean"].to_dict() == {"Good one.": 0.75, "Bad one.": 0.25}
    assert np.ptp(scores["score"]) == pytest.approx(logit(0.75), abs=0.01)


def test_best_and_worst_recover_simulated_scores():
    rng = np.random.default_rng(0)
    truth, count = rng.normal(0, 1.5, 150), 900
    shown = np.argsort(rng.random((count, len(truth))))[:, :4]
    # The highest of scores with Gumbel noise follows Luce's rule.
    best = (truth[shown] + rng.gumbel(size=shown.shape)).argmax(axis=1)[:, None] == range(4)
    rest = shown[~best].reshape(count, 3)
    worst = (-truth[rest] + rng.gumbel(size=rest.shape)).argmax(axis=1)[:, None] == range(3)
    found = score_choices(
        Offers(
            choices=np.r_[np.arange(count).repeat(4), count + np.arange(count).repeat(3)],
            sentences=np.r_[shown.ravel(), rest.ravel()],
            signs=np.r_[np.ones(shown.size), -np.ones(rest.size)],
            is_chosen=np.r_[best.ravel(), worst.ravel()],
        )
    )

    assert np.corrcoef(found.values, truth)[0, 1] > 0.93
    assert 0.9 < (abs(found.values - truth + truth.mean()) < 1.96 * found.errors).mean() < 0.995


def test_intervals_hold_for_sentences_that_barely_differ():
    covered = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        truth, bias = rng.normal(50, 2.5, 40), rng.normal(0, 5, 20)
        who, what = np.argsort(rng.random((40, 20)))[:, :5].ravel(), np.arange(40).repeat(5)
        ratings = (truth[what] + bias[who] + rng.normal(0, 10, 200)).round(2)
        found = sayso.scores(pd.DataFrame({"rater": who, "item": what, "rating": ratings}))
        expected = truth[found["item"].astype(int)] + bias.mean()
        covered.append(((found["low"] < expected) & (expected < found["high"])).mean())
    assert np.mean(covered) > 0.9


def test_single_ratings_keep_their_order_and_get_no_intervals():
    table, _ = crowd(0, each=1)
    found = sayso.scores(table)
    assert found["score"].std() > 0.1 * found["mean"].std()
    assert found["low"].isna().all()
    assert "one rating" in found.attrs["notices"][-1]
