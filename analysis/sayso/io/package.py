"""Open a study's archive: a zip that a Frictionless datapackage.json describes.

Nothing in it is ever unpacked to a path of its own choosing.
"""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import IO, Any, Self

from sayso.errors import InputError
from sayso.io.export import unguarded
from sayso.wording import quoted

FORMAT_VERSION = 1
DESCRIPTOR = "datapackage.json"
TRIALS = "trials.csv"
MAX_UNPACKED_BYTES = 20_000_000_000
_MAX_JSON_BYTES = 200_000_000
_SAFE_PATH = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*", re.ASCII)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, csv.Error, EOFError, OSError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged, or is no Sayso archive. Get it again.") from error


class Package:
    """Opening it checks every path and every file's hash."""

    def __init__(self, source: Path | IO[bytes], name: str) -> None:
        self.name = name
        with refusing_damage(name):
            self._zip = zipfile.ZipFile(source)
            self._check_paths()
            self._descriptor = self.json(DESCRIPTOR)
            self.about: dict[str, Any] = self._descriptor["sayso"]
            if self.about["format_version"] > FORMAT_VERSION:
                raise InputError(f"{name} was made by a newer Sayso. Upgrade to open it.")
            self.paths = {self._checked(resource) for resource in self._descriptor["resources"]}
            self.title, self.plans = str(self._descriptor["title"]), self.json("analysis.json")

    def _check_paths(self) -> None:
        members = self._zip.infolist()
        for member in members:
            if not _SAFE_PATH.fullmatch(member.filename.removesuffix("/")):
                raise self._outside(member.filename)
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise InputError(f"Unpacked, {self.name} is over {MAX_UNPACKED_BYTES // 10**9} GB.")

    def _outside(self, path: str) -> InputError:
        return InputError(f"{self.name} names {quoted(path)}, which is no plain path within it.")

    def _checked(self, resource: dict[str, Any]) -> str:
        path, digest = str(resource["path"]), sha256()
        if not _SAFE_PATH.fullmatch(path):
            raise self._outside(path)
        with self._zip.open(path) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        if resource["hash"] != f"sha256:{digest.hexdigest()}":
            raise InputError(f"In {self.name}, {path} has been changed or damaged. Get it again.")
        return path

    def read(self, path: str, most: int) -> bytes:
        if self._zip.getinfo(path).file_size > most:
            raise InputError(f"In {self.name}, {path} is over the limit of {most // 10**6:,} MB.")
        return self._zip.read(path)

    def json(self, path: str) -> Any:
        return json.loads(self.read(path, _MAX_JSON_BYTES))

    def rows(self, path: str) -> Iterator[dict[str, str]]:
        with io.TextIOWrapper(self._zip.open(path), encoding="utf-8", newline="") as text:
            reader = csv.reader(text, strict=True)
            header = next(reader, [])
            yield from (dict(zip(header, map(unguarded, row), strict=True)) for row in reader)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()


def is_package(archive: zipfile.ZipFile) -> bool:
    return {DESCRIPTOR, "analysis.json"} <= set(archive.namelist())


def open_package(path: Path) -> Package | None:
    """None for any other file."""
    try:
        with zipfile.ZipFile(path) as archive:
            if not is_package(archive):
                return None
    except _DAMAGE:
        return None
    return Package(path, path.name)
