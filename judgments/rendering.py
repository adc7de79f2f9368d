"""Render results as HTML. Needs no settings or database, so `sayso analyze` shares it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.template import Context, Engine
from django.utils.safestring import SafeString, mark_safe

import sayso
from judgments import paths
from sayso.result import Result

_engine = Engine(dirs=[str(paths.TEMPLATES)])


@dataclass(frozen=True, slots=True)
class Chapter:
    """A dataset's report has a chapter for each way in which it was judged."""

    result: Result | None  # None where the remarks say why there is none.
    title: str = ""
    remarks: Sequence[str] = ()


def render_chapters(chapters: Sequence[Chapter]) -> SafeString:
    from sayso.report.sections import build_sections

    laid_out = [(each, build_sections(each.result) if each.result else []) for each in chapters]
    return _render("reports/chapters.html", chapters=laid_out)


def render_document(title: str, body: SafeString) -> str:
    """One file that opens offline: its styles and figures are inside it."""
    css, script = (
        mark_safe((paths.PACKAGE / "static/sayso" / name).read_text(encoding="utf-8"))
        for name in ("report.css", "sorting.js")
    )
    return _render(
        "reports/document.html", title=title, body=body, css=css, script=script, v=sayso.__version__
    )


def _render(name: str, **values: object) -> SafeString:
    return _engine.get_template(name).render(Context(values, use_l10n=False, use_tz=False))
