"""Fit the model of people to Kantner's data, beside the same model by MCMC in JAGS.

    python benchmarks/beside_jags.py ../shared/data/trials/kantner2012.csv

Needs Debian's r-cran-rjags.
"""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from raters import real_trials

import sayso

MEASURES = ("d_a", "slope", "shift_sd", "stretch_sd", "sensitivity_sd")

if __name__ == "__main__":
    trials = real_trials(Path(sys.argv[1]))
    ours = sayso.analyze(sys.argv[1], signal={"Stimulus": 1}, model=None).sdt[0].hierarchical
    counts = pd.crosstab(trials["participant"], [trials["is_signal"], trials["point"]])
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.DataFrame(counts.to_numpy()).to_csv(file.name, index=False)
        started = time.perf_counter()
        output = subprocess.check_output(["Rscript", Path(__file__).with_suffix(".R"), file.name])
    print(f"JAGS took {time.perf_counter() - started:.0f} s.\n")
    print("| | Sayso | JAGS, mean (SD) | R-hat |\n|---|---|---|---|")
    for name, (mean, sd, r) in zip(
        MEASURES, pd.read_csv(io.BytesIO(output)).to_numpy(), strict=True
    ):
        print(f"| {name} | {getattr(ours, name)} | {mean:.3f} ({sd:.3f}) | {r:.2f} |")
