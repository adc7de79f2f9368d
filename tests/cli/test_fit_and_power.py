import json

import pytest

from tests import reference
from tests.commands import run

FILE = reference.__path__[0] + "/simulated.csv"


def test_fit_gives_rs_model_as_json():
    r = reference.R["models"][11]
    arguments = [FILE, r["formula"], "--where", "design=12", "--scale", "a", "--link", "probit"]
    model = json.loads(run("fit", *arguments, "--json").stdout)
    expected = dict(zip(r["names"][:-1], r["estimates"], strict=False))

    assert model["converged"] is True
    assert model["log_likelihood"] == pytest.approx(r["log_likelihood"], abs=1e-4)
    assert model["coefficients"]["agood"]["estimate"] == pytest.approx(expected["agood"], abs=1e-4)
    assert model["coefficients"]["log_scale(agood)"]["se"] == pytest.approx(
        r["errors"][-1], abs=1e-4
    )


def test_fit_takes_its_response_from_the_formula_and_warns_aloud(tmp_path):
    (tmp_path / "a.csv").write_text("kind,key\na,f\na,j\nb,j\nb,j\n")
    done = run("fit", tmp_path / "a.csv", "key ~ kind", "--yes", "j", "--json")

    assert json.loads(done.stdout)["converged"] is False
    assert "Warning: Separation" in done.stderr
    assert "cannot call “exp()”" in run("fit", tmp_path / "a.csv", "key ~ exp(x)", code=2).stderr


def test_analyze_gives_comparisons_in_the_promised_shape():
    arguments = [
        "--where",
        "design=1",
        "--signal",
        "a=good",
        "--by",
        "b",
        "--method",
        "delong",
        "--holm",
    ]
    results = json.loads(run("analyze", FILE, *arguments, "--json").stdout)
    (auc,) = (test for test in results["comparisons"] if test["measure"] == "auc")

    assert (auc["a"], auc["b"]) == ({"b": "long"}, {"b": "short"})
    assert auc["low"] < auc["estimate"] < auc["high"]
    assert auc["p"] == auc["p_holm"] == pytest.approx(reference.R["rocs"]["delong"]["p"], abs=1e-6)


@pytest.mark.slow
def test_power_from_assumed_and_from_pilot_values(tmp_path):
    sizes = ["--participants", "12", "--items", "16", "--simulations", "10"]
    assumed = run("power", "--difference", "2", *sizes, "--out", tmp_path)
    pilot = ["--pilot", FILE, "--where", "design=1", "--signal", "a=good", "--by", "b"]
    piloted = json.loads(run("power", *pilot, "--difference", "0.5", *sizes, "--json").stdout)

    assert "12 participants and 16 item sets is the smallest" in assumed.stdout
    assert "<img" in (tmp_path / "report.html").read_text()
    assert (piloted["assumptions"]["difference"], len(piloted["assumptions"]["criteria"])) == (
        0.5,
        5,
    )
    assert "--difference" in run("power", code=2).stderr
