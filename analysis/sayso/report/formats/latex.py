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
    """It needs the packages array and booktabs; a long one also longtable."""
    rows = [table["header"], *table["rows"]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = max(0.9 - sum(width for width in widths if width <= 40) / 110, 0.25)
    long = sum(width > 40 for width in widths)
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{{room / long:.2f}\linewidth}}"
        if width > 40
        else "rl"[is_prose]
        for width, is_prose in zip(widths, table["is_prose"], strict=True)
    )
    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    caption, size = rf"\caption{{{escaped(table['caption'])}}}", r"\small"
    if sum(min(width, 40) + 2 for width in widths) > 105:
        size = r"\scriptsize\setlength{\tabcolsep}{3pt}"
    if len(body) > _MOST_FLOATED_ROWS:
        lines = [
            rf"{{{size}\begin{{longtable}}{{{columns}}}",
            rf"{caption} \\",
            r"\toprule",
            header,
        ]
        lines += [r"\midrule", r"\endhead", *body, r"\bottomrule", r"\end{longtable}}"]
    else:
        lines = [
            rf"\begin{{table}}[htbp]\centering{size}",
            caption,
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        lines += [
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}\end{table}",
        ]
    return "\n".join([*lines, ""])


def latex_document(tables: Sequence[Layout]) -> str:
    """pdfLaTeX shows a letter that it lacks by its code; XeLaTeX and LuaLaTeX set it."""
    # LaTeX holds only so many floats at once.
    parts = (latex_table(t) + "\\clearpage\n" * (n % 12 == 11) for n, t in enumerate(tables))
    body = "\n".join(parts)
    foreign = sorted(letter for letter in set(body) if letter > "\xff" or letter in "¢¤¥¦¬µ")
    codes = "".join(
        rf"\DeclareUnicodeCharacter{{{ord(c):04X}}}{{{{[U+{ord(c):04X}]}}}}" "\n" for c in foreign
    )
    hint = "% !TEX program = xelatex\n" * bool(foreign)
    return f"{hint}{_PREAMBLE % codes}{body}\\end{{document}}\n"
