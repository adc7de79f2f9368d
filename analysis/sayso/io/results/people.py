"""Replace worker IDs and address hashes by pseudonyms."""

import re

import pandas as pd

from sayso.io.columns import TRIAL_COLUMNS, USUAL_NAMES, plain
from sayso.wording import listed

# MTurk's worker IDs, Prolific's IDs, MD5 hashes, Qualtrics's response IDs, e-mail and IP addresses.
_LOOKS_PERSONAL = re.compile(
    r"A[0-9A-Z]{11,20}|(?:\d+-)?(?:[0-9a-f]{24}|[0-9a-f]{32})|R_\w{15}|\S+@\S+\.\w+|\d+(?:\.\d+){3}"
)
_NAMED_PERSONAL = re.compile(
    r"(?:logged)?(?:uid|ip(?:address|hash)?|e?mail(?:address)?|(?:first|last|full|user)name|sona\w*|"
    r"(?:assignment|session|submission|prolific|mturk|run)id|surveycode|useragent|url|referer)"
)
_SAMPLE = 20


def looks_personal(column: pd.Series) -> bool:
    values = column.dropna().head(10_000).unique()[:_SAMPLE]
    return 2 * sum(bool(_LOOKS_PERSONAL.fullmatch(str(v))) for v in values) > len(values)


def pseudonymise(
    trials: pd.DataFrame, notices: list[str], given: dict[str, str] | None = None
) -> pd.DataFrame:
    """Number people in the order of their first row. Only ``given`` is told who became whom."""
    codes, people = pd.factorize(trials["participant"])
    if len(people):
        names = [f"P{n:0{max(3, len(str(len(people))))}d}" for n in range(1, len(people) + 1)]
        trials["participant"] = pd.array([*names, None], dtype="str").take(codes)
        notices.append("Participants' IDs were replaced by pseudonyms.")
        if given is not None:
            given.update(zip(people, names, strict=True))
    if personal := personal_columns(trials, len(people)):
        notices.append(f"Dropped {listed(personal)}, which could identify people.")
    return trials.drop(columns=personal)


def personal_columns(table: pd.DataFrame, people: int) -> list[str]:
    def is_personal(name: str) -> bool:
        bare = plain(name).removeprefix("source").removeprefix("logged")
        is_named = _NAMED_PERSONAL.fullmatch(bare) or bare in USUAL_NAMES["participant"].split()
        # In linguistics a column "subject" is as often about the sentence.
        is_grammar = bare in ("subject", "subj", "sub") and table[name].nunique() < people
        return bool(is_named and not is_grammar) or looks_personal(table[name])

    return [name for name in table if name not in TRIAL_COLUMNS and is_personal(name)]
