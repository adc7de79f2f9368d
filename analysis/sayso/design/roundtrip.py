"""Send sentences through another language and back, and flag the results that need a look."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

ORIGINAL = "original"
BATCH_SIZE = 200

Translate = Callable[[Sequence[str], str, str], list[str]]


class TranslationError(Exception):
    """An engine failed, or answered with something that cannot be matched to the input."""


@dataclass(frozen=True, slots=True)
class RoundTrip:
    source_id: int
    source_text: str
    pivot: str
    intermediate: str
    text: str
    flags: str


def round_trips(
    sentences: Mapping[int, str], translate: Translate, *, source: str, pivot: str
) -> Iterator[list[RoundTrip]]:
    """Yield a batch at a time, so that a caller can store each and show progress."""
    pairs = list(sentences.items())
    for start in range(0, len(pairs), BATCH_SIZE):
        ids, texts = zip(*pairs[start : start + BATCH_SIZE], strict=True)
        there = _checked(translate, texts, source, pivot)
        back = _checked(translate, there, pivot, source)
        yield [
            RoundTrip(source_id, original, pivot, via, text, _flags(original, text))
            for source_id, original, via, raw in zip(ids, texts, there, back, strict=True)
            for text in [tidy(raw, like=original)]
        ]


def _checked(translate: Translate, texts: Sequence[str], source: str, target: str) -> list[str]:
    results = [" ".join(result.split()) for result in translate(texts, source, target)]
    if len(results) != len(texts):
        raise TranslationError(
            f"The engine returned {len(results)} results for {len(texts)} sentences, "
            f"from {source} to {target}. Try another pivot or engine."
        )
    for text, result in zip(texts, results, strict=True):
        if not result:
            raise TranslationError(
                f"The engine returned nothing for “{text}”, from {source} to {target}. "
                "Take that sentence out, or try another pivot."
            )
    return results


def tidy(text: str, *, like: str) -> str:
    """Remove the spacing and case that would give a translation away, beside its original.

    >>> tidy("the  cat sat .", like="The cat sat.")
    'The cat sat.'
    >>> tidy("The cat sat .", like="The cat sat .")
    'The cat sat .'
    """
    text = " ".join(text.split())
    if not re.search(r" [.,;:!?]", like):
        text = re.sub(r" ([.,;:!?])(?= |$)", r"\1", text)
    return text[:1].upper() + text[1:] if like[:1].isupper() else text


def _flags(original: str, text: str) -> str:
    return "unchanged" if text.casefold().split() == original.casefold().split() else ""
