import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import sayso
from judgments.cli.options import tell
from judgments.cli.reading import reads_results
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
) -> None:
    """Print results from another tool as the trial table, in CSV."""
    pseudonyms = False if keep_ids else None
    trials = sayso.read_results(files, pseudonyms=pseudonyms, keep_labels=True, **reading)
    tell(trials.attrs["notices"])
    sys.stdout.writelines(frame_lines(trials))
