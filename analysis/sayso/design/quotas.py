"""How a study's places are shared among its lists."""

from collections.abc import Sequence


def open_lists(taken: Sequence[int], places: int | None) -> list[bool]:
    """Which lists still have a place. Places that do not divide evenly go to any lists, one each.

    A list over its quota, as after a late return, takes no place from another.

    >>> open_lists([3, 1, 2], 6), open_lists([2, 2, 2], 7), open_lists([3, 2, 2], 7)
    ([False, True, False], [True, True, True], [False, False, False])
    """
    if places is None:
        return [True] * len(taken)
    quota, odd = divmod(places, len(taken))
    has_odd_place = sum(count > quota for count in taken) < odd
    return [count < quota + has_odd_place for count in taken]


def beyond_quota(lists: Sequence[int], list_count: int, places: int | None) -> list[bool]:
    """For the lists of usable participants in order of finishing, who came after theirs was full.

    >>> beyond_quota([1, 1, 2, 2, 1], list_count=2, places=3)
    [False, False, False, True, True]
    """
    if places is None:
        return [False] * len(lists)
    (quota, odd), taken, beyond = divmod(places, list_count), dict[int, int](), []
    for number in lists:
        count = taken[number] = taken.get(number, 0) + 1
        takes_odd_place = count == quota + 1 and odd > 0
        odd -= takes_odd_place
        beyond.append(count > quota and not takes_odd_place)
    return beyond
