"""Each person's use of the scale, and the model of people's predictions over the data."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sayso.analyses.scale_use import ScaleUse
from sayso.report.figures.style import COLOURS, PALE, grid
from sayso.report.parts import group_label
from sayso.stats.sdt.results import Detection


def predictions(results: Sequence[Detection]) -> Figure:
    figure, panes = grid([group_label(r.group) for r in results], "Point", "Share of answers")
    tallest = 0.0
    for axes, result in zip(panes, results, strict=True):
        assert result.hierarchical
        counts, handles = np.array([result.noise_counts, result.signal_counts]), []
        points, shares = np.arange(counts.shape[1]) + 1, counts / counts.sum(axis=1, keepdims=True)
        sides = zip(shares, result.hierarchical.predicted, (PALE, COLOURS[0]), strict=True)
        for offset, (observed, predicted, colour) in zip((-0.2, 0.2), sides, strict=True):
            handles.append(axes.vlines(points + offset, 0, observed, colour, lw=36 / len(points)))
            axes.plot(points + offset, predicted, "o", color="black", mfc="white", ms=3.5)
            tallest = max(tallest, *observed, *predicted)
        axes.set_xticks(points[:: 1 if len(points) <= 8 else 2])
    for axes in panes:
        axes.set_ylim(0, 1.08 * tallest)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panes[-1].legend(handles, ["Noise", "Signal"], loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def scale_use(shown: ScaleUse) -> Figure:
    figure = Figure(figsize=(8, 2.6))
    axes, count = figure.add_subplot(), len(shown.participants)
    colours = colormaps["RdBu"](np.linspace(0.08, 0.92, len(shown.labels)))
    shares = np.vstack([shown.shares, shown.shares[-1]]).T  # A step ends where the next starts.
    bands = axes.stackplot(np.arange(count + 1), shares, colors=colours, step="post", lw=0)
    axes.set(xlim=(0, count), ylim=(0, 1), xticks=[], ylabel="Share of their answers")
    axes.set_xlabel("Participants, from those who use the ends least to those who use them most")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(bands[::-1], shown.labels[::-1], loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
