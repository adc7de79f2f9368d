import json
from pathlib import Path
from typing import Annotated, Any

import typer

import sayso
from judgments.cli.options import Json, Seed, column_values, comma_list, tell


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of {meaning}, if not recognised.")


def _pairs(explanation: str) -> Any:
    return typer.Option(metavar="COLUMN=VALUE", help=f"{explanation} Repeatable.")


def analyze(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tidy CSV or SMOG files.")],
    signal: Annotated[list[str] | None, _pairs("The sentences that should be accepted.")] = None,
    noise: Annotated[list[str] | None, _pairs("Their controls; by default the rest.")] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN[,COLUMN]", help="Analyse groups apart.")
    ] = None,
    where: Annotated[list[str] | None, _pairs("Keep only these rows.")] = None,
    participant: Annotated[str | None, _column("participants")] = None,
    item: Annotated[str | None, _column("item sets")] = None,
    response: Annotated[str | None, _column("answers")] = None,
    confidence: Annotated[str | None, _column("confidence")] = None,
    yes: Annotated[str | None, typer.Option(metavar="VALUE", help="The accepting answer.")] = None,
    points: Annotated[
        int | None, typer.Option(min=2, max=1000, metavar="N", help="The scale is from 1 to N.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Such as cp1251.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write report.html and results.json here.")
    ] = None,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Compute signal-detection measures and gradience. Needs no database."""
    contrast = column_values(signal, "--signal"), column_values(noise, "--noise")
    trials = sayso.read_results(
        files,
        participant=participant,
        item=item,
        response=response,
        confidence=confidence,
        yes=yes,
        where=column_values(where, "--where"),
        encoding=encoding,
    )
    analysis = sayso.analyze(
        trials, signal=contrast[0], noise=contrast[1], by=comma_list(by), points=points, seed=seed
    )
    tell(analysis.notices)
    if not signal:
        tell(["For d′ and ROC curves, say which sentences are signal: --signal COLUMN=VALUE."])

    results = json.dumps(analysis.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    if out:
        _write_report(out, ", ".join(file.name for file in files), analysis, results)
    from sayso.report.display import as_text

    print(results if as_json else as_text(analysis, notices=False))


def _write_report(folder: Path, title: str, analysis: "sayso.Analysis", results: str) -> None:
    from judgments.rendering import Chapter, render_chapters, render_document

    report = render_document(title, render_chapters([Chapter(analysis)]))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "report.html").write_text(report, encoding="utf-8")
        (folder / "results.json").write_text(results + "\n", encoding="utf-8")
    except OSError as error:
        raise sayso.InputError(f"Cannot write to {folder}: {error.strerror}.") from error
    tell([f"Wrote {folder / 'report.html'} and {folder / 'results.json'}."])
