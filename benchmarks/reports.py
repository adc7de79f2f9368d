"""Time a whole report beside that of an earlier commit, and with ten times the participants.

    python benchmarks/reports.py ../shared/data/trials/simulated_2x2x2.csv bad963b

Each figure is the median of three whole processes, and the two versions take turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from beside_r import COMMAND, FLAGS, with_ten_times_the_people

ROOT = Path(__file__).parent.parent


def seconds(tree: Path, file: Path, is_written: bool) -> float:
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (tree, tree / "analysis")))}
    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, file.resolve(), *FLAGS, *(["--out", "report"] if is_written else [])]
        started = time.perf_counter()
        subprocess.run(command, env=os.environ | paths, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started


def main(small: Path, commit: str, folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
    large = with_ten_times_the_people(small, folder)
    print(f"| Output | {commit} | Today | Today, ten times the people |\n|---|---|---|---|")
    for name, is_written in {"Printed": False, "`--out`": True}.items():
        cases = [(folder, small), (ROOT.resolve(), small), (ROOT.resolve(), large)]
        runs = [[seconds(*case, is_written) for case in cases] for _ in range(3)]
        cells = (f"{median(times):.1f} s" for times in zip(*runs, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2], Path(scratch))
