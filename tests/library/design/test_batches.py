from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.design.batches import Candidate, choose_batches


def paths_from(taken):
    """``taken`` has the ratings of each path and source."""
    return {
        path: sorted(
            (Candidate(key, key[1], n) for key, n in taken.items() if key[0] == path),
            key=lambda c: c.taken,
        )
        for path in dict.fromkeys(path for path, _ in taken)
    }


def sitting(taken, seen=(), size=3, count=4, target=5, seed=""):
    design = {"sizes": Counter(path for path, _ in taken), "size": size, "count": count}
    return choose_batches(
        paths_from(taken), **design, control="o", seen=seen, target=target, seed=seed
    )


def test_a_batch_has_one_original_and_one_translation_for_each_pivot():
    batches = sitting({(path, source): 0 for path in "oab" for source in range(30)})

    assert [sorted(each.stimulus[0] for each in batch) for batch in batches] == [list("abo")] * 4
    assert len({tuple(each.stimulus[0] for each in batch) for batch in batches}) > 1


def test_the_least_covered_go_first_and_a_full_path_gives_way():
    taken = (
        {("o", s): 5 for s in range(9)}
        | {("a", s): 5 for s in range(9)}
        | {("b", s): s for s in range(9)}
    )

    assert sorted(c.stimulus for c in sitting(taken, count=1)[0]) == [("b", 0), ("b", 1), ("o", 2)]
    assert sitting(taken, seen=range(5)) == []


@pytest.mark.parametrize(
    ("sizes", "size"),
    [
        ({"o": 200, "a": 200}, 5),
        ({"o": 200, "a": 70, "b": 130}, 3),
        (dict.fromkeys("oabcd", 100), 2),
    ],
)
def test_originals_keep_their_share_to_the_last_sitting_with_little_surplus(sizes, size):
    taken = {(path, source): 0 for path, count in sizes.items() for source in range(count)}
    shares = []
    while batches := sitting(taken, size=size, count=10, seed=str(len(shares))):
        chosen = [each.stimulus for batch in batches for each in batch]
        shares.append(sum(path == "o" for path, _ in chosen) / len(chosen))
        taken |= {key: taken[key] + 1 for key in chosen}

    assert set(shares) == {sizes["o"] / len(taken)}
    assert min(taken.values()) == 5
    assert sum(taken.values()) < 1.05 * 5 * len(taken)


def test_a_set_with_fewer_sources_than_a_sitting_has_trials_fills_evenly():
    # Each pivot lost some of the first sources, and took others from the reserve.
    taken = {(path, 6 * n + source): 0 for n, path in enumerate("oabcd") for source in range(60)}
    for number in range(100):
        for batch in sitting(taken, size=5, count=20, target=10, seed=str(number)):
            taken |= {each.stimulus: each.taken + 1 for each in batch}

    assert min(taken.values()) == 10
    assert sum(taken.values()) < 1.1 * 10 * len(taken)


@given(
    st.sets(st.tuples(st.sampled_from("oabc"), st.integers(0, 25)), min_size=1),
    st.integers(1, 6),
    st.integers(1, 4),
)
def test_raters_bring_any_set_to_its_target_and_meet_no_source_twice(sentences, size, target):
    taken, raters = dict.fromkeys(sorted(sentences), 0), 0
    while min(taken.values()) < target:
        met, raters = [], raters + 1
        while batches := sitting(taken, met, size, target=target, seed=str(raters)):
            for each in (each for batch in batches for each in batch):
                taken[each.stimulus] += 1
                met.append(each.source)
        assert max(Counter(met).values()) == 1
    assert raters <= 4 * target + 4
