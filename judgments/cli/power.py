from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import sayso
from judgments.cli import options as shared
from judgments.cli.options import column_values, comma_list, progress_bar, tell
from judgments.cli.output import present
from judgments.cli.reading import reads_results

_ASSUMED = ("difference", "d_a", "participant_sd", "item_sd", "points")


def _value(explanation: str) -> Any:
    return Option(metavar="X", help=explanation)


@reads_results
def power(
    reading: dict[str, Any],
    context: typer.Context,
    difference: Annotated[float | None, _value("The difference in d_a to detect.")] = None,
    participants: Annotated[str, Option(metavar="N[,N]", help="Sizes to try.")] = "24,48,96",
    items: Annotated[str, Option(metavar="N[,N]", help="Numbers of item sets to try.")] = "16,32",
    d_a: Annotated[float | None, _value("d_a in the first group; 1 by default.")] = None,
    participant_sd: Annotated[float | None, _value("Of effects per condition; 0.3.")] = None,
    item_sd: Annotated[float | None, _value("Of effects per condition; 0.3.")] = None,
    points: Annotated[int | None, Option(metavar="N", help="Of the scale; 6 by default.")] = None,
    simulations: Annotated[int, Option(metavar="N", help="Experiments per design.")] = 400,
    pilot: Annotated[
        Path | None, Option(metavar="FILE", help="Take the values not given from these results.")
    ] = None,
    signal: shared.Signal = None,
    noise: shared.Noise = None,
    by: shared.By = None,
    out: shared.Out = None,
    as_json: shared.Json = False,
    seed: shared.Seed = 0,
) -> None:
    """Simulate experiments to find how many participants and items detect a difference."""
    from sayso.analyses.planning import plan_designs, read_sizes

    people, sets = read_sizes(participants, "--participants"), read_sizes(items, "--items")
    total = len(plan_designs(people, sets, simulations, seed)) * simulations
    given = {name: context.params[name] for name in _ASSUMED if context.params[name] is not None}
    if pilot:
        trials = sayso.read_results(pilot, **reading)
        tell(trials.attrs["notices"])
        found = sayso.assumptions_from_pilot(
            trials,
            signal=column_values(signal, "--signal"),
            noise=column_values(noise, "--noise"),
            by=comma_list(by),
            points=given.pop("points", None),
        )
        truth = replace(found, **given)
    elif difference is None:
        raise sayso.InputError("Give the --difference in d_a to detect, or a --pilot file.")
    else:
        truth = sayso.Assumptions(**given)

    with progress_bar() as bar:
        task = bar.add_task("Simulated experiments", total=total)
        result = sayso.power(
            truth,
            participants=people,
            items=sets,
            simulations=simulations,
            seed=seed,
            progress=lambda: bar.advance(task),
        )
    present(result, title="Power analysis", as_json=as_json, out=out)
