"""Steps that leave out trials."""

import pandas as pd

from sayso.analyses.modelling.inputs import required_numbers
from sayso.analyses.preparing.working import Working
from sayso.spec.steps import Drop, Keep, Trim
from sayso.wording import counted, quoted


def keep(work: Working, step: Keep) -> None:
    work.remove(~work.matches(step.where))


def drop(work: Working, step: Drop) -> None:
    work.remove(work.matches(step.where))


def trim(work: Working, step: Trim) -> None:
    numbers = required_numbers(work.column(step.column))
    is_out = pd.Series(False, numbers.index)
    if step.lowest is not None:
        is_out |= numbers < step.lowest
    if step.highest is not None:
        is_out |= numbers > step.highest
    if step.sds is not None:
        basis = numbers.where(work.is_analysed & ~is_out).groupby(work.groups(step.by))
        is_out |= (numbers - basis.transform("mean")).abs() > step.sds * basis.transform("std")
    if blank := int((work.is_analysed & numbers.isna()).sum()):
        work.notes.append(f"Kept {counted(blank, 'trial')} with no {quoted(step.column)}.")
    # A timeout has no answer to trim, and still counts among the timeouts.
    work.remove(is_out & work.trials["response"].notna())
