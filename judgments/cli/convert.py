from pathlib import Path
from typing import Annotated, Any

import typer

from judgments.cli.options import Plan, Xlsx, tell
from judgments.cli.output import print_table
from judgments.cli.reading import prepared_reader, reads_results
from sayso.io.export import frame_lines


@reads_results
def convert(
    reading: dict[str, Any],
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Results, in any known format.")
    ],
    keep_ids: Annotated[
        bool, typer.Option("--keep-ids", help="Keep worker IDs and address hashes.")
    ] = False,
    plan: Plan = None,
    xlsx: Xlsx = None,
) -> None:
    """Print results from another tool as the trial table, in CSV."""
    pseudonyms = False if keep_ids else None
    trials = prepared_reader(plan)(files, pseudonyms=pseudonyms, keep_labels=True, **reading)
    tell(trials.attrs["notices"])
    print_table(frame_lines(trials), xlsx)
