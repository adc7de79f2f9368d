"""A researcher takes imported, simulated results to a results section, with the mouse alone."""

import pytest
from playwright.sync_api import expect

from tests.browser import researcher as do
from tests.library.analyses.test_design_tests import table

pytestmark = pytest.mark.slow


def test_from_labels_to_findings(server, open_page):
    trials = table([0, 1, 0.5, 2.5], [-0.5, 0.5, 1.5, 2.5])
    trials = trials.assign(condition=trials.pop("a") + trials.pop("b"), rt=100 * trials["position"])
    page = open_page(f"{server.url}/admin/")
    do.start_project(page, server)
    do.click(page, "Import results")
    do.choose_file(page, "Results files", trials.to_csv(index=False).encode())
    do.click(page, "Check the files")
    do.click(page, "Import")
    page.get_by_role("link", name="Analysis plan").click(timeout=60_000)

    do.click(page, "Turn labels into factors")
    page.get_by_label("Names of the factors").fill("length\nisland")
    levels = "a1b1 = short, no\na1b2 = short, yes\na2b1 = long, no\na2b2 = long, yes"
    page.get_by_label("Levels of each label").fill(levels)
    do.check_page(page)
    do.click(page, "Save")
    do.click(page, "Trim times")
    page.get_by_label("Lowest value to keep").fill("200")
    do.click(page, "Save")
    do.click(page, "Derive a column")
    expect(page.get_by_label("Threshold", exact=True)).to_be_hidden()
    page.get_by_label("Name of the new column").fill("z")
    do.check_page(page)
    do.click(page, "Save")
    expect(page.get_by_text("Removes 24 answers")).to_be_visible()

    do.click(page, "Try or add a model")
    page.get_by_label("Formula", exact=True).fill("z ~ length * island + (1 | item)")
    page.get_by_label("Compare (optional)").fill("island | length")
    do.click(page, "Fit the model")
    expect(page.get_by_text("Pairwise contrasts")).to_be_visible(timeout=60_000)
    do.check_page(page)
    do.click(page, "Add it to the plan")
    do.check_page(page)
    do.click(page, "Go to the report")
    expect(page.get_by_text("“z” depended on “length”")).to_be_visible(timeout=60_000)
    do.check_page(page)
