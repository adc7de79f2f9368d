"""Latin-square lists, and the order in which one participant sees a list."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def latin_square(item_sets: Sequence[Sequence[T]], per_list: int | None = None) -> list[list[T]]:
    """Deal each item set's versions, given in one order of conditions, over the lists.

    Every version is on exactly one list, and no list has two versions of an item set. With
    ``per_list``, the item sets are first split into equal parts of at most that many, each
    with a square of its own.

    >>> latin_square([["1a", "1b"], ["2a", "2b"], ["3a", "3b"]])
    [['1a', '2b', '3a'], ['1b', '2a', '3b']]
    """
    if len({len(versions) for versions in item_sets}) != 1:
        raise ValueError("A Latin square needs item sets that all have the same conditions.")
    size = len(item_sets[0])
    parts = -(-len(item_sets) // per_list) if per_list else 1
    return [
        [versions[(place + turn) % size] for place, versions in enumerate(item_sets[part::parts])]
        for part in range(parts)
        for turn in range(size)
    ]


def trial_order(practice: Sequence[T], trials: Sequence[T], *, seed: str) -> list[T]:
    """Practice comes first, as written; everything else is shuffled."""
    return [*practice, *random.Random(seed).sample(trials, len(trials))]
