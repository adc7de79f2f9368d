"""Turn a file into text."""

import codecs
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from sayso.errors import InputError
from sayso.wording import quoted

MEGABYTE = 1_000_000
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Source = str | PathLike[str] | bytes


@dataclass(frozen=True, slots=True)
class Text:
    name: str
    content: str
    notices: tuple[str, ...] = ()


def read_text(source: Source, *, max_bytes: int, encoding: str | None = None) -> Text:
    """Read a path, or the bytes of an upload. A guessed encoding comes with a notice."""
    if not isinstance(source, str | bytes | PathLike):
        raise InputError(f"Give a file's path or its bytes, and not a {type(source).__name__}.")
    name = "The file" if isinstance(source, bytes) else Path(source).name
    data = source if isinstance(source, bytes) else _read_bytes(Path(source), max_bytes)
    if len(data) > max_bytes:
        raise _too_large(name, max_bytes)
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{name} is a workbook or a zip file. Save it as “CSV UTF-8” first.")

    text = _decode(data, name, encoding)
    if "\0" in text.content:
        raise InputError(f"{name} is not a text file. Save it as “CSV UTF-8” first.")
    if not text.content.strip():
        raise InputError(f"{name} is empty.")
    return text


def _read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise _too_large(path.name, max_bytes)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _too_large(name: str, max_bytes: int) -> InputError:
    return InputError(f"{name} is over the limit of {max_bytes / MEGABYTE:g} MB. Split it up.")


def _decode(data: bytes, name: str, encoding: str | None) -> Text:
    marked = next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None)
    try:
        return Text(name, data.decode(marked or encoding or "utf-8"))
    except LookupError as error:
        raise InputError(f"{quoted(encoding)} is not an encoding; try cp1252.") from error
    except UnicodeError as error:
        if marked or encoding:
            raise InputError(f"{name} is not valid {marked or encoding} text.") from error

    from charset_normalizer import from_bytes

    matches = from_bytes(data)
    best = matches.best()
    if best is None:
        raise InputError(f"{name} is not a text file. Save it as “CSV UTF-8” first.")
    # A few accents fit many Latin code pages equally well; Western Windows is by far the likeliest.
    ties = (match for match in matches if match.chaos <= best.chaos)
    best = next((match for match in ties if "cp1252" in match.could_be_from_charset), best)
    codec = "cp1252" if "cp1252" in best.could_be_from_charset else best.encoding
    notice = (
        f"{name} is not UTF-8 and was read as {codec}. If letters look wrong, save it as UTF-8."
    )
    return Text(name, str(best), (notice,))
