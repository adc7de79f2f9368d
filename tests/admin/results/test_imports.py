import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judgments.domain.operations.tidying import tidy
from judgments.domain.storage.uploads import hold_files
from judgments.jobs.worker import run_next_job
from judgments.models import Dataset, Stimulus
from tests.factories import file_of, rows_of
from tests.library.io import samples

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("waiting")]
KEYS = b"who,cond,key\n" + b"".join(
    b"name%d,%s,%s\n" % (person, condition, key)
    for person in range(4)
    for condition, key in [
        (b"wh_good", b"j"),
        (b"wh_bad", b"f"),
        (b"wh_bad", b"fj"[person % 2 :][:1]),
    ]
)


def upload(owner, project, *contents):
    files = [SimpleUploadedFile(f"file{n}.csv", content) for n, content in enumerate(contents)]
    return owner.post(f"/admin/projects/{project.pk}/import/", {"files": files}).url


def test_a_file_is_corrected_imported_and_reported_on(owner, project, waiting):
    url = upload(owner, project, KEYS)
    assert "Name it with “Response”" in owner.get(url).text
    form = {"name": "Old", "response": "key", "participant": "who", "split": "island, kind"}
    assert "“j” accepts" in owner.post(url, form | {"store": ""}).text
    assert "P001" in owner.post(url, form | {"yes": "j"}).text
    assert not Dataset.objects.exists()

    page = owner.post(url, form | {"yes": "j", "store": ""}).url
    assert "Importing…" in owner.get(page).text
    run_next_job()
    assert waiting() == []
    rows = rows_of(owner.get(f"{page}materials.csv").getvalue().decode())
    assert [rows[0][name] for name in ("participant", "kind", "response")] == [
        "P001",
        "good",
        "yes",
    ]

    started = owner.post(page, {"contrast_factor": "1", "signal": ["1.1"], "task": "rating"})
    run_next_job()
    assert "signal is “good” and noise is “bad”" in owner.get(started.url).text
    assert b"25.0%" in file_of(owner, "report.html")

    formula = owner.get(f"{page}model/").context["form"].initial["formula"]
    fitted = owner.post(
        f"{page}model/", {"formula": formula, "link": "probit", "coding": "sum"}
    ).url
    run_next_job()
    assert "kind (bad − mean)" in owner.get(fitted).text


def test_the_preview_names_the_format_the_encoding_and_the_mapping(owner, project):
    html = owner.get(upload(owner, project, samples.MTURK)).text

    assert "Read as an MTurk batch, in utf-8" in html
    assert "Recognised: answer" in html
    assert "AEXAMPLE" not in html


def test_a_sheet_is_chosen_and_a_cancelled_import_leaves_no_file(owner, project, waiting):
    url = upload(owner, project, samples.workbook(A=[["rating"], [1]], B=[["rating"], [2], [3]]))
    assert "“B”, with 2 trials" in owner.get(url).text

    page = owner.post(url, {"sheet": "B", "store": ""}).url
    owner.post(f"{page}delete/")
    assert waiting() == []


def test_abandoned_uploads_are_deleted_after_a_day(project, waiting):
    hold_files([SimpleUploadedFile("a", b"a")])
    (old,) = waiting()
    os.utime(old, (0, 0))
    hold_files([SimpleUploadedFile("b", b"b")])
    tidy()

    assert [path.read_bytes() for path in waiting()] == [b"b"]


def test_a_workbook_of_materials_asks_for_its_sheets(owner, project):
    targets = [["item", "condition", "sentence"], [1, "a_x", "A"], [1, "b_x", "B"]]
    content = samples.workbook(Main=targets, Fillers=[["sentence"], ["F"]])
    url = f"/admin/projects/{project.pk}/upload/"
    asked = owner.post(url, {"file": SimpleUploadedFile("m.xlsx", content)})
    form = asked.context["previewed"].initial | {"sheet": asked.context["parts"], "store": ""}
    owner.post(url, form)

    assert list(Stimulus.objects.order_by("pk").values_list("item__role", "text")) == [
        ("target", "A"),
        ("target", "B"),
        ("filler", "F"),
    ]
