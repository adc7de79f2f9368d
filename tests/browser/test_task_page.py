"""The participant's page under reloads, lost connections and stray input."""

import pytest
from playwright.sync_api import expect

from tests.browser import researcher as do
from tests.factories import materials_csv, rows_of


@pytest.fixture(scope="module")
def link(server, browser):
    """A Likert study of six trials."""
    admin = browser.new_page()
    admin.goto(server.url)
    do.start_project(admin, server)
    do.click(admin, "Upload materials")
    do.choose_file(admin, "Materials file", materials_csv())
    do.click(admin, "Check the file")
    do.click(admin, "Store the materials")
    do.describe_study(admin, "Rough", factor="kind", signal="good", likert=list("abcdefg"))
    do.click(admin, "Create the study")
    return do.publish(admin)


@pytest.fixture
def page(link, open_page):
    return open_page(link)


def finish_and_read(page, server):
    expect(page.locator("#code")).to_have_text("THANKS42", timeout=20_000)
    rows = rows_of(server.export("rough"))
    return "".join(r["response"] for r in rows if r["participant"] == rows[-1]["participant"])


def test_a_reload_resumes_even_with_answers_still_unsent(page, server):
    do.begin(page)
    with page.expect_response("**/answer/"):
        page.keyboard.press("1")
    page.route("**/answer/", lambda route: route.abort())
    page.keyboard.type("23")
    waiting = do.sentence(page)
    page.reload()

    expect(page.locator("#sentence")).to_have_text(waiting)
    page.unroute("**/answer/")
    page.keyboard.type("456")
    assert finish_and_read(page, server) == "123456"


def test_offline_the_task_goes_on_but_the_code_waits(page, server):
    do.begin(page)
    page.context.set_offline(True)
    page.keyboard.type("765432")

    expect(page.get_by_text("The connection is lost")).to_be_visible()
    expect(page.get_by_text("Saving your answers")).to_be_visible()
    assert "THANKS42" not in page.content()
    page.context.set_offline(False)
    assert finish_and_read(page, server) == "765432"


def test_a_lost_reply_or_a_portals_page_loses_and_doubles_nothing(page, server):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/answer/", lose_reply, times=1)
    page.route("**/answer/", lambda route: route.fulfill(body="<h1>Wi-Fi login</h1>"), times=1)
    do.begin(page)
    page.keyboard.type("246135")

    assert finish_and_read(page, server) == "246135"


def test_a_held_key_or_a_double_click_answers_one_trial(page, server):
    do.begin(page)
    for _ in range(4):
        page.keyboard.down("1")
    page.keyboard.up("1")
    page.get_by_role("button", name="2 b").dblclick()
    page.keyboard.press("Enter")
    page.keyboard.type("93456")

    assert finish_and_read(page, server) == "123456"


def test_the_link_opened_again_continues_the_same_participation(page, link, server):
    do.begin(page)
    page.keyboard.type("11")
    second = page.context.new_page()
    second.goto(link)
    do.click(second, "Continue")
    expect(second.locator("#sentence")).to_have_text(do.sentence(page))
    second.keyboard.type("2222")
    expect(second.locator("#code")).to_be_visible()
    page.keyboard.press("7")

    assert second.url == page.url
    assert finish_and_read(page, server) == "112222"


def test_a_shared_computer_starts_afresh_for_each_person(link, open_page):
    page, addresses = open_page("about:blank"), set()
    for _ in range(2):
        page.goto(f"{link}?shared")
        do.begin(page)
        addresses.add(page.url)

    assert len(addresses) == 2


def test_blocked_storage_does_not_stop_the_task(link, open_page, server):
    page = open_page("about:blank")
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    page.goto(link)
    do.begin(page)
    page.keyboard.type("331122")

    assert finish_and_read(page, server) == "331122"


def test_the_pages_and_their_assets_are_under_100_kb(link, open_page):
    page, responses = open_page("about:blank"), []
    page.on("response", lambda response: responses.append(response))
    page.goto(link)
    size = sum(len(response.body()) for response in responses)
    responses.clear()
    do.begin(page)
    size += sum(len(response.body()) for response in responses if response.status == 200)

    assert 10_000 < size < 100_000


def test_two_keys_hit_together_answer_one_trial(page, server):
    do.begin(page)
    page.evaluate("""() => {
        for (const type of ["keydown", "keyup"]) for (const key of "12")
            document.dispatchEvent(new KeyboardEvent(type, {key, code: `Digit${key}`}));
    }""")
    page.keyboard.type("33333")

    assert finish_and_read(page, server) == "133333"
