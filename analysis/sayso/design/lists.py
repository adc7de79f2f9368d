"""Latin-square lists, for single sentences and for pairs."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import lcm
from typing import TypeVar

from sayso.errors import InputError

T = TypeVar("T")

MAX_LISTS = 2000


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


def join_lists(sets: Sequence[Sequence[Sequence[T]]]) -> list[list[T]]:
    """The fewest lists on which every set of materials goes through its own lists equally often.

    >>> ["".join(each) for each in join_lists([["a", "b"], ["x", "y", "z"]])]
    ['ax', 'by', 'az', 'bx', 'ay', 'bz']
    """
    count = lcm(*map(len, sets))
    check_list_count(count)
    return [[entry for lists in sets for entry in lists[n % len(lists)]] for n in range(count)]


def check_list_count(count: int) -> None:
    if count > MAX_LISTS:
        raise InputError(
            f"Balancing this design takes {count:,} lists; the limit is {MAX_LISTS:,}. Give each "
            "participant more item sets, or use fewer conditions or sets of materials."
        )


def ordered_pairs(versions: Sequence[T], may_pair: Callable[[T, T], bool]) -> list[tuple[T, T]]:
    """Each pair both ways round, side by side, so that a Latin square balances the sides too.

    >>> ordered_pairs("abc", lambda x, y: x == "a")
    [('a', 'b'), ('b', 'a'), ('a', 'c'), ('c', 'a')]
    """
    pairs = [(a, b) for a, b in combinations(versions, 2) if may_pair(a, b)]
    return [pair for a, b in pairs for pair in ((a, b), (b, a))]


def pair_up(good: Sequence[T], bad: Sequence[T], others: Sequence[T]) -> list[tuple[T, T]]:
    """Pair single sentences in their order, good with bad first. An odd one is left out.

    >>> pair_up("AB", "a", "xy")
    [('A', 'a'), ('B', 'x')]
    """
    matched = min(len(good), len(bad))
    rest = [*good[matched:], *bad[matched:], *others]
    return [*zip(good, bad, strict=False), *zip(rest[::2], rest[1::2], strict=False)]
