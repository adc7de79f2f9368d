"""Linear models, plans, scores and power on the command line. All answers are simulated."""

import json
import subprocess

import pytest

from tests import needs
from tests.commands import run
from tests.factories import materials_csv, rows_of
from tests.library.analyses.test_design_tests import table

pytestmark = pytest.mark.slow
PLAN = """
[[steps]]
do = "derive"
name = "z"
how = "z-score"

[[steps]]
do = "derive"
name = "high"
how = "threshold"
at = 3

[[models]]
formula = "z ~ a * b + scale(position) + (1 + a || participant) + (1 | item)"
compare = ["a | b", "position"]
against = ["z ~ a + b + (1 | item)"]

[[models]]
formula = "high ~ a + b + (1 | participant)"
compare = "a"

[[models]]
formula = "z ~ a"
average = "item"
"""


@pytest.fixture
def results(tmp_path):
    table([0, 1, 0.5, 2], [-0.5, 0.5, 1.5, 2.5], people=12).to_csv(tmp_path / "r.csv", index=False)
    (tmp_path / "plan.toml").write_text(PLAN)
    return tmp_path / "r.csv"


def test_fit_has_degrees_of_freedom_and_contrasts(results, tmp_path):
    options = ["--family", "linear", "--ml", "--compare", "a | b", "--plan", tmp_path / "plan.toml"]
    done = run("fit", results, "z ~ a * b + (1 | item)", *options, "--json")

    model = json.loads(done.stdout)
    assert (model["family"], model["method"]) == ("linear", "ML")
    assert model["coefficients"]["aa2"]["df"] > 100
    assert {"a", "b", "within", "estimate", "se", "df", "p"} <= {*model["contrasts"][0]}
    assert model["contrasts"][0]["estimate"] == pytest.approx(
        -model["coefficients"]["aa2"]["estimate"]
    )
    assert "“z” is the z-score of “response” within each “participant”." in done.stderr


def test_r_refits_each_model_of_a_plan(results, tmp_path):
    needs.r_with_packages()
    run(
        "analyze",
        results,
        "--plan",
        tmp_path / "plan.toml",
        "--model",
        "none",
        "--out",
        tmp_path / "out",
    )

    for folder, coefficients in [("data-2", 5), ("data-3", 3), ("data-4", 2)]:
        done = subprocess.run(
            ["Rscript", "refit.R"], cwd=tmp_path / "out" / folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout.count("agrees   R") > coefficients
        assert "Error" not in done.stderr


def test_scores_and_power(results):
    rows = rows_of(run("scores", results).stdout)
    assert list(rows[0])[:7] == ["text", "n", "mean", "z", "score", "low", "high"]
    assert len(rows) == 64

    sizes = ["--participants", "12", "--items", "8", "--simulations", "10", "--json"]
    stated = run("power", "--factor", "kind=good,bad", "--means", "6,2", *sizes)
    piloted = run("power", "--pilot", results, "--test", "b", *sizes)
    assert json.loads(stated.stdout)["designs"][0]["detected"] == 10
    assert list(json.loads(piloted.stdout)["assumptions"]["factors"]) == ["a", "b"]


def test_a_study_file_keeps_its_plan_and_gives_a_preregistration(tmp_path):
    (tmp_path / "items.csv").write_bytes(materials_csv())
    (tmp_path / "verbs.csv").write_text("item,verb\n1,say\n")
    plan = (
        PLAN.replace("[[", "[[analysis.")
        + '[[analysis.steps]]\ndo = "join"\non = "item"\nfile = "verbs.csv"\n'
    )
    head = 'format = 1\nname = "s"\ntitle = "S"\n'
    head += '[[materials]]\nfile = "items.csv"\n[[questions]]\ntype = "likert"\n'
    (tmp_path / "study.toml").write_text(f'{head}[analysis]\nhypotheses = "It matters."\n{plan}')
    env = {"SAYSO_DATA_DIR": str(tmp_path / "data")}

    run("study", "apply", tmp_path / "study.toml", "--publish", **env)
    run("study", "show", "s", "--out", tmp_path / "shown", **env)
    assert "as the file says already" in run("study", "apply", tmp_path / "shown", **env).stderr
    run("study", "preregister", "s", "--out", tmp_path / "plan.html", **env)

    html = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert "It matters." in html
    assert "The table “verbs.csv” will be joined to the trials by “item”." in html
