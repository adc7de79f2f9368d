"""A report as plain data, with its figures drawn. It is stored, and every format comes from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import count
from typing import Any

from sayso.io.export import csv_lines
from sayso.report.outline import Chapter, Part, outline
from sayso.report.parts import Plot, Section, Table
from sayso.result import provenance

Layout = dict[str, Any]

_MOST_ALIGNED = 30


def lay_out(title: str, chapters: Sequence[Chapter]) -> Layout:
    tables, figures = count(1), count(1)

    def table(own: Table, part: Part) -> Layout:
        number, name = next(tables), re.sub(r"\W+", "-", own.caption.lower(), flags=re.ASCII)
        is_prose = [
            place < own.labels or any(len(row[place]) > _MOST_ALIGNED for row in own.rows)
            for place in range(len(own.header))
        ]
        return {field.name: getattr(own, field.name) for field in fields(own)} | {
            "kind": "table",
            "number": number,
            "name": f"{number:02d}-{name[:40]}".strip("-"),
            "caption": own.caption + " (simulated data)" * part.simulated,
            "is_prose": is_prose,
        }

    def figure(plot: Plot, part: Part) -> Layout:
        header, *rows = plot.rows()
        marks = ["simulated"] * part.simulated
        return {
            "number": next(figures),
            "name": plot.name + f"-{part.chapter}" * (part.chapter > 1),
            "caption": plot.caption + " Simulated data." * part.simulated,
            "wide": plot.wide,
            "svg": plot.svg(simulated=part.simulated),
            "csv": "".join(
                csv_lines([*map(str, header), *marks], ([*r, *["yes"] * len(marks)] for r in rows))
            ),
        }

    def section(own: Section, part: Part) -> Layout:
        first = [each for each in own.tables[:1] if not each.is_detail]
        rest = sorted(own.tables[len(first) :], key=lambda each: each.is_detail)
        blocks = [table(each, part) for each in first]
        blocks += [{"kind": "figures", "figures": [figure(p, part) for p in own.plots]}] * bool(
            own.plots
        )
        texts = ("paragraphs", "points", "warnings", "notes")
        return {"title": own.title, "blocks": blocks + [table(each, part) for each in rest]} | {
            name: list(getattr(own, name)) for name in texts
        }

    parts = [
        {"title": part.title, "sections": [section(own, part) for own in part.sections]}
        for part in outline(chapters)
    ]
    simulated = any(chapter.simulated for chapter in chapters)
    return provenance() | {"title": title, "simulated": simulated, "parts": parts}


def _blocks(layout: Layout, kind: str) -> Iterator[Layout]:
    sections = (section for part in layout["parts"] for section in part["sections"])
    return (block for section in sections for block in section["blocks"] if block["kind"] == kind)


def tables_of(layout: Layout) -> list[Layout]:
    return list(_blocks(layout, "table"))


def figures_of(layout: Layout) -> list[Layout]:
    return [figure for block in _blocks(layout, "figures") for figure in block["figures"]]
