import sys
from pathlib import Path
from typing import Annotated

import typer

import sayso
from judgments.cli import options as shared
from judgments.cli.options import reading_options, tell
from sayso.io.export import frame_lines


def convert(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Results, in any known format.")
    ],
    where: shared.Where = None,
    participant: shared.ParticipantColumn = None,
    item: shared.ItemColumn = None,
    condition: shared.ConditionColumn = None,
    text: shared.TextColumn = None,
    response: shared.ResponseColumn = None,
    confidence: shared.ConfidenceColumn = None,
    yes: shared.Yes = None,
    missing: shared.Missing = None,
    labels: shared.Labels = None,
    confidence_labels: shared.ConfidenceLabels = None,
    split: shared.Split = None,
    format: shared.Format = None,
    sheet: shared.Sheet = None,
    columns: shared.AnswerColumns = None,
    count: shared.CountColumn = None,
    encoding: shared.Encoding = None,
    keep_ids: Annotated[
        bool, typer.Option("--keep-ids", help="Keep worker IDs and address hashes.")
    ] = False,
) -> None:
    """Print results from another tool as the trial table, in CSV."""
    pseudonyms = False if keep_ids else None
    trials = sayso.read_results(
        files, pseudonyms=pseudonyms, keep_labels=True, **reading_options(context)
    )
    tell(trials.attrs["notices"])
    sys.stdout.writelines(frame_lines(trials))
