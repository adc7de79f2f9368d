import io
import json
import re

import pytest
from django.test import Client

from judgments.admin.site import ROUTES
from judgments.domain.kept import keep
from judgments.domain.recruiting.offers import create_recruitment
from judgments.models import Job, KeptModel, Membership, Study, User
from tests.factories import enrol, finish, make_study

OWNED = [route for route in ROUTES if "<" in route]


@pytest.fixture
def urls(project, settings):
    study, settings.PUBLIC_URL = make_study(project), "https://sayso.example.org"
    author = project.memberships.get().user
    offer = create_recruitment(study, "prolific_link", author=author, settings={})
    finish(enrol(study))
    files = {"bundle": keep(io.BytesIO(b"zip"))}
    stored = {"result": json.dumps({"sentences": {"columns": [], "data": []}}), "files": files}
    options = {"ratings": "none", "simulated": False}
    job = Job.objects.create(
        kind="evaluate", project=project, state="done", options=options, **stored
    )
    model = KeptModel.objects.create(project=project, name="Mine", file=files["bundle"])
    keys = {
        "jobs": job.pk,
        "models": model.pk,
        "recruitments": offer.pk,
        "projects": project.pk,
        "datasets": study.dataset_id,
        "studies": study.slug,
    }
    parts = (route.split("/", 2) for route in OWNED)
    person = f"?name={study.participations.get().participant.pseudonym}"
    return [
        f"/admin/{kind}/{keys[kind]}/{rest}{person * bool(re.match(r'participant[./]', rest))}"
        for kind, _, rest in parts
    ]


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_the_owner_reaches_every_page(owner, urls):
    statuses = {url: owner.get(url, follow=True).status_code for url in urls}

    only_post = {url.split("/")[-2] for url, status in statuses.items() if status != 200}
    assert only_post == {
        "cancel",
        "delete",
        "resume",
        "publish",
        "pause",
        "close",
        "recordings",
        "send",
        "decide",
        "orders",
    }


def test_nobody_signed_out_reaches_any(client, urls):
    assert all(client.get(url).url.startswith("/admin/login/") for url in ["/admin/", *urls])


def test_another_researcher_finds_nothing(urls):
    stranger = signed_in(User.objects.create_user("stranger"))

    assert {stranger.get(url).status_code for url in urls} == {404, 405}
    assert {stranger.post(url).status_code for url in urls} == {404}
    assert "Syntax" not in stranger.get("/admin/").text
    assert stranger.get("/admin/judgments/user/").status_code == 403


def test_a_viewer_reads_but_changes_nothing(project, urls):
    user = User.objects.create_user("viewer")
    Membership.objects.create(project=project, user=user, role="viewer")
    viewer = signed_in(user)

    assert {viewer.post(url).status_code for url in urls} == {403}
    assert viewer.get(f"/admin/studies/{Study.objects.get().slug}/monitor/").status_code == 200


def test_an_administrator_adds_a_researcher_who_can_sign_in(admin_client, client, project):
    passwords = dict.fromkeys(["password1", "password2"], "long enough to pass")
    membership = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-project": project.pk, "0-role": "editor"}
    inline = {f"memberships-{name}": value for name, value in membership.items()}
    admin_client.post("/admin/judgments/user/add/", {"username": "new"} | passwords | inline)

    form = {"username": "new", "password": passwords["password1"]}
    assert "Syntax" in client.post("/admin/login/", form, follow=True).text


def test_researcher_pages_need_a_csrf_token_and_cannot_be_framed(project):
    client = Client(enforce_csrf_checks=True)
    client.force_login(project.memberships.get().user)

    assert client.post("/admin/projects/new/", {"name": "Forged"}).status_code == 403
    assert client.get("/admin/").headers["X-Frame-Options"] == "DENY"


def test_only_owners_choose_members_and_the_last_owner_stays(owner, project):
    url, first = f"/admin/projects/{project.pk}/members/", project.memberships.get().user.username
    colleague = signed_in(User.objects.create_user("colleague"))

    assert (
        "no account “nobody”"
        in owner.post(url, {"username": "nobody", "role": "editor"}, follow=True).text
    )
    owner.post(url, {"username": "colleague", "role": "editor"})
    assert colleague.post(url, {"username": "colleague", "role": "owner"}).status_code == 403
    assert colleague.post(f"/admin/projects/{project.pk}/delete/").status_code == 403
    assert "needs an owner" in owner.post(url, {"username": first, "remove": ""}, follow=True).text

    owner.post(url, {"username": "colleague", "role": "owner"})
    colleague.post(url, {"username": first, "remove": ""})
    assert owner.get(url).status_code == 404
