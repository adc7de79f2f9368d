"""Read results of any known format into the trial table."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from sayso.errors import InputError
from sayso.io.columns import TRIAL_COLUMNS
from sayso.io.results.formats import Sources, read_tidy
from sayso.io.results.options import COLUMN_ARGUMENTS, Options
from sayso.io.results.own_export import has_text
from sayso.io.results.proposing import to_trials
from sayso.io.results.reading import saved_arguments
from sayso.io.results.trials import resolve

Values = object  # One value, or a list of them.
_MOST_NOTICES = 40


def read_results(
    source: Sources,
    *,
    participant: str | None = None,
    item: str | None = None,
    condition: str | None = None,
    text: str | None = None,
    response: str | None = None,
    confidence: str | None = None,
    yes: str | None = None,
    labels: Sequence[str] = (),
    confidence_labels: Sequence[str] = (),
    missing: Values = (),
    pair: Sequence[str] = (),
    split: Sequence[str] | Mapping[str, Sequence[str]] = (),
    where: Mapping[str, Values] | None = None,
    format: str | None = None,
    sheet: Values = (),
    columns: Values = (),
    count: str | None = None,
    encoding: str | None = None,
    pseudonyms: bool | None = None,
    keep_labels: bool = False,
    rt: str | None = None,
    drop_repeats: bool = False,
    accept: Values = (),
    reading: str | PathLike[str] | None = None,
    save_reading: str | PathLike[str] | None = None,
    pseudonyms_given: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Read results as a trial table. The format is recognised by the content.

    Parameters
    ----------
    source
        A path, several paths, a file's bytes, or a frame. A file may be a workbook or a zip.
    participant, item, condition, text, response, confidence, rt
        Column names, where the usual ones (subject, rating, ...) are absent or wrong; "" for none.
        In a study's export, ``response`` may name a further question. Only the trials that asked
        the question are read, and options' names and typed answers stay text.
    yes, labels
        The answer that accepts a sentence; or the labels of a scale, from worst to best.
    confidence_labels
        Likewise, from least to most sure.
    missing
        Codes such as 99 that stand for no answer.
    pair
        For forced choice, the two columns of the conditions shown. An answer that names one of
        them becomes 1 for the first and 2 for the second.
    split
        Names for the factors packed into the condition, or into another column as
        ``{"item": ["wh", "verb"]}``.
    where
        Keep only rows with these values, as in ``{"MOP": "MOP4"}``.
    format, sheet, encoding
        Override what was recognised. ``sheet`` also chooses files in a zip.
    columns, count
        The columns of answers in a wide table, as names, ranges (``Q27:Q58``) or patterns
        (``sent*``); or the column that says how often each row occurred.
    pseudonyms, pseudonyms_given
        Replace participants' IDs; by default, those from a platform are. The second is a dict that
        gets each ID with its pseudonym, which are otherwise kept nowhere.
    keep_labels
        Leave answers of unknown order as they are, and do not ask.
    drop_repeats, accept
        Count once the trials that several files hold; or name doubts, such as "outliers", where the
        file is right as it stands. An error gives the arguments that settle each of its doubts.
    reading, save_reading
        The path of a saved reading, which has all these arguments; and a path to save this one to.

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
    if pair and len(pair) != 2:
        raise InputError("--pair takes two columns, as in --pair left,right.")
    packed = split if isinstance(split, Mapping) else {"condition": split} if split else {}
    names = (participant, item, condition, text, response, confidence, rt)
    arguments = dict(zip(COLUMN_ARGUMENTS, names, strict=True)) | {
        "format": format,
        "sheet": as_values(sheet),
        "columns": as_values(columns),
        "count": count,
        "yes": None if yes is None else str(yes),
        "labels": as_values(labels),
        "confidence_labels": as_values(confidence_labels),
        "missing": as_values(missing),
        "pair": list(pair),
        "split": as_choices(packed, "split"),
        "where": as_choices(where, "where"),
        "encoding": encoding,
        "drop_repeats": drop_repeats or None,
        "accept": as_values(accept),
    }
    options = Options(
        pseudonyms=pseudonyms, pseudonyms_given=pseudonyms_given, keep_labels=keep_labels
    )
    options = options.updated(saved_arguments(reading) if reading else {}).updated(arguments)
    notices: list[str] = []
    trials = to_trials(read_tidy(source, options, notices), options, notices)
    trials.attrs["notices"] = summarise(notices, len(trials))
    if save_reading:
        try:
            Path(save_reading).write_text(trials.attrs["reading"]["saved"], encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {save_reading}: {error.strerror}.") from error
    return trials


def summarise(notices: list[str], trials: int) -> list[str]:
    """Each notice once. For hundreds of files, the first and last ones and the total."""
    notices = list(dict.fromkeys(notices))
    if len(notices) <= _MOST_NOTICES:
        return notices
    rest = f"{len(notices) - _MOST_NOTICES:,} more notices like these; {trials:,} trials in all."
    return [*notices[: _MOST_NOTICES // 2], rest, *notices[-_MOST_NOTICES // 2 :]]


def as_trials(source: Sources) -> pd.DataFrame:
    """A trial table as it is; anything else through the reader."""
    if isinstance(source, pd.DataFrame) and {"renamed", *TRIAL_COLUMNS} <= {*source.attrs, *source}:
        answers = source["response"]
        is_read = pd.api.types.is_numeric_dtype(answers) or has_text(source).any()
        if is_read or answers.dropna().isin(["yes", "no"]).all():
            return source.reset_index(drop=True)
    return read_results(source)


def trial_column(trials: pd.DataFrame, name: str) -> str:
    return resolve(list(trials), trials.attrs.get("renamed", {}), name)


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
