import pytest

from judgments.models import Study
from tests.factories import enrol, finish, make_dataset, make_study

FORM = {
    "title": "My study",
    "task": "likert",
    "points": 5,
    "labels": "Bad\r\nGood",
    "question": "How good?",
    "contrast_factor": "1",
    "signal": ["1.0"],
    "consent": "Agree?",
    "instructions": "Read.",
    "completion_code": "DONE",
}


@pytest.fixture
def create(owner, project):
    url = f"/admin/datasets/{make_dataset(project).pk}/new-study/"
    return lambda **changes: owner.post(url, FORM | changes)


def test_the_form_makes_a_draft_with_its_lists(create):
    create()
    create()
    first, second = Study.objects.all()

    assert (first.slug, second.slug, first.state) == ("my-study", "my-study-2", "draft")
    assert first.labels == ["Bad", "", "", "", "Good"]
    assert (first.contrast_factor, first.signal, first.lists.count()) == ("kind", ["good"], 4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": "a\nb\nc"}, "Found 3 for 5 points"),
        ({"points": ""}, "Say how many points"),
        ({"points": 11}, "less than or equal to 10"),
        ({"contrast_factor": ""}, "required"),
        ({"signal": []}, "Tick at least one level of “kind”"),
        ({"signal": ["0.0"]}, "Tick at least one level of “kind”"),
        ({"noise": ["1.0"]}, "both signal and noise"),
        ({"slug": "taken"}, "Another study has the link name"),
    ],
)
def test_a_wrong_setting_is_explained_and_nothing_is_made(create, changes, message):
    make_study(slug="taken")

    assert message in create(**changes).text
    assert Study.objects.count() == 1


def test_saving_a_draft_unchanged_keeps_its_previews(owner, create):
    create()
    study = Study.objects.get()
    enrol(study, "preview")
    url = f"/admin/studies/{study.slug}/task/"
    shown = {k: v for k, v in owner.get(url).context["form"].initial.items() if v is not None}

    assert owner.post(url, shown).status_code == 302
    assert study.participations.count() == 1


def test_a_published_study_takes_only_places_and_contrast(owner, project):
    study = make_study(project, likert=7)
    owner.post(f"/admin/studies/{study.slug}/task/", FORM | {"places": 12})
    study.refresh_from_db()

    assert (study.places, study.signal) == (12, ["good"])
    assert (study.title, study.scale_points) == ("Judging", 7)


def test_the_study_always_leads_to_its_next_step(owner, project):
    study = make_study(project, published=False, places=1)
    url = f"/admin/studies/{study.slug}/"

    def next_step():
        return owner.get(url).url.removeprefix(url)

    assert next_step() == "preview/"
    enrol(study, "preview")
    assert next_step() == "recruit/"
    owner.post(f"{url}publish/")
    sitting = enrol(study)
    assert next_step() == "monitor/"
    finish(sitting)
    assert next_step() == "report/"


def test_links_use_the_public_address(owner, project, settings):
    settings.PUBLIC_URL = "https://lab.example.org"
    make_study(project, slug="pilot")

    assert "https://lab.example.org/s/pilot/" in owner.get("/admin/studies/pilot/recruit/").text


def test_a_draft_its_materials_and_its_project_can_be_deleted(owner, project):
    study = make_study(project, published=False)
    finish(enrol(study, "preview"))

    assert (
        "still has materials"
        in owner.post(f"/admin/projects/{project.pk}/delete/", follow=True).text
    )
    for path in (f"studies/{study.slug}", f"datasets/{study.dataset_id}", f"projects/{project.pk}"):
        assert "Deleted" in owner.post(f"/admin/{path}/delete/", follow=True).text
    assert "Start with a project" in owner.get("/admin/").text
