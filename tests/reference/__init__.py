"""R's stored output on simulated designs. simulate.py and then reference.R write it again."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

import sayso

_HERE = Path(__file__).parent
R = json.loads((_HERE / "reference.json").read_text())
DIPS = json.loads((_HERE / "dips.json").read_text())  # By dips.R.
LINEAR = json.loads((_HERE / "linear.json").read_text())  # By simulate_linear.py and linear.R.


@cache
def _linear_designs():
    return pd.read_csv(_HERE / "linear.csv")


def linear_design(number):
    return _linear_designs().query(f"design == {number}").reset_index(drop=True)


def design(number):
    return sayso.read_results(_HERE / "simulated.csv", where={"design": number})
