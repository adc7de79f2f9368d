"""Split a condition such as `wh_long` or `gap-bare-gram` into its factors."""

from collections.abc import Sequence

import pandas as pd

from sayso.errors import InputError
from sayso.wording import listed, quoted

_SEPARATORS = "_-./+:× "


def split_labels(labels: pd.Series, names: Sequence[str], notices: list[str]) -> pd.DataFrame:
    """A column per name. Surplus parts stay with the last; a label with too few gets no levels."""
    if len(set(names)) < max(2, len(names)):
        raise InputError("--split takes two or more different names, as in --split wh,distance.")
    values = [str(value) for value in labels.dropna().unique() if value]
    cuts = len(names) - 1

    def fit(separator: str) -> tuple[int, int]:
        found = [value.count(separator) for value in values]
        return sum(count >= cuts for count in found), found.count(cuts)

    separator = max(_SEPARATORS, key=fit)
    parts = {v: v.split(separator, cuts) for v in values if v.count(separator) >= cuts}
    if not parts:
        raise InputError(
            f"No value of {quoted(labels.name)} has {len(names)} parts: {listed(values, 6)}. "
            "Give --split one name for each part."
        )
    if whole := [value for value in values if value not in parts]:
        notices.append(f"{listed(whole, 6)} could not be split, and got no levels.")
    return pd.DataFrame(
        {
            name: labels.map({value: own[place] for value, own in parts.items()}).astype("str")
            for place, name in enumerate(names)
        }
    )
