"""Read a spreadsheet of materials: a row per sentence, with its item set and factor levels."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sayso.errors import InputError
from sayso.io.columns import STUDY_COLUMNS, TRIAL_COLUMNS, find_column, recognise
from sayso.io.export import unguard
from sayso.io.factors import check_crossing, condition_name, find_factors, unify_spelling
from sayso.io.items import choose_item_column, find_slips, join_versions
from sayso.io.roles import find_roles, name_extras
from sayso.io.sentences import MAX_CHARACTERS
from sayso.io.table import read_table
from sayso.io.text import MEGABYTE, Source, read_text
from sayso.wording import listed, quoted

MAX_BYTES = 5 * MEGABYTE
MAX_ROWS = 25_000
MAX_COLUMNS = 50
MAX_LABEL = 100


@dataclass(frozen=True, slots=True)
class Sentence:
    """``role`` is target, filler or practice; ``levels`` has the row's other filled cells."""

    item: str
    role: str
    condition: str
    text: str
    levels: dict[str, str]


@dataclass(frozen=True, slots=True)
class Materials:
    """Sentences in which every item set has exactly one version for each condition.

    ``factors`` maps each crossed column to its levels. ``columns`` also has the columns that
    only describe a sentence; all of them reach the trial table.
    """

    sentences: tuple[Sentence, ...]
    factors: dict[str, list[str]]
    conditions: list[str]
    columns: list[str]
    notices: tuple[str, ...]
    # The names to pass as `factors`: the columns that could be crossed, and those that are.
    file_columns: list[str]
    file_factors: list[str]

    def to_frame(self) -> pd.DataFrame:
        rows = [
            {"item": s.item, "role": s.role, "condition": s.condition, "text": s.text} | s.levels
            for s in self.sentences
        ]
        return pd.DataFrame(rows, columns=["item", "role", "condition", "text", *self.columns])


class DesignError(InputError):
    """A fault that another choice of ``factors`` among ``columns`` may remove."""

    def __init__(self, problems: Sequence[str], columns: list[str], factors: list[str]) -> None:
        super().__init__("The materials need correcting; nothing was stored.", problems)
        self.columns = columns
        self.factors = factors


def read_materials(source: Source, *, factors: Sequence[str] | None = None) -> Materials:
    """Read and check a CSV file of materials; ``factors`` overrides the columns found to cross.

    Examples
    --------
    >>> file = b"item,wh,sentence\\n1,bare,Who left?\\n1,dlink,Which guest left?\\n"
    >>> read_materials(file).factors
    {'wh': ['bare', 'dlink']}
    """
    table = read_table(read_text(source, max_bytes=MAX_BYTES))
    if len(table.cells) > MAX_ROWS or table.cells.shape[1] > MAX_COLUMNS:
        raise InputError(f"Materials can have up to {MAX_ROWS:,} rows and {MAX_COLUMNS} columns.")
    cells = unguard(table.cells).apply(lambda column: column.str.strip())
    text, item, role, levels = _split_columns(table.name, cells)
    is_target = role == "target"
    notices = list(table.notices)
    item[is_target] = join_versions(item[is_target], levels, notices)
    levels = levels.mask((levels == "NA") & ~is_target.to_numpy()[:, None], "")
    levels = unify_spelling(levels, item, is_target, notices)
    notices += find_slips(text, item, role)

    columns = list(levels)
    if factors is None:
        crossed = find_factors(levels[is_target], item[is_target])
    else:
        crossed = sorted({find_column(columns, name) for name in factors}, key=columns.index)
    problems = _check_cells(text, item, is_target, levels[crossed])
    problems = problems or check_crossing(levels.loc[is_target, crossed], item[is_target], notices)
    item = name_extras(item, role, problems)
    if problems:
        raise DesignError(problems, columns, crossed)

    file_factors = crossed
    if crossed != ["condition"]:
        levels = levels.rename(columns=_beside_condition)
        crossed = [_beside_condition(name) for name in crossed]
    records = [dict(zip(levels, cells, strict=True)) for cells in levels.to_numpy().tolist()]
    sentences = tuple(
        Sentence(
            item=item[row],
            role=role[row],
            condition=condition_name(role[row], [cells[name] for name in crossed]),
            text=text[row],
            levels={name: cell for name, cell in cells.items() if cell and name != "condition"},
        )
        for row, cells in zip(levels.index, records, strict=True)
    )
    return Materials(
        sentences=sentences,
        factors={name: list(levels.loc[is_target, name].unique()) for name in crossed},
        conditions=list(dict.fromkeys(s.condition for s in sentences if s.role == "target")),
        columns=[name for name in levels if name != "condition"],
        notices=tuple(notices),
        file_columns=columns,
        file_factors=file_factors,
    )


def _beside_condition(column: str) -> str:
    return "source_condition" if column == "condition" else column


def _split_columns(
    name: str, cells: pd.DataFrame
) -> tuple[pd.Series, pd.Series, pd.Series, pd.DataFrame]:
    """The sentences, item labels and roles, and the remaining columns."""
    found = {}
    for key, title in (("text", "sentence"), ("item", "item")):
        if (column := recognise(cells, key)) is None:
            raise InputError(
                f"{name} has no column named “{title}”. Its columns are {listed(cells)}; "
                "rename one in the first row, or add it."
            )
        found[key] = column
    found["item"] = choose_item_column(cells, found["item"])
    rest = cells.drop(columns=list(found.values()))
    role, role_columns = find_roles(cells[found["item"]], rest)
    rest = rest.drop(columns=role_columns)
    # The trial table has its own "list", "response" and so on; the file's stay beside them.
    taken = {*TRIAL_COLUMNS, *STUDY_COLUMNS} - {"condition"}
    rest = rest.rename(columns=lambda title: f"source_{title}" if title in taken else title)
    kept = pd.Index([_beside_condition(title) for title in rest])
    if kept.has_duplicates:
        doubled = kept[kept.duplicated()][0]
        raise InputError(f"The column name {quoted(doubled)} is needed for the export. Rename it.")
    return cells[found["text"]], cells[found["item"]].copy(), role, rest


def _check_cells(
    text: pd.Series, item: pd.Series, is_target: pd.Series, factors: pd.DataFrame
) -> list[str]:
    faults = [
        (text == "", "the sentence is missing. Type it in, or delete the row."),
        (
            text.str.len() > MAX_CHARACTERS,
            f"shorten the sentence to {MAX_CHARACTERS:,} characters.",
        ),
        (is_target & (item == ""), "the item is missing. Give the number of its item set."),
        (item.str.len() > MAX_LABEL, f"shorten the item's name to {MAX_LABEL} characters."),
    ]
    for name in factors:
        remedy = f"{quoted(name)} is empty. Give its level, or mark the row as a filler."
        faults.append((is_target & (factors[name] == ""), remedy))
    found = sorted((row, fault) for rows, fault in faults for row in rows.index[rows])
    if not is_target.any():
        return ["Every row is a filler or for practice. Add the sentences to be tested."]
    return [f"Row {row}: {fault}" for row, fault in found]
