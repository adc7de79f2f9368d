"""Show an analysis in a terminal or a notebook."""

import textwrap
from html import escape

from sayso.analysis import Analysis
from sayso.report.parts import Section, Table
from sayso.report.sections import build_sections


def as_text(analysis: Analysis, *, notices: bool = True) -> str:
    blocks = []
    for place, section in enumerate(build_sections(analysis)):
        blocks.append(f"{section.title}\n{'=' * len(section.title)}")
        blocks += [textwrap.fill(paragraph, 96) for paragraph in section.paragraphs]
        blocks += map(_text_table, section.tables)
        if section.notes and (notices or place > 0):
            blocks.append("\n".join(f"- {note}" for note in section.notes))
    return "\n\n".join(blocks)


def _text_table(table: Table) -> str:
    rows = [table.header, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
    return "\n".join([table.caption, *lines])


def as_html(analysis: Analysis) -> str:
    return "".join(map(_html_section, build_sections(analysis)))


def _html_section(section: Section) -> str:
    html = [f"<h3>{escape(section.title)}</h3>"]
    html += [f"<p>{escape(paragraph)}</p>" for paragraph in section.paragraphs]
    for table in section.tables:
        rows = [("th", table.header), *(("td", row) for row in table.rows)]
        html.append(f"<table><caption>{escape(table.caption)}</caption>")
        for tag, row in rows:
            html += ["<tr>", *(f"<{tag}>{escape(cell)}</{tag}>" for cell in row), "</tr>"]
        html.append("</table>")
    html += [
        f'<img src="{plot.data_uri()}" alt="{escape(plot.caption)}">' for plot in section.plots
    ]
    html += [f"<p><small>{escape(note)}</small></p>" for note in section.notes]
    return "".join(html)
