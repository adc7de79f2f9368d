from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import sayso
from judgments.cli import options as shared
from judgments.cli.options import comma_list, tell
from judgments.cli.output import print_table
from judgments.cli.reading import prepared_reader, reads_results
from sayso.io.export import frame_lines


@reads_results
def scores(
    reading: dict[str, Any],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Results, in any known format.")],
    task: shared.Task = None,
    pair: shared.Pair = None,
    points: shared.Points = None,
    plan: shared.Plan = None,
    sample: shared.Sample = "usable",
    xlsx: shared.Xlsx = None,
) -> None:
    """Give each sentence a score with an interval, allowing for how its raters differ."""
    trials = prepared_reader(plan, sample)(files, **reading, pair=comma_list(pair))
    table = sayso.scores(trials, task=task, sample=sample, points=points)
    tell(table.attrs["notices"])
    print_table(frame_lines(table), xlsx)
