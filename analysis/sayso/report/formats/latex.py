"""A report's tables as LaTeX, with booktabs. Every special character stays text."""

import unicodedata
from collections.abc import Sequence

from sayso.report.layout import Layout

_SPELLED = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # A bracket or a star that began a row would be read as the argument of the row before.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "-": "-{}"},
    **{'"': r"\textquotedbl{}", "`": r"\textasciigrave{}", "'": r"\textquotesingle{}"},
    **{"−": "$-$", "′": "$'$", "α": r"$\alpha$", "κ": r"$\kappa$", "ₐ": r"\textsubscript{a}"},
    **{"χ": r"$\chi$", "²": r"\textsuperscript{2}", "×": r"$\times$"},
    **{"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}"},
}
_MOST_FLOATED_ROWS = 35
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=20mm]{geometry}
\usepackage{iftex,array,booktabs,longtable}
\ifPDFTeX
\usepackage[T1]{fontenc}
%s\else
\usepackage{fontspec}
\IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.9]}{}
\fi
\begin{document}
"""


def escaped(text: str) -> str:
    r"""
    >>> print(escaped(r"50% of a_b \x"))
    50\% of a\_b \textbackslash{}x
    """
    letters = unicodedata.normalize("NFC", text)
    return "".join(_SPELLED.get(c, c) if c.isprintable() else " " for c in letters)


def latex_table(table: Layout) -> str:
    """Write one table. It needs the packages array and booktabs; a long one also longtable."""
    rows = [table["header"], *table["rows"]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = max(0.9 - sum(width for width in widths if width <= 40) / 110, 0.25)
    n_wrapped = sum(width > 40 for width in widths)
    columns = ""
    for width, is_prose in zip(widths, table["is_prose"], strict=True):
        if width > 40:
            columns += rf">{{\raggedright\arraybackslash}}p{{{room / n_wrapped:.2f}\linewidth}}"
        else:
            columns += "l" if is_prose else "r"
    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    caption, size = rf"\caption{{{escaped(table['caption'])}}}", r"\small"
    if sum(min(width, 40) + 2 for width in widths) > 105:
        size = r"\scriptsize\setlength{\tabcolsep}{3pt}"
    head = [r"\toprule", header, r"\midrule"]
    if len(body) > _MOST_FLOATED_ROWS:
        lines = [rf"{{{size}\begin{{longtable}}{{{columns}}}", rf"{caption} \\", *head, r"\endhead"]
        end = r"\end{longtable}}"
    else:
        lines = [rf"\begin{{table}}[htbp]\centering{size}", caption]
        lines += [rf"\begin{{tabular}}{{{columns}}}", *head]
        end = r"\end{tabular}\end{table}"
    return "\n".join([*lines, *body, r"\bottomrule", end, ""])


def latex_document(tables: Sequence[Layout]) -> str:
    """Put the tables in one document. Only pdfLaTeX shows a letter that it lacks by its code."""
    parts = [latex_table(table) for table in tables]
    for place in range(11, len(parts), 12):  # LaTeX holds only so many floats at once.
        parts[place] += "\\clearpage\n"
    body = "\n".join(parts)
    foreign = sorted(letter for letter in set(body) if letter > "\xff" or letter in "¢¤¥¦¬µ")
    codes = "".join(
        rf"\DeclareUnicodeCharacter{{{ord(c):04X}}}{{{{[U+{ord(c):04X}]}}}}" "\n" for c in foreign
    )
    hint = "% !TEX program = xelatex\n" if foreign else ""
    return f"{hint}{_PREAMBLE % codes}{body}\\end{{document}}\n"
