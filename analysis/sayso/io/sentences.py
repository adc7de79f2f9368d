"""Read plain sentences, one on each line."""

import io
from dataclasses import dataclass

from sayso.errors import InputError
from sayso.io.files import MEGABYTE, Source, load
from sayso.io.text import decode
from sayso.wording import counted

MAX_BYTES = 5 * MEGABYTE
MAX_SENTENCES = 10_000
MAX_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class Sentences:
    """``by_line`` maps a line's number, which serves as the sentence's ID, to its text."""

    by_line: dict[int, str]
    notices: tuple[str, ...]


def read_sentences(source: Source) -> Sentences:
    file = load(source, MAX_BYTES)
    content, _, guessed = decode(file.data, file.name, None)
    # Not splitlines(), which also breaks at characters that an editor shows within a line.
    lines = [line.strip() for line in io.StringIO(content, newline=None)]
    first_seen: dict[str, int] = {}
    for number, line in enumerate(lines, start=1):
        if line:
            first_seen.setdefault(line, number)

    if len(first_seen) > MAX_SENTENCES:
        raise InputError(
            f"{file.name} has {len(first_seen):,} sentences; the limit is {MAX_SENTENCES:,}. "
            "Take a sample of them."
        )
    if long := [f"Line {n}" for line, n in first_seen.items() if len(line) > MAX_CHARACTERS]:
        raise InputError(
            f"{file.name} has lines of over {MAX_CHARACTERS:,} characters. "
            "Put each sentence on a line of its own.",
            long,
        )
    notices = list(guessed)
    if repeats := sum(map(bool, lines)) - len(first_seen):
        notices.append(f"Left out {counted(repeats, 'repeated line')}.")
    return Sentences({number: line for line, number in first_seen.items()}, tuple(notices))
