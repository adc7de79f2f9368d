"""A small table that goes with results, such as one of items or of participants."""

import pandas as pd

from sayso.errors import InputError
from sayso.io.cells import NO_LABEL, as_labels, no_values
from sayso.io.files.opening import Upload, open_documents
from sayso.io.files.table import read_table
from sayso.wording import listed


def as_csv(file: Upload, most_characters: int) -> str:
    """From any kind of file that holds one table."""
    documents = open_documents(file, max_bytes=3 * most_characters, notices=[])
    if len(documents) != 1:
        parts = listed(document.part for document in documents)
        raise InputError(f"{file.name} must hold one table, but has {parts}. Save one as a file.")
    cells = read_table(documents[0]).cells
    labels = {
        name: as_labels(cells[name], lambda values: no_values(values, NO_LABEL)) for name in cells
    }
    text = pd.DataFrame(labels).dropna(how="all").to_csv(index=False, lineterminator="\n")
    if len(text) > most_characters:
        raise InputError(
            f"{file.name} has over {most_characters:,} characters. Delete columns that you do not "
            "need."
        )
    return text
