"""What a user can say about a results file, and the formats that there are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sayso.errors import InputError
from sayso.io.columns import TRIAL_COLUMNS
from sayso.io.doubts import Arguments

MAX_BYTES = 1_000_000_000
MAX_TRIALS = 10_000_000
# The titles of the formats in `registry`. They are here so that a form needs no pandas.
FORMATS = {
    "sayso": "a Sayso export",
    "tidy": "a tidy table",
    "wide": "a wide table",
    "counts": "a table of counts",
    "lists": "ratings in a list",
    "ibex": "Ibex results",
    "pcibex": "PCIbex results",
    "jspsych": "jsPsych data",
    "qualtrics": "a Qualtrics export",
    "lrex": "L-Rex results",
    "mturk": "an MTurk batch",
    "gorilla": "Gorilla data",
    "psychopy": "PsychoPy data",
    "magpie": "magpie results",
    "google-forms": "Google Forms responses",
    "limesurvey": "a LimeSurvey export",
}
# The column of the trial table that each argument names.
COLUMN_ARGUMENTS = {"rt" if key == "rt_ms" else key: key for key in TRIAL_COLUMNS}
_MEANING = (
    *("format", "sheet", "encoding", "columns", "count", "yes", "labels", "confidence_labels"),
    *("missing", "pair", "split", "where", "drop_repeats", "accept"),
)


class NotResultsError(InputError):
    """No answers were found. In a zip or a workbook, such a part is skipped."""

    def __init__(self, summary: str, columns: Sequence[str] = ()) -> None:
        super().__init__(summary)
        self.columns = list(columns)


@dataclass(frozen=True, slots=True)
class Options:
    """See `sayso.read_results`. ``named`` maps a trial column to the user's column for it."""

    named: dict[str, str] = field(default_factory=dict)
    format: str | None = None
    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    count: str | None = None
    yes: str | None = None
    labels: list[str] = field(default_factory=list)
    confidence_labels: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    pair: list[str] = field(default_factory=list)
    split: dict[str, list[str]] = field(default_factory=dict)
    where: dict[str, list[str]] = field(default_factory=dict)
    encoding: str | None = None
    pseudonyms: bool | None = None
    pseudonyms_given: dict[str, str] | None = None
    keep_labels: bool = False
    drop_repeats: bool = False
    accept: list[str] = field(default_factory=list)
    limit: int | None = None

    def updated(self, arguments: Arguments) -> "Options":
        """With these arguments of `read_results` too. Those that are left unset change nothing."""
        changes: dict[str, Any] = {"named": dict(self.named)}
        for name, value in arguments.items():
            if value is None or (name not in COLUMN_ARGUMENTS and value in ([], {})):
                continue
            if name in COLUMN_ARGUMENTS:
                changes["named"][COLUMN_ARGUMENTS[name]] = value
            elif name in ("missing", "accept"):
                changes[name] = list(dict.fromkeys([*getattr(self, name), *value]))
            elif name in ("where", "split"):
                changes[name] = getattr(self, name) | value
            else:
                changes["sheets" if name == "sheet" else name] = value
        return replace(self, **changes)

    def arguments(self) -> dict[str, Any]:
        """Those that say what the file means; not those about what to do with it."""
        named = {name: self.named.get(key) for name, key in COLUMN_ARGUMENTS.items()}
        others = {name: getattr(self, "sheets" if name == "sheet" else name) for name in _MEANING}
        given = {name: value for name, value in others.items() if value}
        return {name: column for name, column in named.items() if column is not None} | given


def check_trial_count(name: str, count: float) -> None:
    if count > MAX_TRIALS:
        raise InputError(f"{name} holds over {MAX_TRIALS:,} trials. Split it up.")
