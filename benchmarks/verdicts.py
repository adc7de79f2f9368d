"""Simulated studies for each verdict that a report can put into words, with what is true in them.

A row's function simulates one study. It returns, for each verdict, whether the report would state
it, and whether its 95% interval covers the truth; None where that does not apply.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from raters import KANTNER, SPROUSE, Raters, answers

import sayso
from sayso.analyses import ratings
from sayso.analyses.modelling.by_design import fit_design
from sayso.analyses.scoring import score
from sayso.analyses.selection import select_trials
from sayso.report.sections.findings import interaction_verdict
from sayso.stats.scale import score_trials
from sayso.stats.sdt.hierarchical import fit_hierarchical
from sayso.stats.two_class import fit_two_classes

Outcomes = dict[str, tuple[bool | None, bool | None]]
SEVEN_POINTS = (-1.5, -0.9, -0.3, 0.3, 0.9, 1.5)
LIKERT = Raters(criteria=SEVEN_POINTS)


@dataclass(frozen=True)
class Row:
    """``true`` names the verdicts that are right in it, whose rate is then the power."""

    title: str
    run: Callable[[np.random.Generator], Outcomes]
    true: tuple[str, ...] = ()
    thinning: int = 1  # A slow row that only shows power gets fewer studies.


def covers(statistic: object, truth: float) -> bool | None:
    return None if statistic.low is None else statistic.low <= truth <= statistic.high


def detection(
    rng: np.random.Generator,
    raters: Raters,
    size: tuple[int, int] = (60, 48),
    d: float = 1.5,
    sd: float = 1.0,
    item_sd: float = 0.0,
    mixed_trials: float = 0.0,
    mixed_items: float = 0.0,
) -> Outcomes:
    """``sd`` is the signal's, and ``item_sd`` that of each sentence, in SDs of a trial's noise."""
    criteria, gains = raters.draw(size[0], rng)
    who, what = np.divmod(np.arange(size[0] * size[1]), size[1])
    side = (who + what) % 2
    is_heard = (
        side * (rng.random(len(who)) >= mixed_trials) * (rng.random(size[1]) >= mixed_items)[what]
    )
    # A real person's criteria were measured from the middle between their noise and signal.
    means = is_heard * (d + gains[who]) - (d + gains[who] * bool(raters.like)) / 2
    noise = rng.normal(0, item_sd, (size[1], 2))[what, side] + rng.normal(size=len(who))
    points = answers(means + noise * np.where(side, sd, 1), criteria[who])
    fit = fit_hierarchical(who, what, side, points, criteria.shape[1] + 1, range(size[0]))
    if fit is None:
        return {}
    found = {"A mixture": (fit.shape == "mixture", None)}
    if mixed_trials:
        found["A mixture"] = (fit.shape == "mixture", covers(fit.mixture.share, mixed_trials))
    elif not mixed_items:
        found["One side varies more"] = (fit.slope.is_significant, covers(fit.slope, 1 / sd))
    return found


def _factorial(
    rng: np.random.Generator,
    raters: Raters,
    size: tuple[int, int],
    means: np.ndarray,
    *,
    sds: object = 1.0,
    slopes: tuple[float, float] = (0.0, 0.0),
    columns: np.ndarray | None = None,
    item_sd: float = 0.3,
    is_nested: bool = False,
) -> pd.DataFrame:
    """``means`` has an axis for each factor. Each row of ``columns`` gets a random slope."""
    who, what = np.divmod(np.arange(size[0] * size[1]), size[1])
    cells = what % means.size if is_nested else (who + what) % means.size
    latent = means.ravel()[cells] + rng.normal(0, item_sd, size[1])[what]
    latent += rng.normal(size=len(who)) * np.broadcast_to(sds, means.shape).ravel()[cells]
    for codes, count, sd in zip((who, what), size, slopes, strict=True):
        if sd:
            latent += (rng.normal(0, sd, (count, len(columns))) @ columns)[codes, cells]
    criteria = raters.draw(size[0], rng)[0]
    table = pd.DataFrame({"participant": who, "item": what}).astype(str)
    for name, levels in zip("abc", np.unravel_index(cells, means.shape), strict=False):
        table[name] = np.char.add(name, levels.astype(str))
    return sayso.read_results(table.assign(rating=answers(latent, criteria[who]) + 1))


def interaction(
    rng: np.random.Generator,
    raters: Raters,
    size: tuple[int, int],
    means: tuple[float, ...],
    *,
    is_declared: bool = True,
    has_unit: bool = True,
    **design: object,
) -> Outcomes:
    """Without a unit that all raters share, only an interaction of 0 has a true value."""
    # The main effects and the interaction, each coded so that its slope is a difference.
    columns = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [0.5, -0.5, -0.5, 0.5]]) / 2
    trials = _factorial(rng, raters, size, np.reshape(means, (2, 2)), columns=columns, **design)
    chosen = select_trials(trials, factors=["a", "b"])
    rated = ratings.plain_ratings(chosen.trials, score(chosen.trials, None), [])
    baselines = {"a": "a0", "b": "b0"} if is_declared else {}
    (found,) = ratings.interactions(rated, chosen, baselines, "two-way")
    truth, verdict = float(np.dot(means, [-1, 1, 1, -1])), interaction_verdict(found)
    if not is_declared:
        return {
            "Super- or sub-additive": ("additive" in verdict, None),
            "A crossover": (verdict == "crossover", None),
        }
    covered = covers(found.latent, truth) if has_unit or not truth else None
    return {"A latent interaction": (verdict not in ("unclear", "variance"), covered)}


def model(
    rng: np.random.Generator,
    raters: Raters,
    size: tuple[int, int],
    means: np.ndarray,
    **design: object,
) -> Outcomes:
    trials = _factorial(rng, raters, size, means, **design)
    chosen = select_trials(trials, factors=list("abc"[: means.ndim]))
    (fitted,) = fit_design(trials, chosen, None, cross_check=False)
    (test,) = (test for test in fitted.tests if test.term == "a × b")
    is_null = abs(np.diff(np.diff(means, axis=0), axis=1)).max() < 1e-9
    return {
        "The model finds a × b": (
            test.p < 0.05,
            covers(test.size, 0) if test.size and is_null else None,
        )
    }


def classes(
    rng: np.random.Generator,
    raters: Raters,
    gap: float,
    within: float,
    size: tuple[int, int] = (200, 15),
    is_slider: bool = False,
) -> Outcomes:
    """``size`` has the sentences and the ratings of each. Four lists have raters of their own."""
    count, each = size
    criteria, what = raters.draw(4 * each, rng)[0], np.arange(count).repeat(each)
    who = what % 4 * each + np.tile(np.arange(each), count)
    goodness = gap * (rng.integers(2, size=count) - 0.5) + rng.normal(0, within, count)
    latent = goodness[what] + rng.normal(size=len(what))
    given = answers(latent, criteria[who]) + 1.0
    if is_slider:
        given = np.clip(50 + 20 * (latent - criteria[who].mean(axis=1)), 1, 100).round()
    scores = score_trials(pd.DataFrame({"response": given, "confidence": np.nan}))
    fit = fit_two_classes(scores, what, who, rng)
    # Only a slider keeps the latent SD's size; a few points squeeze it.
    covered = covers(fit.within_sd, within) if is_slider else None
    return {"Two classes do not suffice": (fit.p < 0.05, covered)}


def rows(data: Path | None) -> Iterator[Row]:
    real = {f"raters as in {name}": Raters(like=data / name) for name in (SPROUSE, KANTNER) if data}
    for stretch in (0, 0.45, 0.6):
        yield Row(
            f"60 × 48, criteria stretched by {stretch}", partial(detection, raters=Raters(stretch))
        )
    yield Row("60 × 48, d′ varies by 0.6", partial(detection, raters=Raters(0, 0, 0.6)))
    for name, raters in real.items():
        yield Row(f"60 × 48, {name}", partial(detection, raters=raters, item_sd=0.3))
    varied = partial(detection, raters=Raters(0.45, 0.3, 0.4), item_sd=0.3)
    yield Row("88 × 8, all of it varies", partial(varied, size=(88, 8)))
    yield Row("60 × 48, signal SD 1.3", partial(varied, sd=1.3), ("One side varies more",))
    for kind in ("trials", "items"):
        run = partial(varied, size=(70, 44), d=3, **{f"mixed_{kind}": 0.3})
        yield Row(f"70 × 44, 30% of {kind} are 3 SDs apart", run, ("A mixture",))

    additive, latent = (1.5, 0.5, 0, -1), ("A latent interaction",)
    unequal = partial(interaction, means=additive, sds=[[1], [1.5]])
    for size in ((80, 48), (40, 24)):
        yield Row(
            f"{size[0]} × {size[1]}, SD 1.5 at one level",
            partial(unequal, raters=LIKERT, size=size),
        )
    sloped = partial(interaction, size=(40, 24), slopes=(0.8, 0.4))
    yield Row("40 × 24, slopes of 0.8 and 0.4", partial(sloped, raters=LIKERT, means=additive))
    run = partial(sloped, raters=LIKERT, means=(1, 0.5, 0.5, -1.5))
    yield Row("The same, with an interaction of 1.5", run, latent)
    for name, raters in real.items():
        run = partial(unequal, raters=raters, size=(80, 48), slopes=(0.4, 0.3))
        yield Row(f"80 × 48, SD 1.5 at one level, {name}", run)
    run = partial(
        interaction, raters=LIKERT, size=(40, 24), means=(0.5, -0.5, -0.5, 0.5), is_declared=False
    )
    yield Row("40 × 24, a crossover", run, ("A crossover",))

    a, b, c = np.meshgrid([-0.4, 0, 0.4], [-0.3, 0.3], [-0.2, 0.2], indexing="ij")
    codes = [np.kron(np.kron(x, [1, -1]), [1, 1]) / 2 for x in ([1, 0, -1], [0, 1, -1])]
    large = partial(model, raters=LIKERT, size=(36, 36), columns=np.array(codes), slopes=(0.6, 0.5))
    found = ("The model finds a × b",)
    yield Row("3 × 2 × 2, 36 × 36, slopes for a × b", partial(large, means=a + b + c))
    yield Row(
        "The same, with an interaction", partial(large, means=a + b + c + 2.5 * a * b), found, 5
    )
    nested = partial(model, size=(40, 8), item_sd=0.5, is_nested=True)
    plain, strong = (np.reshape(means, (2, 2)) for means in ((0.7, 0, 0, -0.7), (1, 1, 1, -2)))
    yield Row("40 × 8 items nested in four cells", partial(nested, raters=LIKERT, means=plain))
    yield Row(
        "The same, with an interaction of 3", partial(nested, raters=LIKERT, means=strong), found
    )
    for name, raters in real.items():
        run = partial(model, raters=raters, size=(40, 24), means=np.reshape(additive, (2, 2)))
        yield Row(f"40 × 24, {name}", run)

    for name, raters in {"criteria stretched by 0.45": Raters(0.45), **real}.items():
        run = partial(classes, raters=raters, gap=3, within=0.2)
        yield Row(f"200 × 15, two classes with SD 0.2, {name}", run)
    run = partial(classes, raters=Raters(), gap=3, within=0.2, is_slider=True)
    yield Row("The same on a slider", run)
    run = partial(classes, raters=Raters(0.45), gap=0, within=1)
    yield Row("200 × 15, graded with SD 1", run, ("Two classes do not suffice",))
    yield Row(
        "100 × 10, graded with SD 1", partial(run, size=(100, 10)), ("Two classes do not suffice",)
    )
