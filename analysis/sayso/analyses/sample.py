"""Whose answers are analysed, where the trial table says who was excluded."""

from dataclasses import dataclass

import pandas as pd

from sayso.analyses.options import SAMPLES, check_choice
from sayso.errors import InputError
from sayso.wording import counted


@dataclass(frozen=True, slots=True)
class Sample:
    """How many participants were left out, each for the first of these reasons that holds."""

    name: str = "usable"
    excluded: int = 0
    unfinished: int = 0
    surplus: int = 0

    @property
    def left_out(self) -> int:
        return self.excluded + self.unfinished + self.surplus


def take_sample(trials: pd.DataFrame, name: str, notices: list[str]) -> tuple[pd.DataFrame, Sample]:
    """Only a study's own export is filtered: elsewhere these columns may mean something else."""
    check_choice("sample", name, SAMPLES)
    if name == "everyone" or not {"excluded", "finished", "surplus"} <= {*trials}:
        return trials, Sample(name)

    excluded = trials["excluded"] == "yes"
    if excluded.all():
        raise InputError("Every participant is excluded. To see them, set --sample to everyone.")
    unfinished = (trials["finished"] == "no") & ~excluded
    if (unfinished | excluded).all():
        notices.append("Nobody usable has finished yet, so these are the answers so far.")
        unfinished &= False
    surplus = (trials["surplus"] == "yes") & (name == "balanced")

    counts = [trials.loc[rows, "participant"].nunique() for rows in (excluded, unfinished, surplus)]
    whys = ("marked as excluded", "who did not finish (yet)", "beyond their list's quota")
    notices += [
        f"Left out {counted(count, 'participant')} {why}."
        for count, why in zip(counts, whys, strict=True)
        if count
    ]
    return trials[~(excluded | unfinished | surplus)], Sample(name, *counts)
