"""The gradience of several datasets, scales or runs, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sayso.analyses.full import task_of_export
from sayso.analyses.ratings import magnitudes, plain_ratings, with_logs
from sayso.analyses.selection import score, select_trials
from sayso.analyses.sentences import Correlation, correlate, describe_ratings, sentence_table
from sayso.errors import InputError
from sayso.io.files import Source
from sayso.io.results.reader import as_trials
from sayso.result import Result, provenance, statistics_frame
from sayso.stats.gradience import Gradience, measure_gradience
from sayso.wording import quoted


@dataclass(frozen=True, repr=False)
class SideBySide(Result):
    """``gradience`` has an entry for each dataset and scale."""

    gradience: tuple[Gradience, ...]
    correlations: tuple[Correlation, ...]
    simulated: bool
    seed: int

    def to_dict(self) -> dict[str, Any]:
        lists = {
            name: [r.to_dict() for r in getattr(self, name)]
            for name in ("gradience", "correlations")
        }
        return provenance() | {"simulated": self.simulated, "seed": self.seed} | lists

    def to_frame(self) -> pd.DataFrame:
        return statistics_frame(result.to_dict() for result in self.gradience)


def compare_gradience(
    datasets: Mapping[str, pd.DataFrame | Source | Sequence[Source]], *, seed: int = 0
) -> SideBySide:
    """Measure each dataset's gradience, and correlate those that share sentences.

    ``datasets`` gives each a name. A benchmark task's items need not be sentences.

    Examples
    --------
    >>> parity = pd.DataFrame({"item": [1, 2, 3, 4] * 2, "rating": [1, 4, 1, 4] * 2})
    >>> compare_gradience({"parity": parity}).gradience[0].entropy_bits.estimate
    1.0
    """
    if not datasets or seed < 0:
        raise InputError("Give at least one dataset, and a seed of zero or more.")
    results, tables, simulated = [], {}, []
    for name, source in datasets.items():
        try:
            trials = as_trials(source)
            task, chosen = task_of_export(trials), select_trials(trials)
            if task == "forced-choice":
                raise InputError("A forced choice has no ratings.")
            chosen = with_logs(chosen) if task == "magnitude" else chosen
            for on_scale, part in chosen.scales():
                part = chosen.tested(part).reset_index(drop=True)
                ratings = (
                    magnitudes(part, [])
                    if task == "magnitude"
                    else plain_ratings(part, score(part, None), [])
                )
                label = f"{name} (simulated)" if chosen.is_simulated else name
                group, rated = {"dataset": label} | on_scale, describe_ratings(ratings, chosen)
                results.append(measure_gradience(rated, group, np.random.default_rng(seed)))
                tables[", ".join(group.values())] = sentence_table(part, rated)
        except InputError as error:
            raise InputError(f"{quoted(name)}: {error.summary}", error.problems) from error
        simulated.append(chosen.is_simulated)
    return SideBySide(tuple(results), tuple(correlate(tables)), all(simulated), seed)
