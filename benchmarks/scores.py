"""How well do scores from a few ratings predict other raters, beside means and crowd-kit?

    python benchmarks/scores.py ../shared/data

The raters are split in two at random, ten times. Up to k ratings of each sentence are drawn from
one half, and each method's scores are correlated with the other half's means. crowd-kit's methods
are added if it is installed; their score is the expected label.
"""

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import sayso
from sayso.stats.means import z_scores
from sayso.stats.rater_model import score_sentences

Method = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
SETS = {
    "results/mturk_batch.csv": (3, 5, 7),
    "trials/sprouse2013_likert.csv": (3, 5),
    "trials/sprouse2012_islands.csv": (3, 5),
    "results/lrex_russian.csv": (3, 5),
    "trials/lu_satiation.csv": (3, 5),
}
SPLITS = 10


def plain_means(sentences: np.ndarray, raters: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    return np.bincount(sentences, ratings) / np.bincount(sentences)


def z_means(sentences: np.ndarray, raters: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    return plain_means(sentences, raters, z_scores(ratings, raters)[0])


def sayso_scores(sentences: np.ndarray, raters: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    return score_sentences(sentences, raters, ratings).values


def point_estimates(sentences: np.ndarray, raters: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """The same model, fitted simply: raters' lines and noises are shrunk, then taken as known."""
    y, sizes = (ratings - ratings.mean()) / ratings.std(), np.bincount(raters)
    theta = plain_means(sentences, raters, y)
    slope, noise = np.full(len(sizes), 0.7), np.full(len(sizes), 0.5)
    for _ in range(30):
        x = ((theta - theta.mean()) / theta.std())[sentences]
        bias = np.bincount(raters, y - slope[raters] * x) / (sizes + 3)
        slope = (np.bincount(raters, (y - bias[raters]) * x) + 5 * slope.mean()) / (
            np.bincount(raters, x * x) + 5
        )
        squares = np.bincount(raters, (y - bias[raters] - slope[raters] * x) ** 2)
        noise = (squares + 10 * squares.sum() / len(y)) / (sizes + 10)
        pulls = np.bincount(sentences, (slope / noise)[raters] * (y - bias[raters]))
        theta = pulls / (1 + np.bincount(sentences, (slope**2 / noise)[raters]))
    return theta


def crowd_kit(name: str) -> Method:
    def scores(sentences: np.ndarray, raters: np.ndarray, ratings: np.ndarray) -> np.ndarray:
        from crowdkit import aggregation

        if len(np.unique(ratings)) > 12:  # It takes labels, so a slider is binned.
            ratings = np.round(9 * (ratings - ratings.min()) / np.ptp(ratings))
        table = pd.DataFrame({"task": sentences, "worker": raters, "label": ratings.astype(int)})
        shares = getattr(aggregation, name)().fit_predict_proba(table).sort_index().fillna(0)
        return shares.to_numpy() @ shares.columns.to_numpy(float) / shares.to_numpy().sum(axis=1)

    return scores


def held_out(trials: pd.DataFrame, k: int, method: Method) -> float:
    trials = trials.dropna(subset="response")
    sentences = trials.groupby(["item", "condition"], dropna=False, sort=False).ngroup().to_numpy()
    raters, ratings = pd.factorize(trials["participant"])[0], trials["response"].to_numpy(float)
    found = []
    for seed in range(SPLITS):
        rng = np.random.default_rng(seed)
        is_seen = (rng.permutation(raters.max() + 1) % 2 == 0)[raters]
        others = pd.Series(ratings[~is_seen]).groupby(sentences[~is_seen]).mean()
        rows = rng.permutation(np.flatnonzero(is_seen))
        rows = rows[pd.Series(rows).groupby(sentences[rows]).cumcount() < k]
        codes, names = pd.factorize(sentences[rows])
        scores = method(codes, pd.factorize(raters[rows])[0], ratings[rows])
        found.append(pd.Series(scores, names).corr(others))
    return float(np.mean(found))


if __name__ == "__main__":
    methods = {"Mean": plain_means, "z-scores": z_means}
    if find_spec("crowdkit"):
        methods |= {name: crowd_kit(name) for name in ("DawidSkene", "MACE")}
    methods |= {"Point estimates": point_estimates, "Sayso": sayso_scores}
    print(f"| Data | k | {' | '.join(methods)} |\n{'|---' * (len(methods) + 2)}|")
    for file, counts in SETS.items():
        table = sayso.read_results(Path(sys.argv[1], file))
        for k in counts:
            cells = (f"{held_out(table, k, method):.3f}" for method in methods.values())
            print(f"| {Path(file).name} | {k} | {' | '.join(cells)} |", flush=True)
