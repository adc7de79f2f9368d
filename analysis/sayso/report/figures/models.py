"""A model's cells with each participant's mean, trends over a number, and residuals."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sayso.analyses.modelling.views import Cells, Residuals, Trends
from sayso.report.figures.style import COLOURS, DASHES, GUIDE, MARKERS, whiskers, wrapped

_GOLDEN = 0.618034  # Its multiples spread points evenly, with nothing left to chance.


def cells(shown: Cells) -> Figure:
    places = list(dict.fromkeys(cell.place for cell in shown.cells))
    lines = list(dict.fromkeys(cell.line for cell in shown.cells))
    figure = Figure(figsize=(float(np.clip(2.4 + 0.55 * len(shown.cells), 4.2, 9.6)), 3.2))
    axes, room, handles = figure.add_subplot(), 0.7 / len(lines), []
    for number, (line, colour, marker) in enumerate(zip(lines, cycle(COLOURS), cycle(MARKERS))):
        own = [cell for cell in shown.cells if cell.line == line]
        x = [places.index(cell.place) + (number - (len(lines) - 1) / 2) * room for cell in own]
        spread = [
            at + (np.arange(len(cell.people)) * _GOLDEN % 1 - 0.5) * min(0.7 * room, 0.4)
            for at, cell in zip(x, own, strict=True)
        ]
        people = np.concatenate([cell.people for cell in own])
        axes.plot(
            np.concatenate(spread),
            people,
            ".",
            color=colour,
            alpha=0.35,
            ms=8 if len(people) < 200 else 6,
            mew=0,
        )
        centres, reaches = whiskers([cell.mean for cell in own])
        look = {"color": colour, "ecolor": "black", "mec": "black", "mew": 0.8, "capsize": 3}
        handles.append(axes.errorbar(x, centres, reaches, fmt=marker, **look))  # type: ignore[arg-type]
    if len(places) > 8:
        axes.set_xticks(
            range(len(places)), [wrapped(p, 40) for p in places], rotation=45, ha="right"
        )
    else:
        axes.set_xticks(range(len(places)), [wrapped(place, 12) for place in places])
    axes.set(xlabel=wrapped(shown.place, 50), ylabel=wrapped(f"Mean {shown.response}", 36))
    axes.set_xlim(-0.55, len(places) - 0.45)
    _legend(axes, handles, lines, shown.line)
    return figure


def trends(shown: Trends) -> Figure:
    figure = Figure(figsize=(4.6, 3.2))
    axes, handles = figure.add_subplot(), []
    for line, colour, marker, dashes in zip(shown.lines, COLOURS, MARKERS, DASHES, strict=False):
        ends = np.array([line.x.min(), line.x.max()])
        alpha, size = (1, 4) if shown.is_binned else (0.4, 3)
        (points,) = axes.plot(line.x, line.y, marker, color=colour, ms=size, alpha=alpha, mew=0)
        (drawn,) = axes.plot(ends, line.intercept + line.slope * ends, color=colour, ls=dashes)
        handles.append((points, drawn))
    up = f"Mean {shown.response}" if shown.is_binned else shown.response
    axes.set(xlabel=wrapped(shown.number, 50), ylabel=wrapped(up, 36))
    _legend(axes, handles, [line.label for line in shown.lines], shown.factor)
    return figure


def _legend(axes: Axes, handles: list, labels: list[str], title: str) -> None:
    if title:
        names, title = [wrapped(label, 20) for label in labels], wrapped(title, 20)
        axes.legend(handles, names, title=title, loc="upper left", bbox_to_anchor=(1, 1))


def residuals(shown: Residuals) -> Figure:
    figure = Figure(figsize=(7.6, 2.8))
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.3})
    left.axhline(0, color=GUIDE, lw=1)
    left.plot(shown.fitted, shown.residuals, ".", color=COLOURS[0], alpha=0.35, ms=4, mew=0)
    left.set(xlabel="Fitted value", ylabel="Residual")
    right.plot(shown.expected[[0, -1]], shown.expected[[0, -1]], color=GUIDE, lw=1)
    right.plot(shown.expected, shown.quantiles, ".", color=COLOURS[0], ms=4, mew=0)
    right.set(xlabel="Quantile of a normal", ylabel="Quantile of the residuals")
    return figure
