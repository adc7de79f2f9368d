import json

import pytest

from judgments.domain.operations.demo import load_examples
from judgments.domain.results import computations
from judgments.domain.storage import jobs
from judgments.jobs.worker import run_next_job
from judgments.models import Job
from tests.factories import file_of, make_study, report_of

pytestmark = pytest.mark.django_db(transaction=True)
MODEL = {"formula": "rating ~ grammaticality * vp + (1 | item)", "link": "probit", "coding": "sum"}
POWER = {
    "participants": "8, 12",
    "items": "8",
    "difference": 1,
    "d_a": 1,
    "participant_sd": 0.3,
    "item_sd": 0.3,
    "points": 6,
    "simulations": 10,
}


@pytest.fixture
def demo(owner):
    load_examples()
    return "/admin/studies/d-linking"


def test_the_design_proposes_the_formula(owner, project):
    html = owner.get(f"/admin/studies/{make_study(project).slug}/model/").text

    assert (
        "rating ~ length * kind + (1 + length * kind | participant) + (1 + length * kind | item)"
        in html
    )


def test_a_model_runs_as_a_job_and_its_result_is_kept(owner, demo):
    page = owner.post(f"{demo}/model/", MODEL).url
    assert "Fitting…" in owner.get(page).text
    run_next_job()

    for html in (
        owner.get(page).text,
        file_of(owner, "report.html").decode(),
    ):
        assert "grammaticality × vp" in html
        assert "Simulated data." in html


def test_a_wrong_formula_is_explained_before_or_after_the_job(owner, demo):
    assert "but needs" in owner.post(f"{demo}/model/", MODEL | {"formula": "rating ~ vp +"}).text
    assert "no answers" in owner.post(f"{demo}/model/?data=real", MODEL).text
    assert not Job.objects.exists()

    page = owner.post(f"{demo}/model/", MODEL | {"formula": "rating ~ verb"}).url
    run_next_job()
    assert "There is no column “verb”" in owner.get(page).text


def test_a_power_run_that_is_cancelled_keeps_its_finished_designs(owner, project, monkeypatch):
    page = owner.post(f"/admin/projects/{project.pk}/power/", POWER).url
    stored = []

    def store_then_cancel(job, result):
        jobs.store_result(job, result)
        stored.append(len(result["designs"]))
        if stored == [1]:
            jobs.cancel_job(job)
            raise jobs.LeaseLostError

    monkeypatch.setattr(computations, "store_result", store_then_cancel)
    run_next_job()
    assert "Simulating was cancelled" in owner.get(page).text
    owner.post(f"/admin/jobs/{Job.objects.get().pk}/resume/")
    run_next_job()

    assert stored == [1, 2]
    assert [d["participants"] for d in json.loads(Job.objects.get().result)["designs"]] == [8, 12]
    assert "Power, from simulated experiments" in owner.get(page).text


def test_a_study_serves_as_its_own_pilot(owner, demo):
    url = f"{demo}/power/?first=0&second=2"
    initial = owner.get(url).context["form"].initial
    owner.post(url, POWER | initial)

    # The demo is simulated with d′ 2.1 for filled gaps and 0.95 for gaps.
    assert initial["difference"] == pytest.approx(0.95 - 2.1, abs=0.4)
    assert (
        "simulated pilot: gap, bare minus filled, bare"
        in Job.objects.get().options["assumptions"]["notes"][0]
    )
    assert "needs two groups" in owner.get(f"{demo}/power/?first=0&second=0").text


def test_a_bad_size_is_explained(owner, project):
    reply = owner.post(f"/admin/projects/{project.pk}/power/", POWER | {"participants": "many"})

    assert "as whole numbers" in reply.text


@pytest.mark.slow
def test_the_report_takes_a_method_and_shows_the_matching_command(owner, demo):
    form = {"method": "delong", "holm": "on", "per_participant": "on"}
    html = report_of(owner, demo.removeprefix("/admin/"), **form)

    assert all(words in html for words in ("DeLong", "p (Holm)", "Each participant"))
    assert "--method delong --holm --per-participant" in html
