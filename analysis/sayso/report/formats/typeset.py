"""PDF and PNG, by Typst. It is given users' text as JSON, and never as markup."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib
import typst

from sayso.report.layout import Layout, figures_of

PIXELS_PER_INCH = 250
_FIGURE = b"""#set page(width: auto, height: auto, margin: 0pt, fill: white)
#image(bytes(sys.inputs.svg), format: "svg")"""


@cache
def _fonts() -> Any:
    """Load matplotlib's fonts, which measured the figures, and the system's for other scripts."""
    return typst.Fonts(font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")])


def _compile(source: bytes, form: Any, **inputs: str) -> bytes:
    output = typst.compile(
        source, font_paths=_fonts(), format=form, ppi=PIXELS_PER_INCH, sys_inputs=inputs
    )
    assert isinstance(output, bytes)
    return output


def report_pdf(layout: Layout) -> bytes:
    source = files(__package__).joinpath("report.typ").read_bytes()
    return _compile(source, "pdf", report=json.dumps(layout))


def figure_files(layout: Layout) -> Iterator[tuple[str, bytes]]:
    for figure in figures_of(layout):
        for form in ("svg", "csv"):
            yield f"{figure['name']}.{form}", figure[form].encode()
        for form in ("pdf", "png"):
            yield f"{figure['name']}.{form}", _compile(_FIGURE, form, svg=figure["svg"])
