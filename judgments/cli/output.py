"""Print a result, and write its report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from judgments.cli.options import tell
from sayso import InputError

if TYPE_CHECKING:
    from sayso import Analysis, Evaluation, OrdinalModel, Power, SideBySide


def present(
    result: "Analysis | Evaluation | OrdinalModel | Power | SideBySide",
    *,
    title: str,
    as_json: bool,
    out: Path | None,
) -> None:
    from sayso.report.display import as_text

    data = json.dumps(result.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    if out:
        from judgments.rendering import Chapter, render_chapters, render_document
        from sayso.io.export import frame_lines

        report = render_document(title, render_chapters([Chapter(result)]))
        try:
            out.mkdir(parents=True, exist_ok=True)
            (out / "report.html").write_text(report, encoding="utf-8")
            (out / "results.json").write_text(data + "\n", encoding="utf-8")
            if (sentences := getattr(result, "sentences", None)) is not None:
                with (out / "sentences.csv").open("w", encoding="utf-8", newline="") as file:
                    file.writelines(frame_lines(sentences))
        except OSError as error:
            raise InputError(f"Cannot write to {out}: {error.strerror}.") from error
        tell([f"Wrote {out / 'report.html'} and {out / 'results.json'}."])
    print(data if as_json else as_text(result, notices=False))
