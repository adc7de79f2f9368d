"""Read the answers themselves: yes or no, a rating, a confidence level, a time."""

import pandas as pd

from sayso.errors import InputError
from sayso.io.cells import as_number, as_numbers, each_distinct, matching
from sayso.io.columns import plain
from sayso.wording import listed, quoted

_YES = {"yes", "y", "true", "acceptable", "accept", "grammatical", "good"}
_NO = {"no", "n", "false", "unacceptable", "reject", "ungrammatical", "bad"}
# Nobody judges sentences in under 60 ms, or takes over 60 s, on most trials.
_SECONDS_BELOW = 60


def read_responses(labels: pd.Series, yes: str | None) -> pd.Series:
    """The words ``yes`` and ``no`` for a decision, and numbers for a rating."""
    values = list(labels.dropna().unique())
    if yes is not None:
        accepted = matching(labels, [yes])
        others = labels[~accepted].dropna()
        if others.str.casefold().nunique() > 1:
            raise InputError(
                f"--yes needs a column with two answers, but {quoted(labels.name)} has "
                f"{listed(values)}. Empty the cells that are not answers, or leave out --yes."
            )
        return accepted.map({True: "yes", False: "no"}).where(labels.notna()).astype("str")

    words = {value.casefold() for value in values}
    if words and words <= _YES | _NO:
        return each_distinct(labels, lambda cell: "yes" if cell.casefold() in _YES else "no", "str")
    if len(words) == 2 and all(as_number(word) is None for word in words):
        raise InputError(
            f"Column {quoted(labels.name)} has the answers {listed(values)}. "
            f"Say which one accepts the sentence, as in --yes {values[0]}."
        )
    if strays := _strays_among_decisions(labels):
        raise InputError(f"Column {quoted(labels.name)} should hold yes or no.", strays)
    return as_numbers(labels, "Correct it, or name the column of answers with --response.")


def read_choices(labels: pd.Series, first: pd.Series, second: pd.Series) -> pd.Series:
    """An answer that names one of the two conditions shown becomes its position."""
    if ((labels == first) | (labels == second) | labels.isna()).all():
        return labels.mask(labels == first, "1").mask(labels == second, "2")
    return labels


def _strays_among_decisions(labels: pd.Series) -> list[str]:
    answers = labels.dropna()
    strays = answers[~answers.str.casefold().isin(_YES | _NO)]
    if len(strays) * 2 > len(answers):
        return []
    return [f"Row {row} has {quoted(cell)}; correct or empty it." for row, cell in strays.items()]


def read_times(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Milliseconds. No statistic depends on them, so an odd cell is a notice and not an error."""
    times = each_distinct(labels, as_number, "float64")
    notices = []
    if len(odd := labels[times.isna() & labels.notna()]):
        notices.append(f"Times that are not numbers were left empty, first in row {odd.index[0]}.")
    in_seconds = times.notna().any() and times.median() < _SECONDS_BELOW
    if in_seconds and plain(str(labels.name)) != "rtms":
        return times * 1000, [*notices, f"Read {quoted(labels.name)} as seconds."]
    return times, notices
