import re
import tomllib
from pathlib import Path

import sayso
from sayso.io.results.options import FORMATS
from sayso.spec.study_file import json_schema, read_study_file

ROOT = Path(__file__).parents[1]


def anchors(page):
    titles = re.findall("(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_in_the_docs_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub("`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")

    assert broken == []


def test_every_file_that_the_architecture_names_is_there():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([a-z_]+/[\w/.]*)`", text)
    roots = [ROOT, ROOT / "judgments", ROOT / "analysis", ROOT / "analysis/sayso"]

    assert len(paths) > 30
    assert [
        p for p in paths if not any((root / p.replace("SUBJECT", "")).exists() for root in roots)
    ] == []


def test_the_page_on_study_files_names_every_key_and_its_examples_are_valid():
    text = (ROOT / "docs/study-files.md").read_text(encoding="utf-8")
    schema = json_schema()
    keys = {key for kind in [schema, *schema["$defs"].values()] for key in kind["properties"]}
    examples = "\n".join(re.findall(r"(?s)```toml\n(.*?)```", text))

    text += (ROOT / "docs/analysis-plans.md").read_text(encoding="utf-8")
    assert [key for key in sorted(keys) if not re.search(rf"`[^`\n]*\b{key}\b", text)] == []
    assert len(read_study_file(examples.encode(), "study.toml").questions) == 2


def test_the_sample_rows_of_each_format_are_read_as_that_format():
    page = (ROOT / "docs/files.md").read_text(encoding="utf-8")
    shown = set()
    for heading, section in re.findall(r"^### (`.*)\n((?:(?!##).*\n)*)", page, re.MULTILINE):
        for sample in re.findall(r"```csv\n(.*?)```", section, re.DOTALL):
            trials = sayso.read_results(sample.encode())
            kind = tomllib.loads(trials.attrs["reading"]["saved"])["options"]["format"]
            assert f"`{kind}`" in heading
            assert trials["response"].notna().all()
            shown.add(kind)

    assert shown == set(FORMATS) - {"sayso", "magpie"}
    samples = re.findall(r"```\w+ materials\n(.*?)```", page, re.DOTALL)
    assert [len(sayso.read_materials(each.encode()).conditions) for each in samples] == [2] * 4
