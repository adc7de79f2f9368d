"""Small pieces of English for notices and errors."""

import re
from collections.abc import Iterable, Mapping


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(2500, "row")
    ('1 row', '2,500 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object, width: int = 60) -> str:
    text = str(value)
    return f"“{text if len(text) <= width else text[: width - 1] + '…'}”"


def listed(values: Iterable[object], most: int = 12, *, quote: bool = True) -> str:
    """
    >>> listed("abc", most=2)
    '“a”, “b” and 1 more'
    """
    values = list(values)
    names = [quoted(value) if quote else str(value) for value in values[:most]]
    if len(values) > most:
        names.append(f"{len(values) - most:,} more")
    if len(names) < 2:
        return names[0] if names else "none"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def describe_subset(where: Mapping[str, Iterable[str]]) -> list[str]:
    return [f"Only {listed(kept)} of {quoted(name)} is analysed." for name, kept in where.items()]


def spell(name: str) -> str:
    """A column's name as a formula must write it."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def difference(first: str, second: str) -> str:
    """Levels that could be read as signs are quoted.

    >>> difference("long", "short"), difference("-", "+")
    ('long − short', '“-” − “+”')
    """
    return " − ".join(
        level if re.fullmatch(r"\w(?:.*\w)?", level) else quoted(level) for level in (first, second)
    )
