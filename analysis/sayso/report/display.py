"""Show a result in a terminal or a notebook."""

import textwrap
from html import escape

from sayso.report.parts import Section, Table
from sayso.report.sections import build_sections
from sayso.result import Result


def as_text(result: Result, *, notices: bool = True) -> str:
    blocks = []
    for section in _printable(build_sections(result, notices=notices)):
        blocks.append(f"{section.title}\n{'=' * len(section.title)}")
        paragraphs = [*(f"WARNING: {warning}" for warning in section.warnings), *section.paragraphs]
        blocks += [textwrap.fill(paragraph, 96) for paragraph in paragraphs]
        blocks += map(_text_table, section.tables)
        if section.notes:
            blocks.append("\n".join(f"- {note}" for note in section.notes))
    return "\n\n".join(blocks)


def _printable(sections: list[Section]) -> list[Section]:
    return [s for s in sections if not any(table.is_sortable for table in s.tables)]


def _text_table(table: Table) -> str:
    rows = [table.header, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
    return "\n".join([table.caption, *lines])


def as_html(result: Result) -> str:
    return "".join(map(_html_section, _printable(build_sections(result))))


def _html_section(section: Section) -> str:
    html = [f"<h3>{escape(section.title)}</h3>"]
    html += [f"<p><strong>{escape(warning)}</strong></p>" for warning in section.warnings]
    html += [f"<p>{escape(paragraph)}</p>" for paragraph in section.paragraphs]
    for table in section.tables:
        rows = [("th", table.header), *(("td", row) for row in table.rows)]
        opened = "" if table.is_detail else " open"
        html.append(f"<details{opened}><summary>{escape(table.caption)}</summary><table>")
        for tag, row in rows:
            html += ["<tr>", *(f"<{tag}>{escape(cell)}</{tag}>" for cell in row), "</tr>"]
        html.append("</table></details>")
    html += [
        f'<img src="{plot.data_uri()}" alt="{escape(plot.caption)}">' for plot in section.plots
    ]
    html += [f"<p><small>{escape(note)}</small></p>" for note in section.notes]
    return "".join(html)
