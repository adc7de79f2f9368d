"""Check a specification, wherever it comes from, and say which key is at fault."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sayso.errors import InputError
from sayso.io.files.text import decode
from sayso.spec.questions import QUESTION_TYPES, Question, find_type
from sayso.spec.settings import (
    STORED,
    Fault,
    Key,
    Section,
    key_name,
    section_in,
    traits_of,
    value_at,
)
from sayso.spec.steps import STEP_KINDS, Step
from sayso.wording import listed, quoted

S = TypeVar("S", bound=Section)

# By pydantic's name for the error, or the first word of that.
_REMEDIES = {
    "missing": "This key is needed. Add it.",
    "greater_than_equal": "Give {ge:,.0f} or more.",
    "less_than_equal": "Give {le:,.0f} or less.",
    "string_too_short": "This cannot be empty. Fill it in.",
    "string_too_long": "Shorten it to {max_length:,} characters.",
    "too_short": "Give at least {min_length}.",
    "too_long": "Give at most {max_length}.",
    "value_error": "{error}",
    "int": "Give a whole number.",
    "float": "Give a number.",
    "finite": "Give a number.",
    "bool": "Give true or false.",
    "string": "Give a text, in quotation marks.",
    "list": "Give a list, in square brackets. A list of tables has headings in double brackets.",
    "dict": "Give a table of keys and values.",
    "model": "Give a table of keys and values, under a heading in single brackets.",
}


class SpecError(InputError):
    """Its message has no keys, since a form has none. `naming_keys` adds them for a file."""

    def __init__(self, *faults: Fault) -> None:
        self.faults = faults
        super().__init__(" ".join(fault.message for fault in faults))

    def naming_keys(self, summary: str) -> InputError:
        return InputError(summary, [f"{key_name(key)}: {text}" for key, text in self.faults])


def parse_toml(content: bytes, name: str) -> tuple[dict[str, Any], str]:
    """Also the encoding, if that had to be guessed."""
    text, encoding, is_guess = decode(content, name, None)
    try:
        return tomllib.loads(text), encoding if is_guess else ""
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{name} is not valid TOML: {error}. Texts stand in straight quotation marks, a path "
            "has / between its folders, and a key stands once under its heading."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} has lists within lists, many times over.") from error


def checked(kind: type[S], data: Mapping[str, Any], *, before: S | None = None) -> S:
    """Read ``data``, or raise a `SpecError`. A fault that ``before`` had does not stop a change."""
    faults = _faults_in(kind, data)
    if faults and before is not None:
        old = before.dump()
        faults = new_faults(faults, data, _faults_in(kind, old), old)
    if faults:
        raise SpecError(*faults)
    return kind.model_validate(data, context=STORED)


def new_faults(
    faults: Iterable[Fault], values: Any, old_faults: Iterable[Fault], old_values: Any
) -> list[Fault]:
    """Leave out those of a setting that was at fault before, and has not been changed."""
    old_keys = {fault.key for fault in old_faults}

    def is_old(key: Key) -> bool:
        with suppress(LookupError):  # The key is gone.
            return key in old_keys and value_at(values, key) == value_at(old_values, key)
        return False

    return [fault for fault in faults if not is_old(fault.key)]


def revised(section: S, changes: Mapping[Key, Any]) -> S:
    data = section.dump()
    for (*place, name), value in changes.items():
        value_at(data, place)[name] = value
    return checked(type(section), data, before=section)


def _faults_in(kind: type[Section], data: Mapping[str, Any]) -> list[Fault]:
    try:
        section = kind.model_validate(data)
    except ValidationError as error:
        return [Fault(each["loc"], _remedy(kind, data, each)) for each in error.errors()]
    return [
        Fault((*key, *fault.key), fault.message)
        for key, inner in section.sections()
        for fault in inner.faults()
    ]


def _remedy(root: type[Section], data: Any, error: ErrorDetails) -> str:
    name, (*place, last) = error["type"], error["loc"]
    if name == "extra_forbidden":
        return _suggest(str(last), _kind_at(root, data, place), root)
    if name == "model_type" and isinstance(last, int):
        return f"Give each as a table, under the heading [[{key_name(tuple(place))}]]."
    if name == "string_pattern_mismatch":
        return traits_of(_kind_at(root, data, place).model_fields[str(last)]).remedy
    remedy = _REMEDIES.get(name) or _REMEDIES.get(name.split("_")[0])
    return remedy.format(**error.get("ctx", {})) if remedy else f"{error['msg']}."


def _kind_at(kind: type[Section], data: Any, key: Sequence[str | int]) -> type[Section]:
    for part in key:
        if isinstance(part, str):
            kind = section_in(kind.model_fields[part]) or kind
    if kind is Question:
        return find_type(value_at(data, key).get("type")) or Question
    if kind is Step:
        return STEP_KINDS.get(value_at(data, key).get("do"), Step)
    return kind


def _suggest(unknown: str, kind: type[Section], root: type[Section]) -> str:
    """A key under the wrong heading is as common as a misspelt one."""
    homes: dict[str, dict[str, None]] = defaultdict(dict)
    for name, home in _homes(root):
        homes[name][home] = None
    if unknown not in homes and (nearest := get_close_matches(unknown, kind.model_fields, 1)):
        return f"There is no such key. Did you mean {quoted(nearest[0])}?"
    if nearest := get_close_matches(unknown, homes, 1, cutoff=0.7):
        places = " or ".join(homes[nearest[0]])
        return f"There is no such key here. {quoted(nearest[0])} goes {places}."
    return f"There is no such key. Take it out, or use one of {listed(kind.model_fields, 20)}."


def _homes(kind: type[Section], key: Key = ()) -> Iterator[tuple[str, str]]:
    """Each key's name, with where it belongs."""
    home = f"under {quoted(key_name(key))}" if key else "at the top, before any heading"
    for name, info in kind.model_fields.items():
        if inner := section_in(info):
            yield from _homes(inner, (*key, name))
        yield name, home
    if kind is Question:
        for question in QUESTION_TYPES.values():
            for name in question.model_fields.keys() - Question.model_fields.keys():
                yield name, f"with a question of the type {question.name_in_files()}"
