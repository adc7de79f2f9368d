"""Files with a row per sentence and all its ratings in one cell, as SMOG and GUG have."""

import re

import pandas as pd

from sayso.io.columns import plain, recognise

_NUMBER = r"-?\d+(?:\.\d+)?"
_LIST = re.compile(rf"\[? ?(?:{_NUMBER}(?: *, *{_NUMBER})*)? ?\]?")
_SAMPLE = 200


def is_scale_column(labels: pd.Series) -> bool:
    """SMOG names its scale in MOP, and our own export has the scale's size."""
    name = plain(str(labels.name))
    if name == "mop":
        return bool(labels.dropna().astype("str").str.fullmatch(r"(?i)mop\d+").all())
    return name == "scalepoints"


def find_rating_list(cells: pd.DataFrame) -> str | None:
    for column in cells:
        if plain(column) == "ratinglist":
            return str(column)
        sample = [cell.strip() for cell in cells[column].head(_SAMPLE)]
        # A single comma could be a decimal one.
        if any(cell.count(",") > 1 for cell in sample) and all(map(_LIST.fullmatch, sample)):
            return str(column)
    return None


def unpack_ratings(cells: pd.DataFrame, column: str) -> pd.DataFrame:
    """One row per rating, each still indexed by its row in the file."""
    cells = cells.copy()
    if recognise(cells.columns, "item") is None:
        cells["item"] = _number_sentences(cells)
    cells[column] = cells[column].str.strip("[] ").str.split(",")
    return cells.explode(column).astype({column: "str"})


def _number_sentences(cells: pd.DataFrame) -> pd.Series:
    """A sentence keeps its number from scale to scale; a text that recurs is a new sentence."""
    scale = [column for column in cells if plain(column) == "mop"]
    text = recognise(cells.columns, "text")
    if not scale or text is None:
        return pd.Series(range(1, len(cells) + 1), index=cells.index).astype("str")
    identity = [text, *(column for column in cells if plain(column) == "language")]
    occurrence = cells.groupby(scale + identity).cumcount()
    keys = [*(cells[column] for column in identity), occurrence]
    return (cells.groupby(keys, sort=False).ngroup() + 1).astype("str")
