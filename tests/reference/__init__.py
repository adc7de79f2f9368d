"""R's stored output on simulated designs. simulate.py and then reference.R write it again."""

import json
from pathlib import Path

import sayso

_HERE = Path(__file__).parent
R = json.loads((_HERE / "reference.json").read_text())
DIPS = json.loads((_HERE / "dips.json").read_text())  # By dips.R.


def design(number):
    return sayso.read_results(_HERE / "simulated.csv", where={"design": number})
