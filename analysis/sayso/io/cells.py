"""Give text cells their types, on purpose: `007` is no number and the sentence `None` no gap."""

from collections.abc import Callable, Container, Iterable

import numpy as np
import pandas as pd

from sayso.errors import InputError
from sayso.wording import listed, quoted

# Letter case matters in a label: "null" is a common level, as in null and overt subjects.
NO_LABEL = frozenset({"", "NA", "N/A", "#N/A", "NaN", "NULL"})
NO_ANSWER = NO_LABEL | {word.lower() for word in NO_LABEL} | {"Null", "None", "none"}


def each_distinct(cells: pd.Series, convert: Callable[[str], object], dtype: str) -> pd.Series:
    """Convert every cell, paying once per distinct value. Missing cells stay missing."""
    codes, values = pd.factorize(cells)
    converted = pd.array([*map(convert, values), None], dtype=dtype)
    return pd.Series(converted.take(codes), index=cells.index, name=cells.name)


def as_labels(cells: pd.Series, missing: Container[str]) -> pd.Series:
    def label(cell: str) -> str | None:
        return None if cell.strip() in missing else cell.strip()

    return each_distinct(cells, label, "str")


def as_number(cell: str) -> float | None:
    """
    >>> as_number("7.0"), as_number("2,5"), as_number("yes"), as_number("inf")
    (7.0, 2.5, None, None)
    """
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if np.isfinite(number) and "_" not in cell else None


def as_numbers(labels: pd.Series, remedy: str) -> pd.Series:
    numbers = each_distinct(labels, as_number, "float64")
    faulty = labels[numbers.isna() & labels.notna()]
    if len(faulty):
        raise InputError(
            f"Column {quoted(labels.name)} should hold numbers, but row {faulty.index[0]} has "
            f"{quoted(faulty.iloc[0])}. {remedy}"
        )
    return numbers


def matching(labels: pd.Series, wanted: Iterable[object]) -> pd.Series:
    """Which cells hold a value that a user typed; `Gram` finds `gram`, `1` finds `1.0`."""
    present = list(labels.dropna().unique())
    found = []
    for value in wanted:
        same = [label for label in present if str(label) == str(value)]
        same = same or [label for label in present if _loosely(label) == _loosely(value)]
        if not same:
            raise InputError(
                f"Column {quoted(labels.name)} has no value {quoted(value)}. "
                f"It has {listed(present)}."
            )
        found += same
    return labels.isin(found)


def _loosely(value: object) -> object:
    number = as_number(str(value))
    return str(value).strip().casefold() if number is None else number
