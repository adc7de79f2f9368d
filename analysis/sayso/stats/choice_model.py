"""Score sentences from choices among them, by Luce's rule: P(i is chosen) ∝ exp(scoreᵢ).

The worst is chosen from the others in the same way, with the scores turned round. A normal prior,
whose SD is estimated, keeps the score of a sentence that always won finite.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from sayso.stats.arrays import Codes, Flags, Floats, sums_by
from sayso.stats.rater_model import SentenceScores

REFERENCE = -1  # In place of a sentence that is not known, and whose score is 0.
_MOST_INVERTED = 2500
_ROUNDS, _MAX_STEPS = 12, 50


@dataclass(frozen=True, slots=True)
class Offers:
    """A row for each sentence of each choice. ``signs`` is −1 where the worst was asked for."""

    choices: Codes
    sentences: Codes
    signs: Floats
    is_chosen: Flags


def score_choices(offers: Offers) -> SentenceScores:
    count, known = int(offers.sentences.max()) + 1, offers.sentences != REFERENCE
    entries = (offers.signs[known], (np.flatnonzero(known), offers.sentences[known]))
    design = csr_array(entries, shape=(len(known), count))
    scores, centre, variance = np.zeros(count), 0.0, 1.0
    for _ in range(_ROUNDS):
        for _ in range(_MAX_STEPS):
            gradient, information = _derivatives(offers, design, scores)
            information = information + diags_array(np.full(count, 1 / variance))
            step = cg(information, gradient - (scores - centre) / variance, rtol=1e-8)[0]
            scores = scores + step / max(1.0, np.abs(step).max())
            if np.abs(step).max() < 1e-6:
                break
        doubts = _inverse_diagonal(information)
        centre = 0.0 if known.all() else float(scores.mean())
        # MacKay's update, with two made-up sentences of SD 1 that keep it from running off.
        before, measured = variance, (1 - doubts / variance).sum()
        variance = (((scores - centre) ** 2).sum() + 2) / (measured + 2)
        if abs(variance / before - 1) < 0.01:
            break
    return SentenceScores(scores, np.sqrt(doubts))


def _derivatives(offers: Offers, design: Any, scores: Floats) -> tuple[Floats, Any]:
    weights, count = np.exp(design @ scores), int(offers.choices.max()) + 1
    shares = weights / sums_by(offers.choices, weights, count)[offers.choices]
    means = csr_array((shares, (offers.choices, np.arange(len(shares))))) @ design
    information = design.T @ diags_array(shares) @ design - means.T @ means
    return design.T @ (offers.is_chosen - shares), information


def _inverse_diagonal(information: Any) -> Floats:
    """Each set of sentences that met is inverted alone; in a huge one, each sentence is."""
    found = 1 / information.diagonal()
    sets = connected_components(information)[1]
    sizes, order = np.bincount(sets)[sets], np.argsort(sets, kind="stable")
    for size in np.unique(sizes[(sizes > 1) & (sizes <= _MOST_INVERTED)]):
        members = order[sizes[order] == size]
        entries = information.tocsr()[members][:, members].tocoo()
        blocks = np.zeros((len(members) // size, size, size))
        blocks[entries.row // size, entries.row % size, entries.col % size] = entries.data
        found[members] = np.linalg.inv(blocks).diagonal(axis1=1, axis2=2).ravel()
    return found
