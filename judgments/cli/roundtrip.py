import sys
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer

from judgments.cli.options import comma_list, progress_bar, tell
from sayso import InputError
from sayso.wording import counted


def roundtrip(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One sentence on each line.")],
    via: Annotated[list[str], typer.Option(metavar="CODE[,CODE]", help="Pivots, such as es,ca.")],
    source: Annotated[str, typer.Option(metavar="CODE", help="The sentences' language.")] = "en",
    engine: Annotated[str, typer.Option(metavar="NAME", help="The translator.")] = "apertium",
    originals: Annotated[
        bool, typer.Option("--originals", help="Add a row for each original, as a control.")
    ] = False,
) -> None:
    """Translate sentences into other languages and back, and print the test set as CSV."""
    from judgments.integrations.engines import check_pivots, get_engine
    from judgments.integrations.languages import language_code
    from sayso.design.roundtrip import ORIGINAL, RoundTrip, TranslationError, round_trips
    from sayso.io.export import csv_lines
    from sayso.io.sentences import read_sentences

    translator, source = get_engine(engine), language_code(source)
    pivots = list(dict.fromkeys(map(language_code, comma_list(via))))
    sentences = read_sentences(file)
    tell(sentences.notices)
    lines = sentences.by_line
    trips = [RoundTrip(n, s, ORIGINAL, "", s, "") for n, s in lines.items()] if originals else []
    try:
        check_pivots(translator, source, pivots)
        with progress_bar() as bar:
            task = bar.add_task("Translating", total=len(lines) * len(pivots))
            for pivot in pivots:
                for batch in round_trips(lines, translator.translate, source=source, pivot=pivot):
                    trips += batch
                    bar.advance(task, len(batch))
        made_by = f"{translator.name} {translator.version()}"
    except TranslationError as error:
        raise InputError(str(error)) from error

    trips.sort(key=lambda trip: trip.source_id)
    sys.stdout.writelines(csv_lines([f.name for f in fields(RoundTrip)], map(astuple, trips)))
    made, flagged = len(lines) * len(pivots), sum(bool(trip.flags) for trip in trips)
    tell([f"{made_by} made {counted(made, 'round trip')}; {flagged:,} came back unchanged."])
