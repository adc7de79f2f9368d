"""What a report is made of."""

import base64
import io
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sayso.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 40
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#8a9099",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.family": "sans-serif",
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text stays text, so the viewer's fonts cover every script.
    "svg.hashsalt": "sayso",
    "text.parse_math": False,  # A label may hold dollar signs.
}
# Matplotlib's settings are global, and the web server has threads.
_drawing = threading.RLock()


@contextmanager
def _styled() -> Iterator[None]:
    import matplotlib

    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        warnings.filterwarnings("ignore", message="Matplotlib currently does not support")
        yield


@dataclass(frozen=True, slots=True)
class Table:
    """Formatted cells; the first of each row names it."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_detail: bool = False  # A page folds it away until it is asked for.
    is_sortable: bool = False  # Only a page shows it: it is too long to print.


@dataclass(frozen=True, slots=True)
class Plot:
    """A figure that is drawn only when asked for, since importing matplotlib takes a while."""

    name: str
    caption: str
    make: Callable[[], "Figure"]
    wide: bool = False

    def draw(self) -> "Figure":
        with _styled():
            return self.make()

    def data_uri(self) -> str:
        svg = io.BytesIO()
        with _styled():
            self.make().savefig(svg, format="svg", metadata={"Date": None}, bbox_inches="tight")
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def group_label(group: Mapping[str, str]) -> str:
    return ", ".join(group.values()) or "All"


def later(name: str, *args: Any) -> Callable[[], "Figure"]:
    """Name a function under `sayso.report.figures` without importing it yet."""
    module, function = name.split(".")
    return lambda: getattr(import_module(f"sayso.report.figures.{module}"), function)(*args)


def p_value(p: float | None) -> str:
    """
    >>> p_value(0.03775), p_value(1e-9), p_value(None)
    ('0.038', '< 0.001', '–')
    """
    return "–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def number(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def pooled_notes(results: Sequence[Any]) -> list[str]:
    """Each note once, with the groups that it is about unless that is all of them."""
    groups = defaultdict(list)
    for result in results:
        for note in result.notes:
            groups[note].append(group_label(result.group))
    return [
        note if len(labels) == len(results) else f"{listed(labels)}: {note}"
        for note, labels in groups.items()
    ]
