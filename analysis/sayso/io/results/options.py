"""What a user can say about a results file, and the formats that there are."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sayso.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_TRIALS = 10_000_000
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
}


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
    keep_labels: bool = False
    limit: int | None = None


def check_trial_count(name: str, count: float) -> None:
    if count > MAX_TRIALS:
        raise InputError(f"{name} holds over {MAX_TRIALS:,} trials. Split it up.")
