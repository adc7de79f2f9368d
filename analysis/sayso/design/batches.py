"""Choose one rater's batches, so that every sentence reaches its number of ratings."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice


@dataclass(frozen=True, slots=True)
class Candidate:
    """``taken`` counts the ratings that are usable or under way."""

    stimulus: int
    source: int
    taken: int


class _Queue:
    """A path's sentences, least covered first, less those whose source the rater has met."""

    def __init__(self, candidates: Iterable[Candidate], seen: set[int]) -> None:
        self._rest: Iterator[Candidate] = iter(candidates)
        self._seen, self._first = seen, next(self._rest, None)

    @property
    def first(self) -> Candidate | None:
        while self._first and self._first.source in self._seen:
            self._first = next(self._rest, None)
        return self._first


def choose_batches(
    paths: Mapping[str, Sequence[Candidate]],
    *,
    control: str | None,
    seen: Iterable[int],
    size: int,
    count: int,
    target: int | None,
    seed: str,
) -> list[list[Candidate]]:
    """Up to ``count`` shuffled batches of ``size``, without two versions of any source.

    ``paths`` has each path's least covered sentences, in order. A batch has one from ``control``,
    and the other paths take turns. A path that has reached the ``target`` gives its turn to one
    that has not. A sitting is filled up even so, as all are paid alike; but if nothing in it is
    needed, there is none.

    >>> paths = {"en": [Candidate(1, 1, 0), Candidate(2, 2, 0)], "es": [Candidate(3, 1, 0)]}
    >>> (batch,) = choose_batches(paths, control="en", seen=[], size=2, count=9, target=1, seed="")
    >>> sorted(each.stimulus for each in batch)
    [2, 3]
    """
    rng, met = random.Random(seed), set(seen)
    queues = {name: _Queue(candidates, met) for name, candidates in paths.items()}
    others = [name for name in paths if name != control]
    has_control = control in paths and (size > 1 or not others)
    turns = rng.sample(others, len(others)) if has_control else rng.sample([*paths], len(paths))

    def is_needed(candidate: Candidate | None) -> bool:
        return candidate is not None and (target is None or candidate.taken < target)

    def take(name: str, *, yields: bool) -> Candidate | None:
        chosen = queues[name].first
        if chosen is None or (yields and not is_needed(chosen)):
            firsts = [queue.first for queue in queues.values() if queue.first]
            least = min(firsts, key=lambda candidate: candidate.taken, default=None)
            chosen = least if chosen is None or is_needed(least) else chosen
        if chosen:
            met.add(chosen.source)
        return chosen

    batches, next_paths = [], cycle(turns or paths)
    for _ in range(count):
        wanted = list(islice(next_paths, size - has_control))
        # The control chooses last: a source that a translation needs must not go to it needlessly.
        picks = [take(name, yields=True) for name in wanted]
        picks += [take(str(control), yields=False)] if has_control else []
        if batch := [pick for pick in picks if pick]:
            batches.append(rng.sample(batch, len(batch)))
    return batches if any(is_needed(each) for batch in batches for each in batch) else []
