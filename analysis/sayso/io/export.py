"""Write CSV in which users' text stays text, and take the guard off again when reading it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from sayso.io.columns import TRIAL_COLUMNS

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet runs a cell that starts like this. Text that already starts with apostrophes
# gets one more, so that taking one off always gives back the original.
_FORMULA = r"'*[=+\-@\t\r]"
_starts_like_a_formula = re.compile(_FORMULA).match


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """
    >>> list(csv_lines(["text", "z"], [("=SUM(A1)", -1), (None, 2)]))
    ['text,z\\r\\n', "'=SUM(A1),-1\\r\\n", ',2\\r\\n']
    """
    writer = csv.writer(_Echo())
    yield writer.writerow(map(_guard, header))
    for row in rows:
        yield writer.writerow(map(_guard, row))


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _starts_like_a_formula(cell) else cell


def is_own_export(header: Sequence[str]) -> bool:
    return tuple(header[: len(TRIAL_COLUMNS)]) == TRIAL_COLUMNS


def unguard(cells: "pd.DataFrame") -> "pd.DataFrame":
    guard = re.compile(f"^'(?={_FORMULA})")
    plain = cells.apply(lambda column: column.str.replace(guard, "", regex=True))
    return plain.rename(columns=lambda name: guard.sub("", name))
