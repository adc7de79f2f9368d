import json

import pytest

from tests.commands import run
from tests.needs import shared_file


def test_enwiki_gives_the_published_human_ceiling_without_a_database(tmp_path):
    done = run(
        "analyze", shared_file("smog/enwiki.csv"), "--json", SAYSO_DATA_DIR=str(tmp_path / "d")
    )
    results = json.loads(done.stdout)

    assert results["n"] == {"trials": 40_679, "participants": None, "items": 2500}
    assert results["gradience"][0]["one_vs_rest"]["estimate"] == pytest.approx(0.741, abs=0.005)
    assert "Read “rating_list” as response." in done.stderr
    assert not (tmp_path / "d").exists()


def test_kantner_as_json_text_and_report(tmp_path):
    path = shared_file("trials/kantner2012.csv")
    done = run("analyze", path, "--signal", "Stimulus=1", "--out", tmp_path)
    (result,) = json.loads((tmp_path / "results.json").read_text())["sdt"]

    # From R: qnorm on the counts, and pROC.
    assert result["d_prime"]["estimate"] == pytest.approx(1.206488, abs=1e-6)
    assert result["auc"]["estimate"] == pytest.approx(0.788895, abs=1e-6)
    assert "0.789" in done.stdout
    assert "0.789" in (tmp_path / "report.html").read_text()


def test_several_files_are_one_table(tmp_path):
    for name, rating in {"a.csv": 1, "b.csv": 2}.items():
        (tmp_path / name).write_text(f"worker,judgment\n{name},{rating}\n")

    results = json.loads(run("analyze", *tmp_path.iterdir(), "--json").stdout)
    assert results["n"]["participants"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "Cannot read missing.csv"),
        (["a.csv", "--signal", "kind"], "--signal takes COLUMN=VALUE"),
        (["a.csv", "--where", "kind=other"], "no value “other”"),
        (["a.csv", "--out", "a.csv"], "Cannot write to a.csv"),
        (["a.csv", "--seed", "x"], "--seed"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("kind,rating\ngood,1\nbad,2\n")
    done = run("analyze", *arguments, code=2)

    assert message in done.stderr
    assert done.stdout == ""


def test_gradience_sets_files_side_by_side(tmp_path):
    for name, ratings in {"parity": "1414", "weight": "1234"}.items():
        (tmp_path / f"{name}.csv").write_text(
            "item,rating\n" + "".join(f"{n},{r}\n" for n, r in enumerate(ratings)) * 2
        )
    done = run("gradience", tmp_path / "parity.csv", tmp_path / "weight.csv", "--json")
    found = [
        (g["group"]["dataset"], g["entropy_bits"]["estimate"], g["middle_share"]["estimate"])
        for g in json.loads(done.stdout)["gradience"]
    ]

    assert found == [("parity", 1, 0), ("weight", 2, 0.5)]
    done = run("gradience", *sorted(tmp_path.glob("*.csv")), "--points", "weight=7", "--json")
    assert [len(g["counts"]) for g in json.loads(done.stdout)["gradience"]] == [2, 7]
