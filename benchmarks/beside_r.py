"""Time Sayso beside R's pROC and ordinal, in one run, and show how it scales.

    python benchmarks/beside_r.py ../shared/data/trials/simulated_2x2x2.csv

Needs Debian's r-cran-proc, r-cran-ordinal and r-cran-jsonlite. Both sides start with the data in
memory and their libraries loaded, and include standard errors.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

import sayso

FIXED = "rating ~ grammaticality * vp * whp"
MODELS = {
    "Mixed model, intercepts": f"{FIXED} + (1 | participant) + (1 | item)",
    "Mixed model, slopes": f"{FIXED} + (1 + grammaticality | participant)"
    " + (1 + grammaticality | item)",
}
SIGNAL = {"grammaticality": "gram"}
COMMAND = [str(Path(sys.executable).with_name("sayso")), "analyze"]
FLAGS = ["--signal", "grammaticality=gram", "--by", "vp,whp"]


def timed(action: Callable[[], Any], runs: int = 9) -> tuple[float, Any]:
    result, seconds = action(), []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    return median(seconds), result


def beside_r(path: str) -> None:
    script = Path(__file__).with_suffix(".R")
    lines = subprocess.check_output(["Rscript", script, path, *MODELS.values()], text=True)
    auc, *models = map(json.loads, lines.strip().splitlines())

    rows = []
    trials, bare = sayso.read_results(path), sayso.read_results(path, where={"whp": "bare"})
    for method in ("trial", "two-way"):
        seconds, tests = timed(
            partial(sayso.compare, bare, signal=SIGNAL, by="vp", method=method, replicates=2000), 51
        )
        rows.append((f"AUC test, {method}", auc, seconds, tests[0].difference.statistic))
    for (name, formula), theirs in zip(MODELS.items(), models, strict=True):
        seconds, model = timed(partial(sayso.fit, trials, formula))
        rows.append((name, theirs, seconds, model.log_likelihood))

    print("| Task | R | Sayso | Times faster | R's result | Sayso's |\n|---|---|---|---|---|---|")
    for name, theirs, seconds, value in rows:
        r = theirs["seconds"]
        times = f"{r:.2f} s | {1000 * seconds:.1f} ms | {r / seconds:.0f}"
        print(f"| {name} | {times} | {theirs['value']:.4f} | {value:.4f} |")


def whole_process(path: Path) -> tuple[float, float]:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*COMMAND, path, *FLAGS], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise SystemExit("sayso analyze failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def in_process(action: Callable[[], Any]) -> tuple[float, float]:
    seconds, _ = timed(action, 5)
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def with_ten_times_the_people(path: str | Path, folder: Path) -> Path:
    """The larger file has ten copies of each participant, with a tenth of the ratings shuffled."""
    small, rng = pd.read_csv(path), np.random.default_rng(0)
    large = pd.concat([small.assign(participant=small["participant"] + f"-{n}") for n in range(10)])
    ratings, moved = large["rating"].to_numpy(copy=True), rng.random(len(large)) < 0.1
    ratings[moved] = rng.permutation(ratings[moved])
    large.assign(rating=ratings).to_csv(folder / "large.csv", index=False)
    return folder / "large.csv"


def scaling(path: str, folder: Path) -> None:
    results: dict[str, list[str]] = {}
    for file in (Path(path), with_ten_times_the_people(path, folder)):
        trials = sayso.read_results(file)
        found = {"`sayso analyze`, whole process": sorted(whole_process(file) for _ in range(5))[2]}
        found["`sayso.analyze()`"] = in_process(
            partial(sayso.analyze, trials, signal=SIGNAL, by=["vp", "whp"])
        )
        found |= {name: in_process(partial(sayso.fit, trials, f)) for name, f in MODELS.items()}
        for name, (seconds, megabytes) in found.items():
            results.setdefault(name, []).append(f"{seconds:.2f} s, {megabytes:.1f} MB")

    people = pd.read_csv(path)["participant"].nunique()
    print(f"\n| Task | {people} participants | {10 * people} participants |\n|---|---|---|")
    for name, cells in results.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    beside_r(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        scaling(sys.argv[1], Path(scratch))
