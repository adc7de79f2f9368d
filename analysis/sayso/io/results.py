"""Read results into the trial table."""

from collections.abc import Mapping, Sequence
from os import PathLike

import pandas as pd

from sayso.errors import InputError
from sayso.io.cells import NO_ANSWER, NO_LABEL, as_labels, as_number, as_numbers, matching
from sayso.io.columns import TRIAL_COLUMNS, find_column, recognise
from sayso.io.export import is_own_export, unguard
from sayso.io.rating_lists import find_rating_list, unpack_ratings
from sayso.io.responses import read_responses, read_times
from sayso.io.table import Table, read_table
from sayso.io.text import MEGABYTE, Source, read_text
from sayso.wording import counted, listed, quoted

MAX_BYTES = 1000 * MEGABYTE
_MOST_LEVELS = 12

Values = str | int | float | Sequence[str | int | float]


def read_results(
    source: Source | Sequence[Source] | pd.DataFrame,
    *,
    participant: str | None = None,
    item: str | None = None,
    response: str | None = None,
    confidence: str | None = None,
    yes: str | None = None,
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
    parts = [_trials(table, named, yes) for table in _tables(source, encoding)]
    if len({part["response"].dtype for part in parts if part["response"].notna().any()}) > 1:
        raise InputError("Some files hold yes/no answers and others ratings. Analyse them apart.")

    trials = pd.concat(parts, ignore_index=True)
    notices = list(dict.fromkeys(notice for part in parts for notice in part.attrs["notices"]))
    renamed = {old: new for part in parts for old, new in part.attrs["renamed"].items()}
    trials.attrs = {"notices": notices, "renamed": renamed}
    for name, values in (where or {}).items():
        keep = matching(trials[trial_column(trials, name)], as_values(values))
        notices.append(f"Left out {counted(int((~keep).sum()), 'trial')} by {quoted(name)}.")
        trials = trials[keep].reset_index(drop=True)
    trials.attrs = {"notices": notices, "renamed": renamed}
    return trials


def trial_column(trials: pd.DataFrame, name: str) -> str:
    """The column that a user means, by its name in the trial table or in their own file."""
    renamed: dict[str, str] = trials.attrs.get("renamed", {})
    own = [column for column in trials if column not in TRIAL_COLUMNS]
    found = find_column(dict.fromkeys([*renamed, *own, *TRIAL_COLUMNS]), name)
    return renamed.get(found, found)


def as_values(values: Values) -> list[str]:
    return [str(values)] if isinstance(values, str | int | float) else [str(v) for v in values]


def _tables(source: Source | Sequence[Source] | pd.DataFrame, encoding: str | None) -> list[Table]:
    if isinstance(source, pd.DataFrame):
        cells = source.rename(columns=str).astype("str").fillna("").reset_index(drop=True)
        return [Table("The table", cells)]
    sources = [source] if isinstance(source, str | bytes | PathLike) else list(source)
    if not sources:
        raise InputError("Name at least one file of results.")
    return [read_table(read_text(s, max_bytes=MAX_BYTES, encoding=encoding)) for s in sources]


def _trials(table: Table, named: Mapping[str, str | None], yes: str | None) -> pd.DataFrame:
    cells, notices = table.cells, list(table.notices)
    if is_own_export(list(cells)):
        cells = unguard(cells)
    chosen = {key: find_column(cells, name) for key, name in named.items() if name}
    if (packed := find_rating_list(cells)) and chosen.setdefault("response", packed) == packed:
        notices.append(f"Unpacked the listed ratings of {counted(len(cells), 'sentence')}.")
        cells = unpack_ratings(cells, packed)
    chosen = _choose_columns(cells, chosen)
    if "response" not in chosen:
        raise InputError(
            f"{table.name} has no column of answers with a usual name, such as “response” or "
            f"“rating”. Name it with --response; the columns are {listed(cells, 30)}."
        )

    if choices := [f"{quoted(name)} as {key}" for key, name in chosen.items() if name != key]:
        notices.append(f"Read {', '.join(choices)}.")
    trials = _typed(cells, chosen, yes, notices)
    notices.append(f"{table.name} holds {counted(len(trials), 'trial')}.")
    renamed = {name: key for key, name in chosen.items() if name not in TRIAL_COLUMNS}
    trials.attrs = {"notices": notices, "renamed": renamed}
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
    cells: pd.DataFrame, chosen: dict[str, str], yes: str | None, notices: list[str]
) -> pd.DataFrame:
    answers = {chosen.get(key) for key in ("response", "confidence", "rt_ms")}
    no_label = {""} if is_own_export(list(cells)) else NO_LABEL
    labels = {c: as_labels(cells[c], NO_ANSWER if c in answers else no_label) for c in cells}
    columns = {key: labels[name] for key, name in chosen.items()}
    columns["response"] = read_responses(columns["response"], yes)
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
    if "condition" not in chosen and (factors := [n for n, c in others.items() if _is_factor(c)]):
        first, *rest = (others[name].fillna("") for name in factors)
        joined = first.str.cat([level.to_numpy() for level in rest], sep="_") if rest else first
        columns["condition"] = joined.str.strip("_").replace("", None)
        notices.append(f"Made the condition from {listed(factors)}.")

    blanks = {key: "float64" if key in ("confidence", "rt_ms") else "str" for key in TRIAL_COLUMNS}
    standard = {
        key: columns.get(key, pd.Series(index=cells.index, dtype=dtype))
        for key, dtype in blanks.items()
    }
    return pd.DataFrame({name: column.array for name, column in (standard | others).items()})


def _is_factor(labels: pd.Series) -> bool:
    levels = labels.dropna().unique()
    return (
        str(labels.name).casefold() != "mop"
        and 2 <= len(levels) <= min(_MOST_LEVELS, len(labels) // 2)
        and all(as_number(level) is None for level in levels)
    )
