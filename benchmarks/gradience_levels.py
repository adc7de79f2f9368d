"""On simulated ratings: how often the intervals of the measures of gradience cover.

python benchmarks/gradience_levels.py
"""

import numpy as np

from sayso.stats.gradience import Gradience, Rated, measure_gradience
from sayso.stats.scale import Scale, Scores

SCALE = Scale(("1", "2", "3", "4"), (1, 2, 3, 4), 2, "")
COVERED = ("entropy_bits", "middle_share", "one_vs_rest", "split_half", "alpha", "kappa")


def simulate(rng: np.random.Generator, sentences: int, each: int, lists: int, bias: float) -> Rated:
    """Every list has raters of its own."""
    what = np.arange(sentences).repeat(each)
    who = what % lists * each + np.tile(np.arange(each), sentences)
    goodness = rng.normal(size=sentences)
    felt = goodness[what] + rng.normal(0, bias, lists * each)[who] + rng.normal(size=len(what))
    points = np.searchsorted([-0.8, 0, 0.8], felt)
    raters = who if bias else np.full(len(who), -1)
    return Rated(Scores(SCALE, points, points + 1.0), what, what, raters, np.full(len(who), np.nan))


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"| Rater bias | {' | '.join(COVERED)} |\n|---|{'---|' * len(COVERED)}")
    for bias in (0.0, 0.5):

        def run(sentences: int, lists: int, bias: float = bias) -> Gradience:
            return measure_gradience(simulate(rng, sentences, 10, lists, bias), {}, rng)

        truth, runs = run(200_000, 4000), [run(200, 4) for _ in range(400)]
        shares = (
            np.mean([s.low <= getattr(truth, name).estimate <= s.high for s in found])
            for name in COVERED
            for found in [[getattr(each, name) for each in runs]]
        )
        print(f"| {bias} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
