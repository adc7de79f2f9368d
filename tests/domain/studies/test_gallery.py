"""Each example, from its card to its report."""

import json
import re
from collections import Counter

import pytest

from judgments.domain.lists.marking import Marker
from judgments.domain.lists.sentences import sentences_in
from judgments.domain.results import reports
from judgments.domain.studies.gallery import GALLERY, examples, start_from
from judgments.domain.studies.lifecycle import publish_study
from judgments.domain.studies.readiness import review_study
from judgments.integrations.dry_run import simulated_answers
from judgments.models import Exclusion, Job
from sayso.spec.questions import Answer
from tests.factories import enrol, exported, report_of

each_example = pytest.mark.parametrize("example", examples().values(), ids=examples())


def test_every_folder_has_a_card_and_the_gallery_stays_small():
    assert {path.name for path in GALLERY.iterdir() if path.is_dir()} == set(examples())
    assert sum(path.stat().st_size for path in GALLERY.rglob("*") if path.is_file()) < 300_000


@each_example
def test_an_example_is_as_its_card_says_and_lacks_only_a_consent_form(client, project, example):
    study = start_from(example, project).study
    review, sentences = review_study(study), sentences_in(study.dataset)
    roles = Counter(study.dataset.items.values_list("role", flat=True))

    assert review.problems == []
    assert [warning[:16] for warning in review.warnings] == ["The consent form"]
    assert "model-written" in study.dataset.description.lower()
    assert set(roles) == {"target", "filler", "check", "practice"}
    assert set(example.sentences) <= {sentence.text for sentence in sentences}
    assert (example.item_sets, example.minutes) == (roles["target"], round(review.minutes))
    assert example.trials == enrol(study, "preview").trial_count
    assert "I agree" in client.get(f"/s/{study.slug}/", {"preview": study.preview_key}).text


def take_attentively(client, study, marker, seed):
    """Simulated answers are noise, so those that have a right answer are put right."""
    participation = enrol(study, "simulated")
    address = f"/p/{participation.token}/"
    plan = json.loads(re.search(r'id="plan"[^>]*>(.*?)</script>', client.get(address).text)[1])
    trials = participation.trials.order_by("position")
    forms = simulated_answers(plan, seed, is_careless=False)
    for trial, shown, form in zip(trials, plan["trials"], forms, strict=True):
        skipped = shown.get("skipped", [])
        number = next(n for n in range(len(plan["questions"])) if n not in skipped)
        question = study.spec.questions[number]
        for response in range(question.lowest, question.highest + 1):
            answers = [Answer(response)] * (number + 1)
            is_right = marker.is_expected(trial.shown, answers, trial.details)
            if is_right and trial.stimulus.item.role != "target":
                form["response" + plan["questions"][number]["suffix"]] = response
        assert client.post(f"{address}answer/", form).status_code == 200


@pytest.fixture
def chapters(monkeypatch):
    """Those of the reports that the test makes."""
    made, analysed = [], reports.analysed

    def keep(*arguments):
        made.extend(analysed(*arguments))
        return list(made)

    monkeypatch.setattr(reports, "analysed", keep)
    return made


@pytest.mark.slow
@each_example
def test_attentive_people_pass_its_rules_and_get_a_report(owner, project, example, chapters):
    study, people = start_from(example, project).study, 12
    publish_study(study)
    study.refresh_from_db()
    marker = Marker(study)

    for person in range(people):
        take_attentively(owner, study, marker, f"{example.name}/{person}")
    report = report_of(owner, f"studies/{study.slug}", "simulated")

    assert list(Exclusion.objects.values_list("reason", flat=True)) == []
    assert len(exported(study, simulated=True)) == people * example.trials
    assert list(Job.objects.values_list("state", "error")) == [("done", "")]
    assert "<svg" in report or "<img" in report
    # A chapter that fails leaves the report standing, and only says why.
    assert len(chapters) == (2 if example.name == "two-sliders" else 1)
    assert [chapter.title for chapter in chapters if chapter.result is None] == []
