"""Right values are from lme4 1.1-31, lmerTest 3.1-3 and emmeans 1.8.4, or worked out here."""

import json

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import sayso
from judgments.domain.results.imports import reading_of, results_of, start_import
from judgments.domain.storage.uploads import hold_files
from judgments.jobs.worker import run_next_job
from sayso.spec.analysis_plan import parse_plan
from tests.factories import file_of, report_of
from tests.needs import shared_file
from tests.published.analyses import PAPERS

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def models(owner, project):
    """Import the file in the admin, load the plan, and read its models from the report."""

    def analyse(name):
        paper = PAPERS[name]
        file = SimpleUploadedFile("results.txt", shared_file(paper.file).read_bytes())
        dataset = start_import(project, hold_files([file]), reading_of([paper.reading]), name=name)
        run_next_job()
        plan = SimpleUploadedFile("plan.toml", parse_plan(paper.plan, name).as_toml().encode())
        owner.post(f"/admin/datasets/{dataset.pk}/plan/", {"plan": plan})
        assert results_of(dataset).plan
        html = report_of(owner, f"datasets/{dataset.pk}", family="none")
        assert html.index("Model 1") < html.index("These rest on")
        return json.loads(file_of(owner, "results.json"))["further"]

    return analyse


def figures(coefficient):
    return [coefficient[name] for name in ("estimate", "se")]


def test_degen_and_tonhauser(models):
    by_type, by_prior = models("degen")

    low, slope = by_type["coefficients"]["prior_typelow_prior"], by_prior["coefficients"]["prior"]
    assert figures(low) + figures(slope) == pytest.approx(
        [-0.136664, 0.011164, 0.275458, 0.019883], abs=2e-6
    )
    assert [low["df"], slope["df"]] == pytest.approx([286.56, 298.66], abs=0.02)
    assert [m["log_likelihood"] for m in (by_type, by_prior)] == pytest.approx(
        [-1296.681, -1114.972], abs=1e-3
    )


def test_sprouse_wagers_and_phillips(models):
    (model,) = models("sprouse")

    interaction = model["coefficients"]["structurenon:distancematrix"]
    assert figures(interaction) == pytest.approx([-0.715165, 0.102385], abs=2e-6)
    assert (interaction["df"], model["singular"]) == (pytest.approx(57.50, abs=0.02), True)
    assert -2 * model["log_likelihood"] == pytest.approx(2289.688, abs=1e-3)
    assert [t["statistic"] for t in model["tests"]] == pytest.approx(
        [186.156, 357.94, 48.791], abs=0.01
    )
    assert [(c["a"], c["b"], c["within"]) for c in model["contrasts"]] == [
        ("island", "non", {"distance": level}) for level in ("embedded", "matrix")
    ]
    assert [x for c in model["contrasts"] for x in figures(c)] == pytest.approx(
        [-1.138, 0.0767, -0.422, 0.0767], abs=5e-4
    )


def test_lu_and_colleagues(models):
    (model,) = models("lu")

    # The authors' own fit is singular, so it can only be near.
    slopes = [model["coefficients"][f"position:condition{c}"] for c in ("WH", "CNPC", "SUBJ")]
    assert [s["estimate"] for s in slopes] == pytest.approx([8.39e-4, 8.77e-4, 1.065e-3], rel=0.06)
    assert max(s["p"] for s in slopes) < 0.004


def test_bernardy_lappin_and_lau(models):
    (model,) = models("bernardy")

    raw = pd.read_csv(shared_file(PAPERS["bernardy"].file)).iloc[:, -2:]
    alone, within = (
        raw[name].str.findall(r"\d").map(lambda own: sum(map(int, own)) / len(own)) for name in raw
    )
    assert model["r_squared"] == pytest.approx(alone.corr(within) ** 2)
    assert model["coefficients"]["alone"]["estimate"] == pytest.approx(
        alone.cov(within) / alone.var()
    )


def test_agreement_attraction_in_turkish(models):
    (model,) = models("turkish")

    # glmer on the same 992 trials.
    assert (model["family"], model["n"]) == ("logistic", 992)
    assert model["log_likelihood"] == pytest.approx(-298.3166, abs=0.01)
    assert [c["estimate"] for c in model["contrasts"]] == pytest.approx(
        [-0.3283325, 1.093332], abs=0.005
    )


def test_five_ratings_score_as_well_as_the_mean_of_seven():
    from benchmarks.scores import held_out, plain_means, sayso_scores

    trials = sayso.read_results(shared_file("results/mturk_batch.csv"))

    assert held_out(trials, 5, sayso_scores) > held_out(trials, 7, plain_means)
