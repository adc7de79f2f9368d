"""Score a sentence by its best parse under a PCFG."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit

from sayso.lm.measures import sentence_measures
from sayso.lm.model import LanguageModel, Row, UnscorableError
from sayso.lm.progress import Progress
from sayso.lm.text import tokenise
from sayso.lm.vocabulary import Vocabulary

MOST_WORDS = 100
_NEVER = np.float32(-1e30)


@njit(cache=True, nogil=True, boundscheck=True)
def _viterbi(leaves: Any, firsts: Any, rules: Any, weights: Any) -> Any:
    """The best score of each symbol over the whole sentence. Rules go by their left child."""
    length, symbols = leaves.shape
    chart = np.full((length, length + 1, symbols), _NEVER)
    for start in range(length):
        chart[start, start + 1] = leaves[start]
    for start in range(length - 2, -1, -1):
        for middle in range(start + 1, length):
            for left in range(symbols):
                own = chart[start, middle, left]
                if own <= _NEVER:
                    continue
                for end in range(middle + 1, length + 1):
                    for rule in range(firsts[left], firsts[left + 1]):
                        score = own + weights[rule] + chart[middle, end, rules[rule, 2]]
                        if score > chart[start, end, rules[rule, 0]]:
                            chart[start, end, rules[rule, 0]] = score
    return chart[0, length]


class Pcfg(LanguageModel):
    """It has no probability for each word, and so no word-level measures."""

    positions = "words"

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        rules, counts, roots, tags, lexicon = (
            self.arrays[name] for name in ("rules", "rule_counts", "roots", "tags", "lexicon")
        )
        vocabulary = Vocabulary(self.words, self.arrays["counts"], self.language)
        shares = np.append(0, vocabulary.counts[1:] / vocabulary.counts[1:].sum())
        # One imagined word for each tag, so that any word can have any tag.
        emissions = (lexicon + shares[:, None]) / (lexicon.sum(0) + 1)
        weights = np.log(counts / np.bincount(rules[:, 0], counts)[rules[:, 0]]).astype("f")
        firsts = np.searchsorted(rules[:, 1], np.arange(len(tags) + 1))
        return vocabulary, shares, emissions, (firsts, rules, weights), roots / roots.sum()

    def rows(self, texts: Sequence[str], progress: Progress) -> list[Row]:
        found = list[Row]()
        for text in texts:
            progress(f"Scoring with {self.name}", len(found), len(texts))
            try:
                found.append(self._row(tokenise(text)))
            except UnscorableError as reason:
                found.append({"problem": str(reason)})
        return found

    def _row(self, tokens: list[str]) -> Row:
        vocabulary, shares, emissions, grammar, roots = self._tables
        if len(tokens) > MOST_WORDS:
            raise UnscorableError(f"{len(tokens):,} words; the parser takes {MOST_WORDS}")
        words, tags = vocabulary.encode(tokens), self.arrays["tags"]
        leaves = np.where(tags >= 0, np.log(emissions[words])[:, tags], _NEVER).astype("f")
        best = (_viterbi(leaves, *grammar)[roots > 0] + np.log(roots[roots > 0])).max()
        if best < _NEVER / 2:
            raise UnscorableError("the grammar has no parse for it")
        unigrams = self.unigrams.of(tokens) if self.unigrams else np.log(shares[words])
        return {"length": len(words)} | sentence_measures(
            best, min(unigrams.sum(), -1e-6), len(words)
        )
