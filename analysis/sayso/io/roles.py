"""Tell fillers and practice sentences from the targets in a materials file."""

import pandas as pd

from sayso.io.columns import plain
from sayso.wording import quoted

_WORDS = {
    "filler": r"(?:filler|distractor|distracter)s?(?![a-z])",
    "practice": r"(?:practice|training|warm-?up)(?![a-z])",
}
_TARGET = r"(?:targets?|experimental|exp|critical|test|item|)"
_TICKED = ["yes", "y", "true", "1", "x"]
_UNTICKED = ["no", "n", "false", "0", ""]


def find_roles(item: pd.Series, rest: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Each row's role, and the columns that say nothing else.

    A role is given in a column of its own, or by its word in the item's name or in a level.
    With no such column, a lone row without any level is a filler too.
    """
    role = pd.Series("target", index=item.index, dtype="str")
    own = []
    for title, column in [(None, item), *rest.items()]:
        cells = column.str.casefold()
        marks = {name: cells.str.match(pattern) for name, pattern in _WORDS.items()}
        if plain(title or "") in ("filler", "isfiller") and cells.isin(_TICKED + _UNTICKED).all():
            marks, unmarked = {"filler": cells.isin(_TICKED)}, cells.isin(_UNTICKED)
        else:
            unmarked = cells.str.fullmatch(_TARGET)
        marked = pd.concat(marks, axis=1).any(axis=1)
        if _is_a_level(marked, item, unmarked):
            continue
        for name, rows in marks.items():
            role[rows] = name
        only_roles = unmarked | cells.isin([*_WORDS, *_TICKED])
        if title and only_roles.all() and (marked.any() or plain(title) in ("role", "filler")):
            own.append(title)

    described = rest.drop(columns=own) != ""
    if not own and described.any(axis=None):
        lone = ~item.duplicated(keep=False) | (item == "")
        role[(role == "target") & lone & ~described.any(axis=1)] = "filler"
    return role, own


def _is_a_level(marked: pd.Series, item: pd.Series, unmarked: pd.Series) -> bool:
    """In a filler-gap design "filler" is a level, which half the rows of every item set have."""
    halves = (marked.groupby(item).mean() == 0.5).all()
    names_targets = unmarked.any() and str(unmarked.name).casefold() != "filler"
    return bool(halves and not names_targets)


def name_extras(item: pd.Series, role: pd.Series, problems: list[str]) -> pd.Series:
    """Give each filler and practice sentence an item name that nothing else has."""
    item = item.copy()
    for name in _WORDS:
        mine = role == name
        labels = item[mine]
        if (labels == "").any() or (labels.str.casefold() == name).all():
            item[mine] = [f"{name}-{number}" for number in range(1, len(labels) + 1)]
        elif labels.isin(item[~mine]).any():
            item[mine] = f"{name}-" + labels
    first_row = item.index.to_series().groupby(item).transform("min")
    problems += [
        f"Row {row}: item {quoted(item[row])} is also in row {first_row[row]}. "
        f"Give each {role[row]} sentence a number of its own."
        for row in item.index[(role != "target") & (item.index != first_row)]
    ]
    return item
