"""On simulated ratings: false positives of the two-class test, and how often intervals cover.

python benchmarks/gradience_levels.py
"""

import numpy as np

from sayso.stats.gradience import Gradience, Rated, measure_gradience
from sayso.stats.scale import Scale, Scores
from sayso.stats.two_class import fit_two_classes

SCALE = Scale(("1", "2", "3", "4"), (1, 2, 3, 4), 2, "")
COVERED = ("entropy_bits", "middle_share", "one_vs_rest", "split_half", "alpha", "kappa")


def simulate(
    rng: np.random.Generator, sentences: int, each: int, lists: int, gap: float | None, bias: float
) -> Rated:
    """Every list has raters of its own. Without a ``gap`` between classes, goodness is graded."""
    what = np.arange(sentences).repeat(each)
    who = what % lists * each + np.tile(np.arange(each), sentences)
    goodness = (
        rng.normal(size=sentences)
        if gap is None
        else gap * rng.integers(2, size=sentences) - gap / 2
    )
    felt = goodness[what] + rng.normal(0, bias, lists * each)[who] + rng.normal(size=len(what))
    points = np.searchsorted([-0.8, 0, 0.8], felt)
    raters = who if bias else np.full(len(who), -1)
    return Rated(Scores(SCALE, points, points + 1.0), what, what, raters, np.full(len(who), np.nan))


def main() -> None:
    rng = np.random.default_rng(0)
    print(
        "| Sentences × ratings | Classes apart | Rater bias | Rejected at 5% |\n|---|---|---|---|"
    )
    for design in [
        *((500, 10, 10, gap, bias) for gap in (1.0, 2.5) for bias in (0.0, 0.5)),
        *((40, 20, 2, 2.0, bias) for bias in (0.0, 0.5)),
        (2500, 16, 25, 2.0, 0.5),
        (500, 10, 10, None, 0.5),
    ]:
        fits = (
            fit_two_classes(rated.scores, rated.sentences, rated.raters, rng)
            for rated in (simulate(rng, *design) for _ in range(1000))
        )
        rejected = np.mean([fit is not None and fit.p < 0.05 for fit in fits])
        print(
            f"| {design[0]:,} × {design[1]} | {design[3] or 'graded'} | {design[4]} "
            f"| {rejected:.1%} |"
        )

    print(f"\n| Rater bias | {' | '.join(COVERED)} |\n|---|{'---|' * len(COVERED)}")
    for bias in (0.0, 0.5):

        def run(sentences: int, lists: int, bias: float = bias) -> Gradience:
            return measure_gradience(simulate(rng, sentences, 10, lists, None, bias), {}, rng)

        truth, runs = run(200_000, 4000), [run(200, 4) for _ in range(400)]
        shares = (
            np.mean([s.low <= getattr(truth, name).estimate <= s.high for s in found])
            for name in COVERED
            for found in [[getattr(each, name) for each in runs]]
        )
        print(f"| {bias} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
