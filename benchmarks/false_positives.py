"""How often each test finds a difference that is not there, in simulated Latin squares.

    python benchmarks/false_positives.py [SIMULATIONS]

Prints the tables of docs/performance.md. Both groups have d_a 0.9 on six points. The peer is
resampling trials, which is pROC's bootstrap test.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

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
        effects["latent interaction"] = latent_contrast(data.points, sampling, ids, WEIGHTS)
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


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
