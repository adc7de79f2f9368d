import json
from typing import Annotated

import typer

from judgments.cli.options import Json, Seed, progress_bar, tell
from sayso.wording import counted


def simulate(
    link: Annotated[str, typer.Argument(metavar="LINK", help="A study's dry-run link.")],
    participants: Annotated[
        int, typer.Option(min=1, max=100_000, metavar="N", help="How many people to simulate.")
    ] = 10,
    concurrency: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="How many take part at once.")
    ] = 100,
    patience: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to retry one request.")
    ] = 150,
    dropout: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="The share who quit midway.")
    ] = 0,
    careless: Annotated[
        float,
        typer.Option(
            min=0, max=1, metavar="SHARE", help="The share who give one hasty answer throughout."
        ),
    ] = 0,
    pause: Annotated[
        float, typer.Option(min=0, max=3600, metavar="SECONDS", help="The wait before each answer.")
    ] = 0,
    arrive_over: Annotated[
        float, typer.Option(min=0, max=86_400, metavar="SECONDS", help="Spread the arrivals out.")
    ] = 0,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Have simulated people take a study over HTTP, retrying as the page does."""
    from judgments.integrations.dry_run import DryRun, Habits

    run = DryRun(
        link,
        seed=seed,
        habits=Habits(dropout, careless, pause, arrive_over / participants),
        patience=patience,
        on_trouble=lambda text: tell([text]),
    )
    with progress_bar() as bar:
        task = bar.add_task("Simulated participants", total=participants)
        outcome = run.take(participants, concurrency, on_finish=lambda: bar.advance(task))

    summary = outcome.to_dict()
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        dropped = f" and {outcome.dropped:,} dropped out" if outcome.dropped else ""
        print(
            f"{counted(outcome.finished, 'simulated participant')} finished{dropped}: "
            f"{counted(outcome.acknowledged, 'answer')} stored, {summary['per_second']:.0f} a "
            f"second, 99% of them within {summary['p99_ms'] or 0:.0f} ms; "
            f"{counted(outcome.errors, 'error')}."
        )
    if outcome.errors:
        raise typer.Exit(1)
