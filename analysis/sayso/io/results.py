"""Read results into the trial table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from sayso.errors import InputError
from sayso.io.cells import (
    NO_ANSWER,
    NO_LABEL,
    as_labels,
    as_numbers,
    has_levels,
    join_levels,
    matching,
    unify_case,
)
from sayso.io.columns import TRIAL_COLUMNS, find_column, plain, recognise
from sayso.io.export import is_own_export, unguard
from sayso.io.rating_lists import find_rating_list, is_scale_column, unpack_ratings
from sayso.io.responses import read_choices, read_responses, read_times
from sayso.io.table import Table, read_table
from sayso.io.text import MEGABYTE, Source, Text, read_text
from sayso.wording import counted, listed, quoted

MAX_BYTES = 1000 * MEGABYTE

Values = object  # One value, or a list of them.


@dataclass(frozen=True, slots=True)
class _Options:
    named: Mapping[str, str | None]
    yes: str | None
    missing: list[str]
    pair: list[str]


def read_results(
    source: Source | Sequence[Source] | pd.DataFrame,
    *,
    participant: str | None = None,
    item: str | None = None,
    response: str | None = None,
    confidence: str | None = None,
    yes: str | None = None,
    missing: Values = (),
    pair: Sequence[str] = (),
    where: Mapping[str, Values] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a tidy table or a SMOG file as a trial table.

    Parameters
    ----------
    source
        A path, several paths, a file's bytes, or a frame with a row per trial.
    participant, item, response, confidence
        Column names, where the usual ones (subject, rating, ...) are absent or wrong.
    yes
        The answer that accepts a sentence, where that is not a plain "yes".
    missing
        Codes such as 99 that stand for no answer.
    pair
        For forced choice, the two columns of the conditions shown. An answer that names one of
        them becomes 1 for the first and 2 for the second.
    where
        Keep only rows with these values, as in ``{"MOP": "MOP4"}``.

    Returns
    -------
    A frame that starts with the columns ``participant, item, condition, text, response,
    confidence, rt_ms``. ``attrs["notices"]`` lists what the reader chose and left out.

    Examples
    --------
    >>> trials = read_results(b"Subject,Rating\\n007,5\\n")
    >>> trials[["participant", "response"]].values.tolist()
    [['007', 5.0]]
    """
    named = dict(participant=participant, item=item, response=response, confidence=confidence)  # noqa: C408
    if pair and len(pair) != 2:
        raise InputError("--pair takes two columns, as in --pair left,right.")
    options = _Options(named, None if yes is None else str(yes), as_values(missing), list(pair))
    parts = [_trials(table, options) for table in _tables(source, encoding)]
    if len({part["response"].dtype for part in parts if part["response"].notna().any()}) > 1:
        raise InputError("Some files hold yes/no answers and others ratings. Analyse them apart.")

    trials = pd.concat(parts, ignore_index=True)
    notices = list(dict.fromkeys(notice for part in parts for notice in part.attrs["notices"]))
    if sum(part["participant"].nunique() for part in parts) > trials["participant"].nunique():
        notices.append("A participant's ID that occurs in several files was taken as one person.")
    trials.attrs = {
        "renamed": {old: new for part in parts for old, new in part.attrs["renamed"].items()},
        "conditions_are_named": all(part.attrs["named"] for part in parts),
        "pair": list(pair),
    }
    for name, values in as_choices(where, "where").items():
        keep = matching(trials[trial_column(trials, name)], values)
        notices.append(f"Left out {counted(int((~keep).sum()), 'trial')} by {quoted(name)}.")
        trials = trials[keep].reset_index(drop=True)
    trials.attrs["notices"] = notices
    return trials


def as_trials(source: Source | Sequence[Source] | pd.DataFrame) -> pd.DataFrame:
    """A trial table as it is; anything else through the reader."""
    if isinstance(source, pd.DataFrame) and {"renamed", *TRIAL_COLUMNS} <= {*source.attrs, *source}:
        return source.reset_index(drop=True)
    return read_results(source)


def trial_column(trials: pd.DataFrame, name: str) -> str:
    """The column that a user means, by its name in the trial table or in their own file."""
    renamed: dict[str, str] = trials.attrs.get("renamed", {})
    own = [column for column in trials if column not in TRIAL_COLUMNS]
    found = find_column(dict.fromkeys([*renamed, *own, *TRIAL_COLUMNS]), name)
    return renamed.get(found, found)


def as_values(values: Values) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [str(value) for value in values]
    return [] if values is None else [str(values)]


def as_choices(choices: Mapping[str, Values] | None, argument: str) -> dict[str, list[str]]:
    if not isinstance(choices, Mapping | None):
        raise InputError(
            f'Give {argument} as a column and its value: {argument}={{"kind": "good"}}.'
        )
    return {str(column): as_values(values) for column, values in (choices or {}).items()}


