"""The error that users are meant to read."""

from collections.abc import Sequence

_SHOWN = 20


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the remedy.

    A file with several faults lists them in ``problems``, so that one edit can mend them all.
    """

    def __init__(self, summary: str, problems: Sequence[str] = ()) -> None:
        self.summary = summary
        self.problems = list(problems[:_SHOWN])
        if len(problems) > _SHOWN:
            self.problems.append(f"And {len(problems) - _SHOWN:,} more.")
        super().__init__("\n  ".join([summary, *self.problems]))
