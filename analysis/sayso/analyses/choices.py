"""Forced choices per pair of conditions."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from sayso.analyses.selection import Group, Selection, cluster_ids, leave_out, split
from sayso.errors import InputError
from sayso.io.columns import plain
from sayso.io.results.responses import read_responses
from sayso.stats import choice
from sayso.stats.means import Means
from sayso.stats.sampling import Sampling
from sayso.stats.statistic import Statistic
from sayso.wording import listed, quoted

MOST_PAIRS = 500
_EXPECTED = ("expected", "expectedresponse", "expectedanswer", "correctresponse", "correctanswer")


@dataclass(frozen=True, slots=True)
class Preference:
    """How often ``chosen`` won. Where only a condition names the pair, ``over`` is None.

    ``distance`` is Thurstone's, z of the proportion; d′ for two alternatives is √2 times that.
    """

    chosen: str
    over: str | None
    n: int
    proportion: Statistic
    distance: Statistic
    sign_test: choice.SignTest


@dataclass(frozen=True, slots=True)
class Choices:
    group: Group
    preferences: tuple[Preference, ...]
    thurstone: dict[str, Statistic]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def analyze_choices(chosen: Selection, pair: list[str], method: str) -> list[Choices]:
    trials = chosen.trials
    if trials["response"].nunique() > 2:
        values = listed(trials["response"].unique())
        raise InputError(f"A forced choice has two answers, but there are {values}.")
    trials = _paired(trials, pair, chosen.notices) if pair else as_expected(trials, chosen.notices)
    return [_choices(group, rows, method) for group, rows in chosen.groups(trials)]


def _paired(trials: pd.DataFrame, pair: list[str], notices: list[str]) -> pd.DataFrame:
    """Name each pair in alphabetical order, whichever side its conditions were shown on."""
    is_no_pair = trials[pair].isna().any(axis=1) | (trials[pair[0]] == trials[pair[1]])
    trials = leave_out(trials, is_no_pair, "without two different conditions", notices)
    left, right = trials[pair[0]], trials[pair[1]]
    is_first = first_was_chosen(trials, pair[0])
    # Our own export's column is not one that the reader has named, or need know.
    which = "first sentence" if pair[0] == "first_condition" else f"sentence in {quoted(pair[0])}"
    notices.append(f"The {which} was chosen on {is_first.mean():.0%} of the trials.")
    in_order = left < right
    return trials.assign(
        _chosen=left.where(in_order, right),
        _over=right.where(in_order, left),
        _won=is_first == in_order,
    )


def first_was_chosen(trials: pd.DataFrame, first_column: str) -> pd.Series:
    answers = set(trials["response"])
    code = next((c for c in ([1, 2], [0, 1], ["yes", "no"]) if answers <= set(c)), None)
    if code is None:
        raise InputError(
            f"The answers {listed(answers)} are neither positions nor the conditions shown. "
            f"Name the one that chooses {quoted(first_column)} with --yes."
        )
    return trials["response"] == code[0]


def as_expected(trials: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    response = trials["response"]
    expected = next((column for column in trials if plain(column) in _EXPECTED), None)
    if expected:
        trials = leave_out(trials, trials[expected].isna(), f"with no {quoted(expected)}", notices)
        response, wanted = trials["response"], read_responses(trials[expected].astype("str"), [])
        if not set(response) & set(wanted):
            raise InputError(
                f"The answers and {quoted(expected)} have different codes. Leave out --yes."
            )
        won, meaning = response == wanted, f"is the one in {quoted(expected)}"
    elif set(response) <= {"yes", "no"} or set(response) <= {0, 1}:
        won, meaning = response.isin(["yes", 1]), "is yes or 1"
    else:
        raise InputError(
            "Say which choice counts: name the answer that chooses the expected sentence with "
            "--yes, or the two conditions shown with --pair."
        )
    notices.append(f"A choice counts as expected if the answer {meaning}.")
    return trials.assign(_chosen=trials["condition"].fillna("All"), _over="", _won=won)


def _choices(group: Group, trials: pd.DataFrame, method: str) -> Choices:
    pairs = split(trials, {"chosen": "_chosen", "over": "_over"})
    if len(pairs) > MOST_PAIRS:
        raise InputError(f"There are over {MOST_PAIRS} pairs. Choose some with --where.")
    trials = pd.concat([rows for _, rows in pairs])
    cells = np.arange(len(pairs)).repeat([len(rows) for _, rows in pairs])
    ids, won = cluster_ids(trials), trials["_won"].to_numpy(bool)
    sampling = Sampling(cells, len(pairs), ids, method)
    shares = Means(won.astype(float), sampling)

    preferences = []
    for cell, ((names, rows), z) in enumerate(zip(pairs, choice.distances(shares), strict=True)):
        share = choice.proportion(shares, cell)
        votes = choice.sign_test(won[cells == cell], ids["participant"][cells == cell])
        distance = choice.distance(z, share)
        over = names["over"] or None
        preferences.append(Preference(names["chosen"], over, len(rows), share, distance, votes))

    notes = [sampling.describe(), *sampling.lone_notes(range(len(pairs)))]
    if np.isin(shares.values, [0, 1]).any():
        notes.append(
            "A unanimous pair has Wilson's interval, and half a trial more on each side for z."
        )
    compared = [(p.chosen, p.over) for p in preferences if p.over]
    return Choices(
        group,
        tuple(preferences),
        choice.thurstone(shares, compared) if compared else {},
        tuple(notes),
    )
