from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from sayso.design.lists import latin_square, trial_order


@given(st.integers(1, 40), st.integers(1, 8), st.none() | st.integers(1, 40))
def test_lists_are_a_latin_square(items, conditions, per_list):
    item_sets = [[(item, c) for c in range(conditions)] for item in range(items)]
    lists = latin_square(item_sets, per_list)

    assert sorted(version for each in lists for version in each) == sum(item_sets, [])  # noqa: RUF017
    for each in lists:
        shown = Counter(condition for _, condition in each)
        assert len({item for item, _ in each}) == len(each) <= (per_list or items)
        assert max(shown.values()) - min(shown[c] for c in range(conditions)) <= 1


def test_an_order_follows_from_its_seed_and_starts_with_practice():
    first, again, other = (trial_order("PQ", "abcdefgh", seed=seed) for seed in "112")

    assert first == again != other
    assert first[:2] == ["P", "Q"]
    assert sorted(first[2:]) == list("abcdefgh")
