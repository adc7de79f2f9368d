import re
import shlex

from judgments.domain.answers import Answer, record_judgment
from tests.commands import run
from tests.factories import enrol, finish, make_dataset, make_study

CONTRAST = {"contrast_factor": "kind", "signal": ["good"]}


def sensible(stimulus):
    return int(stimulus.levels.get("kind") == "good"), 3


def test_the_report_is_empty_then_partial_then_whole(owner, project):
    study = make_study(project, **CONTRAST)
    url = f"/admin/studies/{study.slug}/report/"
    assert "No answers yet" in owner.get(url).text

    sitting = enrol(study)
    record_judgment(sitting.token, Answer(1, 1, 1))
    html = owner.get(url).text
    assert "once signal and noise both have answers" in html
    assert "1 participant who did not finish" in html

    finish(sitting, sensible)
    assert "signal is “good” and noise is “bad”" in owner.get(url).text


def test_simulated_data_is_labelled_and_gives_way_to_real_data(owner, project):
    study = make_study(project, **CONTRAST)
    finish(enrol(study, "simulated"), sensible)
    url = f"/admin/studies/{study.slug}/report"

    assert "Simulated data." in owner.get(f"{url}/").text
    assert "simulated-report.html" in owner.get(f"{url}.html").headers["Content-Disposition"]
    finish(enrol(study), sensible)
    assert "Simulated data." not in owner.get(f"{url}/").text
    assert "Simulated data." in owner.get(f"{url}/?data=simulated").text


def test_the_downloaded_report_is_one_file_in_which_names_stay_text(owner, project):
    content = b"item,<i>,text\n1,<u>,A\n1,b,B\n2,<u>,C\n2,b,D"
    dataset = make_dataset(project, content)
    study = make_study(dataset=dataset, title="<script>", contrast_factor="<i>", signal=["<u>"])
    finish(enrol(study))
    html = owner.get(f"/admin/studies/{study.slug}/report.html").text

    assert not re.search("<script|<i>|<u>", html)
    assert {address[:5] for address in re.findall(r'(?:src|href)="([^"]*)', html)} == {"data:"}


def test_a_datasets_report_pools_like_studies_and_keeps_others_apart(owner, project):
    dataset = make_dataset(project)
    for _ in range(2):
        finish(enrol(make_study(dataset=dataset)))
    finish(enrol(make_study(dataset=dataset, likert=7)), lambda _: (5,))
    html = owner.get(f"/admin/datasets/{dataset.pk}/report/").text

    assert "12 answers from 2 participants" in html
    assert "6 answers from 1 participant " in html


def test_the_command_on_the_page_reproduces_its_tables(owner, project, tmp_path, monkeypatch):
    study = make_study(project, likert=7, **CONTRAST)
    for person in range(8):
        finish(enrol(study), lambda s, n=person: ((s.pk * 3 + n) % 4 + 1 + 2 * sensible(s)[0],))
    page = owner.get(f"/admin/studies/{study.slug}/report/")
    _, *arguments = shlex.split(page.context["command"])
    download = owner.get(f"/admin/studies/{study.slug}/trials.csv")
    (tmp_path / arguments[1]).write_bytes(download.getvalue())
    monkeypatch.chdir(tmp_path)
    run(*arguments, "--out", "out")

    def cells(html):
        return re.findall("<td>(.*?)</td>", html)

    assert len(cells(page.text)) > 30
    assert cells((tmp_path / "out/report.html").read_text()) == cells(page.text)


def test_a_plain_list_of_good_and_bad_sentences_gets_signal_detection(owner, project):
    dataset = make_dataset(project, b"item,kind,text\n1,good,A\n2,bad,B\n3,good,C\n4,bad,D")
    form = owner.get(f"/admin/datasets/{dataset.pk}/new-study/").context["form"]
    study = make_study(dataset=dataset, **CONTRAST)
    finish(enrol(study), sensible)

    assert ("0", "kind") in form.fields["contrast_factor"].choices
    assert (
        "signal is “good” and noise is “bad”"
        in owner.get(f"/admin/studies/{study.slug}/report/").text
    )
