"""How often each test and each verdict finds what is not there, and how often what is.

    python benchmarks/false_positives.py verdicts [SIMULATIONS] [WORDS OF SOME ROWS]
    python benchmarks/false_positives.py [SIMULATIONS]

Both print tables of docs/performance.md. The first has the designs of verdicts.py; its raters
like real ones need ../shared/data. The second compares two groups with d_a 0.9 on six points. Its
peer is resampling trials, which is pROC's bootstrap test.
"""

import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np
import verdicts

from sayso import Assumptions
from sayso.analyses.options import DEFAULT_REPLICATES
from sayso.analyses.planning import resample_experiment
from sayso.design.experiments import simulate_experiment
from sayso.stats.latent import latent_contrast
from sayso.stats.means import Means

# Participants, item sets, SDs of their effects per condition, and whether items are nested.
ROWS = [
    (48, 32, 0.0, 0.0, False),
    (48, 32, 0.3, 0.3, False),
    (88, 32, 0.3, 0.3, False),
    (88, 32, 0.3, 0.5, False),
    (24, 16, 0.4, 0.4, False),
    (48, 8, 0.3, 0.5, True),
]
MEASURES = ["auc", "d_a", "d_prime", "criterion", "slope", "partial_auc"]
TABLES = [
    ["auc", "d_a", "auc by trials", "d_a by trials"],
    [*MEASURES[2:], "curvature", "interaction", "latent interaction"],
]
DATA = Path(__file__).parents[2] / "shared/data/trials"
WEIGHTS = np.array([-1.0, 1, 1, -1])


def count_rejections(row: int, simulations: int) -> Counter[str]:
    people, items, participant_sd, item_sd, nested = ROWS[row]
    truth = Assumptions(0, 0.9, participant_sd, item_sd, item_bias_sd=0 if nested else 0.3)
    rng, found = np.random.default_rng(row), Counter[str]()
    for _ in range(simulations):
        data = simulate_experiment(truth, people, items, rng)
        if nested:  # Nothing but the label ties an item's versions together.
            data = replace(data, items=4 * data.items + data.cells)
        default = resample_experiment(data, 6, "two-way", DEFAULT_REPLICATES, rng)
        naive = resample_experiment(data, 6, "trial", DEFAULT_REPLICATES, rng)
        ids, sampling = {"participant": data.participants, "item": data.items}, default.sampling
        effects = {name: default.effect(0, name, minus=1) for name in MEASURES}
        effects |= {f"{name} by trials": naive.effect(0, name, minus=1) for name in MEASURES[:2]}
        effects["curvature"] = default.effect(0, "curvature")
        effects["interaction"] = Means(data.points + 1.0, sampling).contrast(
            dict(enumerate(WEIGHTS))
        )
        effects["latent interaction"] = latent_contrast(data.points, sampling, ids, WEIGHTS).free
        found.update(name for name, effect in effects.items() if effect.is_significant)
        found.update("no test" for effect in effects.values() if effect.p is None)
    return found


def main(simulations: int) -> None:
    with ProcessPoolExecutor(2) as pool:
        counts = list(pool.map(count_rejections, range(len(ROWS)), [simulations] * len(ROWS)))
    for names in TABLES:
        print(
            f"\n| Participants × items | SD | {' | '.join(names)} |\n|{'---|' * (len(names) + 2)}"
        )
        for (people, items, sd_p, sd_i, nested), found in zip(ROWS, counts, strict=True):
            size = f"{people} × {4 * items}, nested" if nested else f"{people} × {items}"
            rates = " | ".join(f"{found[name] / simulations:.1%}" for name in names)
            print(f"| {size} | {sd_p:g} / {sd_i:g} | {rates} |")
    print(
        f"\n{simulations} simulations a row; tests not possible: {[c['no test'] for c in counts]}"
    )


def run_row(number: int, studies: range) -> list[verdicts.Outcomes]:
    row = verdict_rows()[number]
    return [row.run(np.random.default_rng([crc32(row.title.encode()), n])) for n in studies]


def verdict_rows() -> list[verdicts.Row]:
    return list(verdicts.rows(DATA if DATA.exists() else None))


def main_verdicts(simulations: int, words: str) -> None:
    print("| Design | Verdict | Stated falsely | Power | Intervals cover |\n|---|---|---|---|---|")
    with ProcessPoolExecutor(2) as pool:
        for number, row in enumerate(verdict_rows()):
            if not re.search(words, row.title):
                continue
            count = simulations // row.thinning
            halves = [range(0, count, 2), range(1, count, 2)]
            studies = [each for half in pool.map(run_row, [number] * 2, halves) for each in half]
            for verdict in dict.fromkeys(name for study in studies for name in study):
                stated, covered = zip(
                    *(s.get(verdict, (False, None)) for s in studies), strict=True
                )
                rates = [f"{np.mean(stated):.1%}", ""][:: -1 if verdict in row.true else 1]
                known = [each for each in covered if each is not None]
                cells = [row.title, verdict, *rates, f"{np.mean(known):.1%}" if known else ""]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["verdicts"]:
        main_verdicts(int(sys.argv[2]) if len(sys.argv) > 2 else 500, " ".join(sys.argv[3:]))
    else:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
