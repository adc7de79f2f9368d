"""Files that a released Sayso wrote, which every later one must open. They are never made again.

Each folder is a format version. Its study has model-written sentences and simulated participants.
"""

import json
import re
import zipfile
from pathlib import Path

import pytest

import sayso
from tests import needs
from tests.commands import Server, run
from tests.factories import rows_of

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("v*")), ids=lambda p: p.name
)


def member(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name)


def check_trials(stored, data):
    """A later version may add columns, but changes none."""
    then = rows_of(member(stored / "archive.zip", "trials.csv").decode())
    now = rows_of(run("export", "pilot", "--simulated", "--data-dir", data).stdout)
    assert len(then) > 100
    assert [{name: row[name] for name in then[0]} for row in now] == then


def test_an_archive_restores_and_gives_its_statistics(stored, tmp_path):
    run("restore", stored / "archive.zip", "--data-dir", tmp_path)

    check_trials(stored, tmp_path)
    then = json.loads(member(stored / "archive.zip", "report/results.json"))
    now = json.loads(run("analyze", stored / "archive.zip", "--json").stdout)
    assert [g["auc"]["estimate"] for g in now["sdt"]] == pytest.approx(
        [g["auc"]["estimate"] for g in then["sdt"]]
    )
    assert now["n"] == then["n"]


def test_a_database_opens(stored, tmp_path):
    (tmp_path / "sayso.sqlite3").write_bytes(member(stored / "backup.zip", "sayso.sqlite3"))

    check_trials(stored, tmp_path)


@pytest.mark.slow
def test_a_backup_restores_with_its_accounts_reports_and_imports(stored, tmp_path):
    run("restore", stored / "backup.zip", "--data-dir", tmp_path / "data")

    with Server("serve", tmp_path) as server:
        server.password = "only for this fixture"
        assert re.search(
            r"These rest on [\d,]+ simulated answers",
            server.download("/admin/studies/pilot/report/"),
        )
        assert len(rows_of(server.download("/admin/datasets/2/materials.csv"))) > 100
        run(
            "simulate",
            re.search(r"http://\S+dry-run=\w+", server.download("/admin/studies/pilot/preview/"))[
                0
            ],
            "--participants",
            1,
        )


@pytest.mark.parametrize(
    "kind", ["ngram", "bhmm", "two-tier", "elman", "lstm", "pcfg", "regressor"]
)
def test_a_model_gives_the_scores_that_it_gave(stored, kind):
    if kind in ("elman", "lstm"):
        needs.neural()
    then = json.loads((stored / "scores.json").read_text())

    now = sayso.load_model(stored / f"{kind}.zip").score(then["sentences"])

    assert now["rating" if kind == "regressor" else "slor"].tolist() == pytest.approx(
        then[kind], abs=1e-4
    )
