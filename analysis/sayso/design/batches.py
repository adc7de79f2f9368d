"""Choose one rater's batches, so that every sentence reaches its number of ratings."""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass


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
    sizes: Mapping[str, int],
    control: str | None,
    seen: Iterable[int],
    size: int,
    count: int,
    target: int | None,
    seed: str,
) -> list[list[Candidate]]:
    """Up to ``count`` shuffled batches of ``size``, without two versions of any source.

    ``paths`` has each path's least covered sentences, in order, and ``sizes`` how many it has in
    all. Paths get turns in proportion, so that they fill together. One that has reached the
    ``target`` gives its turn to another, but never to or from the ``control``: a rater's mean, on
    which they are filtered, depends on its share. A sitting is filled up with surplus, as all are
    paid alike; but if nothing in it is needed, there is none.

    >>> paths = {"en": [Candidate(1, 1, 0), Candidate(2, 2, 0)], "es": [Candidate(3, 1, 0)]}
    >>> design = {"sizes": {"en": 2, "es": 1}, "control": "en", "size": 2, "count": 9}
    >>> (batch,) = choose_batches(paths, **design, seen=[], target=1, seed="")
    >>> sorted(each.stimulus for each in batch)
    [2, 3]
    """
    rng, met = random.Random(seed), set(seen)
    is_returning, paths = bool(met), {name: own for name, own in paths.items() if own}
    unmet = {each.source for own in paths.values() for each in own} - met
    length = min(size * count, len(unmet), longest_sitting(sizes.values()))
    if not length:
        return []
    control = control if control in paths and length > 1 and len(paths) > 1 else None
    turns = _turns({name: sizes[name] for name in paths}, control, length, rng)
    queues = {name: _Queue(candidates, met) for name, candidates in paths.items()}

    def take(name: str, below: float) -> Candidate | None:
        chosen = queues[name].first
        if name != control and (chosen is None or chosen.taken >= below):
            firsts = (queue.first for other, queue in queues.items() if other != control)
            chosen = min(filter(None, firsts), key=lambda each: each.taken, default=None)
        if chosen is None or chosen.taken >= below:
            return None
        met.add(chosen.source)
        return chosen

    # What is needed goes first, so that surplus does not use up its source.
    order = range(length)
    picks = {place: take(turns[place], target or float("inf")) for place in order}
    if not any(picks.values()):
        return []
    picks |= {place: take(turns[place], float("inf")) for place in order if not picks[place]}
    if is_returning and all(turns[place] == control for place in order if picks[place]):
        return []
    chosen = [pick for place in range(length) if (pick := picks[place])]
    batches = (chosen[start : start + size] for start in range(0, len(chosen), size))
    return [rng.sample(batch, len(batch)) for batch in batches]


def longest_sitting(sizes: Collection[int]) -> int:
    """A source with a version on every path needs a sitting for each, however long they are."""
    return -(-sum(sizes) // max(len(sizes), 1))


def _turns(
    sizes: dict[str, int], control: str | None, length: int, rng: random.Random
) -> list[str]:
    """Each path's share is rounded up or down by lot, and spread evenly over the sitting."""
    counts = _apportion(sizes, length, rng)
    if control and not 0 < counts[control] < length:
        own = 1 if counts[control] == 0 else length - 1
        others = {name: size for name, size in sizes.items() if name != control}
        counts = _apportion(others, length - own, rng) | {control: own}
    starts = {name: rng.random() for name in counts}
    places = (((n + starts[name]) / own, name) for name, own in counts.items() for n in range(own))
    return [name for _, name in sorted(places)]


def _apportion(sizes: dict[str, int], length: int, rng: random.Random) -> dict[str, int]:
    total, counts = sum(sizes.values()), {}
    rest = rng.randrange(total)
    for name, size in sizes.items():
        counts[name], rest = divmod(rest + size * length, total)
    return counts
