"""Split delimited text into cells, all kept as text."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from sayso.errors import InputError
from sayso.io.text import Text
from sayso.wording import counted, quoted

_DELIMITERS = "\t,;|"
_SAMPLE_RECORDS = 60
_SAMPLE_CHARACTERS = 300_000


@dataclass(frozen=True, slots=True)
class Table:
    """``cells`` holds strings, and is indexed by the row numbers that a spreadsheet shows."""

    name: str
    cells: pd.DataFrame
    notices: tuple[str, ...] = ()


def read_table(text: Text) -> Table:
    delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text.content, candidate))
    records = {
        number: record
        for number, record in enumerate(_split(text, delimiter), start=1)
        if any(map(str.strip, record))
    }
    if not records:
        raise InputError(f"{text.name} is empty.")

    header_row = _find_header(records)
    notices = list(text.notices)
    if above := [number for number in islice(records, _SAMPLE_RECORDS) if number < header_row]:
        notices.append(f"Skipped {counted(len(above), 'row')} above the header, row {header_row}.")
    for number in above:
        del records[number]
    header = [name.strip() for name in records.pop(header_row)]
    if not records:
        raise InputError(f"{text.name} has a header, but no rows below it.")
    return Table(text.name, _frame(text.name, header, records), tuple(notices))


def _records(content: str, delimiter: str, *, quotes: bool, strict: bool) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(content, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        strict=strict,
    )


def _regularity(content: str, delimiter: str) -> tuple[float, int]:
    """The share of the first records that have one width under this delimiter, and that width."""
    best = (0.0, 0)
    for quotes in (True, False) if delimiter == "\t" else (True,):
        sample = _records(content[:_SAMPLE_CHARACTERS], delimiter, quotes=quotes, strict=False)
        with suppress(csv.Error):
            widths = Counter(map(len, islice(filter(None, sample), _SAMPLE_RECORDS)))
            best = max([best, *((n / widths.total(), w) for w, n in widths.items() if w > 1)])
    return best


def _split(text: Text, delimiter: str) -> list[list[str]]:
    records: list[list[str]] = []
    try:
        records.extend(_records(text.content, delimiter, quotes=True, strict=True))
    except csv.Error as error:
        if delimiter != "\t" or "field limit" in str(error):
            raise InputError(
                f"{text.name}, row {len(records) + 1}: a quotation mark opens a cell and is not "
                "closed at its end. Save the file from a spreadsheet, which quotes cells properly."
            ) from error
    else:
        # Two stray quotes can pair up and swallow the rows between them, tabs and all.
        if delimiter != "\t" or not any("\t" in cell for record in records for cell in record):
            return records
    # Tab-separated files often leave their quotes unescaped.
    return [line.rstrip("\r\n").split("\t") for line in io.StringIO(text.content, newline="")]


def _find_header(records: dict[int, list[str]]) -> int:
    """The first row that is about as full as the rows of data; titles and comments are not."""
    filled = {
        number: sum(bool(cell.strip()) for cell in record)
        for number, record in islice(records.items(), _SAMPLE_RECORDS)
    }
    usual = sorted(filled.values())[len(filled) // 2]
    for number, count in filled.items():
        is_comment = records[number][0].startswith("#") and count < usual
        if count >= min(usual, max(2, (usual + 1) // 2)) and not is_comment:
            return number
    return next(iter(records))


def _frame(name: str, header: list[str], records: dict[int, list[str]]) -> pd.DataFrame:
    width = len(header)
    overfull = [
        f"Row {number} has {len(record)} cells; the header has {width}."
        for number, record in records.items()
        if len(record) > width and any(map(str.strip, record[width:]))
    ]
    if overfull:
        raise InputError(
            f"{name} has rows that are too long. Put quotation marks around any cell that "
            "holds the separator, or give the extra column a name.",
            overfull,
        )

    rows = [r if len(r) == width else (r + [""] * width)[:width] for r in records.values()]
    cells = pd.DataFrame(rows, index=list(records), dtype="str")
    names = {
        place: title or f"column {place + 1}"
        for place, title in enumerate(header)
        if title or (cells[place].str.strip() != "").any()
    }
    for title, count in Counter(names.values()).items():
        if count > 1:
            raise InputError(f"{name} has {count} columns named {quoted(title)}. Rename one.")
    return cells[list(names)].rename(columns=names)
