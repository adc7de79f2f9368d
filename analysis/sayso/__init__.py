"""Analyse people's judgments of sentences, with no database and no Django.

The names in ``__all__`` are the public surface; every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sayso.errors import InputError

if TYPE_CHECKING:
    from sayso.analysis import Analysis, analyze
    from sayso.io.materials import Materials, read_materials
    from sayso.io.results import read_results
    from sayso.stats.detection import Detection, analyze_counts
    from sayso.stats.statistic import Statistic

__version__ = "0.1.0"
__all__ = [
    "Analysis",
    "Detection",
    "InputError",
    "Materials",
    "Statistic",
    "analyze",
    "analyze_counts",
    "read_materials",
    "read_results",
]

# Loaded on first use, so that the web server and `sayso --help` start without pandas.
_HOMES = {
    "Analysis": "sayso.analysis",
    "Detection": "sayso.stats.detection",
    "Materials": "sayso.io.materials",
    "Statistic": "sayso.stats.statistic",
    "analyze": "sayso.analysis",
    "analyze_counts": "sayso.stats.detection",
    "read_materials": "sayso.io.materials",
    "read_results": "sayso.io.results",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sayso' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
