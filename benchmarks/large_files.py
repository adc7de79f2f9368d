"""Read and analyse a large file as a whole process, beside pandas only reading it.

    python benchmarks/large_files.py ../shared/data/trials/mega-acceptability-v1.zip

The larger files are copies of it in which every participant and sentence is a new one.
"""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

SAYSO = str(Path(sys.executable).with_name("sayso"))
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1], sep='\\t', dtype=str)"


def measure(*command: str | Path) -> str:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"{command} failed.")
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1000:,.0f} MB"


def main(archive: str, folder: Path) -> None:
    with zipfile.ZipFile(archive) as members:
        name = next(name for name in members.namelist() if name.endswith("v1.tsv"))
        header, *rows = members.read(name).decode().splitlines()

    print("| Ratings | `sayso analyze` | `pandas.read_csv` alone |\n|---|---|---|")
    for copies in (1, 10, 20):
        path = folder / "ratings.tsv"
        with path.open("w", encoding="utf-8") as file:
            print(header, file=file)
            for copy in range(copies):
                file.writelines(f"{copy}-{row} {copy}\n" for row in rows)
        ours, theirs = measure(SAYSO, "analyze", path), measure(sys.executable, "-c", PANDAS, path)
        print(f"| {copies * len(rows):,} | {ours} | {theirs} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
