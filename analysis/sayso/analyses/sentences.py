"""Each sentence's mean rating, the means by length, and how scales and runs agree on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sayso.analyses.process import by_label
from sayso.analyses.ratings import Ratings
from sayso.analyses.selection import Selection, cluster_ids
from sayso.io.cells import as_number, each_distinct
from sayso.spacing import count_words
from sayso.stats.agreement import correlation
from sayso.stats.arrays import Floats
from sayso.stats.gradience import Rated
from sayso.stats.rater_model import SentenceScores, score_sentences
from sayso.stats.statistic import Statistic

COLUMNS = ["item", "condition", "text", "words", "n", "mean", "sd", "z", "score", "low", "high"]
MOST_SERIES = 12
_LENGTH_BINS = 5
_FEWEST_SHARED = 5


@dataclass(frozen=True, slots=True)
class Correlation:
    """Pearson's r between the mean ratings of the sentences that two scales or runs share."""

    a: str
    b: str
    n: int
    r: Statistic

    def to_dict(self) -> dict[str, Any]:
        return {"a": self.a, "b": self.b, "n": self.n, "r": self.r.to_dict()}


def describe_ratings(ratings: Ratings, chosen: Selection) -> Rated:
    trials, ids = ratings.trials, cluster_ids(ratings.trials)
    return Rated(
        ratings.scores, chosen.sentences(trials), ids["item"], ids["participant"], _lengths(trials)
    )


def _lengths(trials: pd.DataFrame) -> Floats:
    """A file's own count of words has the last word; a factor named "length" has no numbers."""
    if "length" in trials and trials["length"].nunique() > 2:
        given = each_distinct(trials["length"].astype("str"), as_number, "float64")
        if given.notna().all():
            return given.to_numpy()
    return each_distinct(trials["text"], count_words, "float64").to_numpy()


def sentence_table(
    trials: pd.DataFrame, rated: Rated, to_score: Ratings | None = None
) -> pd.DataFrame:
    """``trials`` has the rows of ``rated``; its index finds them in ``to_score``."""
    known = np.flatnonzero(rated.sentences >= 0)
    _, first, codes, sizes = np.unique(
        rated.sentences[known], return_index=True, return_inverse=True, return_counts=True
    )
    ratings, rows = rated.scores.ratings[known], known[first]
    means = np.bincount(codes, ratings) / np.maximum(sizes, 1)
    squares = np.bincount(codes, (ratings - means[codes]) ** 2)
    spread = np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.nan))
    table = (
        trials[COLUMNS[:3]]
        .iloc[rows]
        .assign(words=rated.lengths[rows], n=sizes, mean=means, sd=spread)
    )
    if to_score is not None and len(known):
        places = trials.index[known]
        values = (to_score.raw if to_score.log is None else to_score.log)[places]
        raters = np.unique(rated.raters[known], return_inverse=True)[1]
        z = np.nan if to_score.z is None else np.bincount(codes, to_score.z[places]) / sizes
        ends = to_score.scores.scale.ends if to_score.log is None else (-np.inf, np.inf)
        ends = min(ends[0], values.min()), max(ends[1], values.max())
        table = table.assign(z=z, **score_columns(score_sentences(codes, raters, values), *ends))
    return table.sort_index().reset_index(drop=True)


def score_columns(
    scores: SentenceScores, lowest: float = -np.inf, highest: float = np.inf
) -> dict[str, Floats]:
    reach = ndtri(0.975) * scores.errors
    found = {"score": scores.values, "low": scores.values - reach, "high": scores.values + reach}
    return {name: np.clip(values, lowest, highest) for name, values in found.items()}


def by_length(trials: pd.DataFrame, rated: Rated, method: str) -> dict[str, Statistic]:
    """Mean ratings in bands of length that have about as many ratings each."""
    words = pd.Series(rated.lengths, index=trials.index)
    if words.nunique() < _LENGTH_BINS:
        return {}
    bands = pd.qcut(words, _LENGTH_BINS, labels=False, duplicates="drop")
    ends = words.groupby(bands).agg(["min", "max"])
    names = {
        band: f"{low:g} to {high:g}" if high > low else f"{low:g}"
        for band, (low, high) in ends.iterrows()
    }
    ratings = pd.Series(rated.scores.ratings, index=trials.index)
    found = by_label(trials, bands.map(names), ratings, "mean", method)
    return {name: found[name] for name in names.values() if name in found}


def correlate(
    tables: Mapping[str, pd.DataFrame], origins: Mapping[str, str] | None = None
) -> list[Correlation]:
    """``origins`` names each table's dataset, if they come from several."""
    found = []
    for (a, first), (b, second) in combinations(list(tables.items())[:MOST_SERIES], 2):
        # Any two datasets have an item 1, so between them only a text identifies a sentence.
        is_foreign = origins and origins[a] != origins[b]
        shared = _shared(first.dropna(subset="text") if is_foreign else first, second)
        if len(shared) >= _FEWEST_SHARED:
            sources = pd.factorize(shared.iloc[:, 0], use_na_sentinel=False)[0]
            sources = sources if sources.max() >= _FEWEST_SHARED else np.arange(len(shared))
            x, y = (shared[column].to_numpy() for column in ("mean_x", "mean_y"))
            found.append(Correlation(a, b, len(shared), correlation(x, y, sources)))
    return found


def _shared(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """By item and condition where both number alike, and otherwise by the text alone."""

    def joined(keys: list[str]) -> pd.DataFrame:
        sides = (
            t.groupby(keys, dropna=len(keys) == 1)["mean"].mean().reset_index()
            for t in (first, second)
        )
        return pd.merge(*sides, on=keys)

    return max(joined(COLUMNS[:3]), joined(["text"]), key=len)
