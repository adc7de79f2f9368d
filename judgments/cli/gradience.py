from pathlib import Path
from typing import Annotated, Any

import typer

import sayso
from judgments.cli import options as shared
from judgments.cli.options import tell
from judgments.cli.output import present
from judgments.cli.reading import reads_results


@reads_results
def gradience(
    reading: dict[str, Any],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="A dataset in each.")],
    out: shared.Out = None,
    as_json: shared.Json = False,
    seed: shared.Seed = 0,
) -> None:
    """Set the gradience of datasets side by side, and correlate those that share sentences."""
    is_clear = len({file.stem for file in files}) == len(files)
    datasets = {}
    for file in files:
        trials = datasets[file.stem if is_clear else str(file)] = sayso.read_results(
            file, **reading
        )
        tell(trials.attrs["notices"])
    result = sayso.compare_gradience(datasets, seed=seed)
    present(result, title=", ".join(datasets), as_json=as_json, out=out)
