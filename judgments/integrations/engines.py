"""Translation engines, behind one interface."""

from collections.abc import Sequence
from typing import Protocol

from judgments.integrations.apertium import Apertium
from judgments.integrations.languages import language_name
from sayso import InputError
from sayso.wording import listed, quoted


class Engine(Protocol):
    name: str
    install_hint: str

    def version(self) -> str: ...

    def pairs(self) -> set[tuple[str, str]]:
        """The directions that are ready to use, by ISO 639-1 code; none if it is not installed."""

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]: ...


ENGINES: dict[str, type[Engine]] = {"apertium": Apertium}


def get_engine(name: str) -> Engine:
    if name.lower() not in ENGINES:
        raise InputError(f"There is no engine {quoted(name)}. Choose from {listed(ENGINES)}.")
    return ENGINES[name.lower()]()


def round_trip_pivots(engine: Engine) -> dict[str, list[str]]:
    """For each source language, the languages that the engine can go to and come back from."""
    pairs = engine.pairs()
    pivots: dict[str, list[str]] = {}
    for source, target in sorted(pairs):
        if (target, source) in pairs:
            pivots.setdefault(source, []).append(target)
    return pivots


def check_pivots(engine: Engine, source: str, pivots: Sequence[str]) -> None:
    if not pivots:
        raise InputError("Name at least one language to translate through.")
    ready = round_trip_pivots(engine).get(source, [])
    for pivot in pivots:
        if pivot not in ready:
            others = f" It can go through {listed(ready)}." if ready else ""
            raise InputError(
                f"{engine.name} cannot translate from {language_name(source)} to "
                f"{language_name(pivot)} and back here.{others} {engine.install_hint}"
            )