def _tables(source: Source | Sequence[Source] | pd.DataFrame, encoding: str | None) -> list[Table]:
    if isinstance(source, pd.DataFrame):
        cells = source.rename(columns=str).astype("str").fillna("").reset_index(drop=True)
        return [Table("The table", cells)]
    sources = [source] if isinstance(source, str | bytes | PathLike) else list(source)
    if not sources:
        raise InputError("Name at least one file of results.")
    texts: dict[str, Text] = {}
    for text in (read_text(each, max_bytes=MAX_BYTES, encoding=encoding) for each in sources):
        if (first := texts.setdefault(text.content, text)) is not text:
            raise InputError(f"{text.name} holds the same as {first.name}. Name each file once.")
    return [read_table(text) for text in texts.values()]


def _trials(table: Table, options: _Options) -> pd.DataFrame:
    cells, notices = table.cells, list(table.notices)
    chosen = {key: find_column(cells, name) for key, name in options.named.items() if name}
    if is_own_export(list(cells)):
        cells = unguard(cells)
        chosen |= {c: c for c in TRIAL_COLUMNS if c not in (*chosen, *chosen.values())}
    chosen = _choose_columns(cells, chosen)
    if packed := find_rating_list(cells[[chosen["response"]]] if "response" in chosen else cells):
        notices.append(f"Unpacked the listed ratings of {counted(len(cells), 'sentence')}.")
        cells = unpack_ratings(cells, packed)
        chosen = _choose_columns(cells, chosen | {"response": packed})
    if "response" not in chosen:
        raise InputError(
            f"{table.name} has no column of answers with a usual name, such as “response” or "
            f"“rating”. Name it with --response; the columns are {listed(cells, 30)}."
        )

    if choices := [f"{quoted(name)} as {key}" for key, name in chosen.items() if name != key]:
        notices.append(f"Read {', '.join(choices)}.")
    trials = _typed(cells, chosen, options, notices)
    notices.append(f"{table.name} holds {counted(len(trials), 'trial')}.")
    renamed = {name: key for key, name in chosen.items() if name not in TRIAL_COLUMNS}
    trials.attrs = {"notices": notices, "renamed": renamed, "named": "condition" in chosen}
    return trials


def _choose_columns(cells: pd.DataFrame, named: dict[str, str]) -> dict[str, str]:
    chosen = dict(named)
    for key in TRIAL_COLUMNS:
        free = [column for column in cells if column not in chosen.values()]
        if key not in chosen and (column := recognise(free, key)):
            # "Stimulus" as often names a class of stimuli, coded 0 and 1, as it holds sentences.
            is_class = column.casefold() == "stimulus" and not cells[column].str.contains(" ").any()
            if not is_class:
                chosen[key] = column
    return chosen


def _typed(
    cells: pd.DataFrame, chosen: dict[str, str], options: _Options, notices: list[str]
) -> pd.DataFrame:
    is_ours = is_own_export(list(cells))
    answers = {chosen.get(key) for key in ("response", "confidence", "rt_ms")}
    no_answer, no_label = NO_ANSWER | set(options.missing), {""} if is_ours else NO_LABEL
    labels = {c: as_labels(cells[c], no_answer if c in answers else no_label) for c in cells}
    exact = {chosen.get(key) for key in ("participant", "item", "text")} | answers
    for name in [] if is_ours else [name for name in labels if name not in exact]:
        labels[name] = unify_case(labels[name], notices)

    columns = {key: labels[name] for key, name in chosen.items()}
    if options.pair:
        first, second = (labels[find_column(cells, name)] for name in options.pair)
        columns["response"] = read_choices(columns["response"], first, second)
    columns["response"] = read_responses(columns["response"], options.yes)
    if "text" in chosen:
        columns["text"] = cells[chosen["text"]].replace("", None)
    if "confidence" in chosen:
        columns["confidence"] = as_numbers(columns["confidence"], "Code the least sure answer 1.")
    if "rt_ms" in chosen:
        columns["rt_ms"], about_times = read_times(columns["rt_ms"])
        notices += about_times

    others = {
        f"source_{name}" if name in TRIAL_COLUMNS else name: column
        for name, column in labels.items()
        if name not in chosen.values()
    }
    who = columns.get("participant")
    if "condition" not in chosen and (factors := [n for n in others if _is_factor(others[n], who)]):
        columns["condition"] = join_levels([others[name] for name in factors])
        notices.append(f"Made the condition from {listed(factors)}.")

    blanks = {key: "float64" if key in ("confidence", "rt_ms") else "str" for key in TRIAL_COLUMNS}
    standard = {
        key: columns.get(key, pd.Series(index=cells.index, dtype=dtype))
        for key, dtype in blanks.items()
    }
    return pd.DataFrame({name: column.array for name, column in (standard | others).items()})


def _is_factor(labels: pd.Series, participants: pd.Series | None) -> bool:
    """What never varies for a participant, such as their dialect, is not about the sentence."""
    is_outcome = plain(str(labels.name)).startswith(("expected", "correct", "accura"))
    if is_outcome or not has_levels(labels) or is_scale_column(labels):
        return False
    if participants is None or participants.is_unique:
        return True
    return bool((labels.groupby(participants.to_numpy()).nunique() > 1).any())
