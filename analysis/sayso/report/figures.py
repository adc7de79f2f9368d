"""Draw the report's figures. Groups differ in marker as well as colour, so that grey works."""

import textwrap
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.special import ndtr

from sayso.report.parts import group_label
from sayso.stats.detection import Detection
from sayso.stats.gradience import Gradience
from sayso.stats.roc import Floats, operating_points, zroc_points
from sayso.stats.scale import Scale

# Okabe and Ito's palette for colour-blind readers, less its yellow.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333"]
MARKERS = "os^Dv<P>"
_ACROSS = 4


def roc(results: Sequence[Detection]) -> Figure:
    axes = _square("False-alarm rate", "Hit rate", (0, 1))
    points = [operating_points(_counts(result))[:, 1:-1, 0] for result in results]
    z = np.linspace(-6, 6, 120)
    lines = [None if (line := _fitted(r, z)) is None else ndtr(line) for r in results]
    return _plot_groups(axes, results, points, lines)


def zroc(results: Sequence[Detection]) -> Figure:
    points = [z[:, usable[:, 0], 0] for z, usable in (zroc_points(_counts(r)) for r in results)]
    reach = max(2.0, *(np.abs(p).max(initial=0) + 0.3 for p in points))
    axes = _square("z(false-alarm rate)", "z(hit rate)", (-reach, reach))
    lines = [_fitted(result, np.array([-reach, reach])) for result in results]
    return _plot_groups(axes, results, points, lines)


def _counts(result: Detection) -> Floats:
    return np.array([result.noise_counts, result.signal_counts], dtype=float)[..., None]


def _fitted(result: Detection, z: Floats) -> Floats | None:
    intercept, slope = result.uvsdt.intercept.estimate, result.uvsdt.slope.estimate
    return None if intercept is None or slope is None else np.array([z, intercept + slope * z])


def _square(x_label: str, y_label: str, limits: tuple[float, float]) -> Axes:
    axes = Figure(figsize=(4.6, 4.6)).add_subplot()
    axes.set(xlabel=x_label, ylabel=y_label, xlim=limits, ylim=limits, aspect="equal")
    axes.plot(limits, limits, color="#aab0b8", linestyle=":", linewidth=1)
    return axes


def _plot_groups(
    axes: Axes,
    results: Sequence[Detection],
    points: Sequence[Floats],
    lines: Sequence[Floats | None],
) -> Figure:
    handles = []
    for xy, line, colour, marker in zip(points, lines, cycle(COLOURS), cycle(MARKERS)):
        if line is not None:
            axes.plot(*line, color=colour, linewidth=1.3)
        handles += axes.plot(*xy, marker, color=colour, markersize=5, clip_on=False)
    labels = [_wrapped(group_label(result.group), 28) for result in results]
    if len(results) > 6:
        axes.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
    elif results[0].group:
        axes.legend(handles, labels, loc="lower right")
    assert isinstance(axes.figure, Figure)
    return axes.figure


def histograms(panels: Sequence[tuple[str, Scale, Sequence[int]]]) -> Figure:
    figure, grid = _grid([title for title, _, _ in panels], "Answer", "Share of answers")
    shares = [np.array(counts) / sum(counts) for _, _, counts in panels]
    for axes, (_, scale, _), heights in zip(grid, panels, shares, strict=True):
        colours = [COLOURS[point < scale.first_yes] for point in range(len(scale))]
        axes.bar(range(len(scale)), heights, color=colours, width=0.8)
        every = 1 if len(scale) <= 8 else 2
        labels = [label.replace(" ", "\n") for label in scale.labels]
        axes.set_xticks(range(0, len(scale), every), labels[::every], fontsize=8)
    _share_heights(grid, max(heights.max() for heights in shares))
    return figure


def means(results: Sequence[Gradience]) -> Figure:
    titles = [group_label(result.group) for result in results]
    figure, grid = _grid(titles, "Mean rating", "Share of sentences")
    tallest = 0.0
    for axes, result in zip(grid, results, strict=True):
        span = (*result.scale.values, *result.means)
        bins = int(np.clip(np.sqrt(len(result.means)), 6, 15))
        counts, edges = np.histogram(result.means, bins, range=(min(span), max(span)))
        shares = counts / counts.sum()
        axes.bar(edges[:-1], shares, np.diff(edges) * 0.92, align="edge", color="#5b6675")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        tallest = max(tallest, shares.max())
    _share_heights(grid, tallest)
    return figure


def _grid(titles: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Axes]]:
    """Panels of a fixed size: a layout engine would take longer than all the drawing."""
    across = len(titles) if len(titles) <= _ACROSS + 1 else _ACROSS
    down = -(-len(titles) // across)
    width, height = (4.4, 3.0) if len(titles) == 1 else (9.6 / max(across, 3) * across, 2.3 * down)
    figure = Figure(figsize=(width, height))
    figure.subplots_adjust(left=0.08, right=1, bottom=0.1, top=1 - 0.3 / height, hspace=0.85)
    grid = [figure.add_subplot(down, across, place + 1) for place in range(len(titles))]
    for place, (axes, title) in enumerate(zip(grid, titles, strict=True)):
        if len(titles) > 1:
            axes.set_title(_wrapped(title, 24), y=1.0)
        axes.set_ylabel(y_label if place % across == 0 else "")
        axes.set_xlabel(x_label if place >= len(titles) - across else "")
        axes.tick_params(labelleft=place % across == 0, labelsize=8)
    return figure, grid


def _share_heights(grid: Sequence[Axes], tallest: float) -> None:
    for axes in grid:
        axes.set_ylim(0, tallest * 1.05)
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _wrapped(label: str, width: int) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in label)
    return "\n".join(
        textwrap.wrap(printable, width, max_lines=2, placeholder="…", break_on_hyphens=False)
    )
