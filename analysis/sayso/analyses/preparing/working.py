"""A trial table while its steps are being carried out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from sayso.errors import InputError
from sayso.io.cells import matching
from sayso.io.columns import is_always_reserved, plain
from sayso.io.results.reader import trial_column
from sayso.wording import listed, quoted


@dataclass(slots=True)
class Working:
    """``is_sampled`` marks the people who count, and ``is_analysed`` those of their answers that
    are neither practice nor checks. Only these go into a mean, an SD or a count.

    ``pseudonyms`` has what the reader made of each ID. A step adds to ``notes`` and ``excluded``.
    """

    trials: pd.DataFrame
    is_sampled: pd.Series
    is_analysed: pd.Series
    pseudonyms: Mapping[str, str]
    notes: list[str] = field(default_factory=list)
    excluded: dict[str, str] = field(default_factory=dict)

    @property
    def analysed(self) -> pd.DataFrame:
        return self.trials[self.is_analysed]

    def column(self, name: str) -> pd.Series:
        cells = self.trials[trial_column(self.trials, name)]
        if cells.isna().all():
            raise InputError(f"The data has no values for {quoted(name)}. Choose another column.")
        return cells

    def matches(self, where: Mapping[str, Sequence[str]]) -> pd.Series:
        found = pd.Series(True, self.trials.index)
        for name, values in self.with_pseudonyms(where).items():
            found &= matching(self.column(name), values)
        return found

    def with_pseudonyms(self, where: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        return {
            name: [self.pseudonyms.get(value, value) for value in values]
            if trial_column(self.trials, name) == "participant"
            else list(values)
            for name, values in where.items()
        }

    def groups(self, names: Sequence[str]) -> list[pd.Series]:
        """For ``groupby``; with no names, all trials are one group."""
        return [self.column(name) for name in names] or [pd.Series(0, self.trials.index)]

    def add(self, columns: Mapping[str, pd.Series]) -> None:
        taken = {plain(name) for name in [*self.trials, *self.trials.attrs["renamed"]]}
        if clash := [name for name in columns if plain(name) in taken or _is_ours(name)]:
            raise InputError(f"The name {listed(clash)} is in use for a column. Choose another.")
        for name, cells in columns.items():
            self.trials[name] = cells

    def remove(self, which: pd.Series) -> None:
        self.trials = self.trials[~which]
        self.is_sampled, self.is_analysed = self.is_sampled[~which], self.is_analysed[~which]


def _is_ours(name: str) -> bool:
    """Another tool's file may lack the roles and positions, and be given them."""
    return is_always_reserved(name) and name not in ("role", "position", "list")
