"""Time linear mixed models beside lmerTest in one run, and measure the largest one's memory.

    python benchmarks/linear_models.py ../shared/data/trials [SECONDS]

Needs Debian's r-cran-lmertest. Both sides start with the data in memory and their libraries loaded,
and give the coefficients' degrees of freedom and the type III tests. R gets SECONDS for each fit,
600 by default.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
from beside_r import timed

import sayso
from sayso.report.formats.r_models import model_table

BOTH = "(1 | participant) + (1 | item)"
MEGA = "mega-acceptability-v1.zip"
# The file, how it is read, the right side, and whether by maximum likelihood.
MODELS = [
    ("simulated_2x2x2.csv", {}, f"grammaticality * vp * whp + {BOTH}", False),
    (
        "sprouse2012_islands.csv",
        {"where": {"subdesign": "wh"}, "response": "zscores"},
        "structure * distance + (1 + structure + distance | participant) + (1 | item)",
        False,
    ),
    *(
        ("degen2021_projection.csv", {"response": "projective"}, formula, True)
        for formula in (
            "prior_type + (1 | item) + (1 + prior_type | participant)",
            "prior + (1 | item) + (1 + prior | participant)",
        )
    ),
    ("lu_satiation.csv", {}, f"position * condition + {BOTH}", False),
    (
        "lu_satiation.csv",
        {},
        "position * condition + (1 + position * condition | participant)"
        " + (1 + position * condition | item)",
        False,
    ),
    (MEGA, {}, "1 + (1 | participant) + (1 | text)", False),
]


def in_r(table: pd.DataFrame, right: str, is_ml: bool, limit: float) -> tuple[float, float] | None:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        table.to_csv(file.name, index=False)
        script, method = Path(__file__).with_suffix(".R"), "ML" if is_ml else "REML"
        command = ["Rscript", script, file.name, f"y ~ {right}", method]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            process.stdout.readline()  # It has loaded all that it needs.
            try:
                process.wait(limit)
            except subprocess.TimeoutExpired:
                process.kill()
                return None
            seconds, likelihood = map(float, process.stdout.read().split())
    return seconds, likelihood


def whole_command(*arguments: object) -> str:
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, arguments)), stdout=quiet, stderr=quiet)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"{arguments} failed.")
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1000:,.0f} MB"


def commands(folder: Path) -> None:
    """These come first, since a child's peak memory counts what its parent had."""
    fit = [Path(sys.executable).with_name("sayso"), "fit"]
    for family in ("linear", "ordinal"):
        found = whole_command(
            *fit, folder / MEGA, f"response ~ {MODELS[-1][2]}", "--family", family
        )
        print(f"{MEGA}, {family}, the whole command: {found}")
    small = [folder / MODELS[0][0], f"rating ~ {MODELS[0][2]}", "--family", "linear"]
    print(f"{MODELS[0][0]}, the whole command: {whole_command(*fit, *small)}")
    print(
        f"R, loading only: {whole_command('Rscript', '-e', 'library(lmerTest); library(emmeans)')}"
    )


def main(folder: Path, limit: float) -> None:
    print(
        "| Data | Model | lmerTest | Sayso | Times faster | Log-likelihoods |"
        + "\n"
        + "|---" * 6
        + "|"
    )
    for file, reading, right, is_ml in MODELS:
        trials = sayso.read_results(folder / file, **reading)
        fit = partial(sayso.fit, trials, f"response ~ {right}", family="linear", ml=is_ml)
        seconds, model = timed(fit, 3)
        theirs = in_r(model_table(model), right, is_ml, limit)
        over, (r_seconds, r_likelihood) = "" if theirs else "over ", theirs or (limit, None)
        print(
            f"| {file} | {right} | {over}{r_seconds:.2f} s | {seconds:.3f} s | "
            f"{over}{r_seconds / seconds:.0f} | {r_likelihood}, {model.log_likelihood:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    commands(Path(sys.argv[1]))
    main(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 600)
