"""Every task and option, by keyboard and by touch at phone width."""

import pytest
from playwright.sync_api import expect

from tests.browser import researcher as do

# The keys of two trials; what a finger touches in them; and the responses that either stores.
TASKS = {
    "confidence": (
        ["j 3", "f 1"],
        [["Yes", "3 Very confident"], ["No", "1 Not confident"]],
        ["yes", "no"],
    ),
    "yes-no": (["f", "j"], [["No"], ["Yes"]], ["no", "yes"]),
    "likert": (["5", "2"], [["+2"], ["−1"]], ["5", "2"]),
    "slider": (["End Enter", "Home Enter"], [[1.0, "Next"], [0.0, "Next"]], ["100", "1"]),
    "choice": (["2", "1"], [[1], [0]], ["2", "1"]),
    "magnitude": (
        ["2 5 0 Enter", "7 , 5 Enter"],
        [[b"250", "Next"], [b"7,5", "Next"]],
        ["250", "7.5"],
    ),
}


@pytest.fixture
def start(server, open_page):
    def open_(slug, **options):
        page = open_page(f"{server.url}/s/{slug}/", **options)
        do.begin(page)
        return page

    return open_


def on_screen(page, slug):
    return (
        page.locator("#response button span").all_inner_texts()[0]
        if slug == "choice"
        else do.sentence(page)
    )


def touch(page, what):
    if isinstance(what, str):
        do.click(page, what)
    elif isinstance(what, bytes):
        page.locator("#entry").tap()
        page.keyboard.insert_text(what.decode())
    elif isinstance(what, float):
        width = page.locator("#track").bounding_box()["width"]
        page.locator("#track").tap(position={"x": 2 + what * (width - 4), "y": 30})
    else:
        page.locator("#response button").nth(what).tap()


@pytest.mark.parametrize("slug", TASKS)
def test_a_task_by_keyboard_alone(server, open_page, stored, slug):
    page, (keys, _, responses), shown = open_page(f"{server.url}/s/{slug}/"), TASKS[slug], []
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#instructions")).to_be_focused()
    page.keyboard.press("Enter")
    for trial in keys:
        shown.append(on_screen(page, slug))
        for key in trial.split():
            page.keyboard.press(key)

    assert [(row["text"], row["response"]) for row in stored(page, slug)] == list(
        zip(shown, responses, strict=True)
    )


@pytest.mark.parametrize("slug", TASKS)
@pytest.mark.slow
def test_a_task_by_touch_on_a_phone(start, stored, slug):
    page, (_, touches, responses), shown = start(slug, phone=True), TASKS[slug], []
    do.check_page(page)
    for trial in touches:
        shown.append(on_screen(page, slug))
        for what in trial:
            touch(page, what)

    assert [(row["text"], row["response"]) for row in stored(page, slug)] == list(
        zip(shown, responses, strict=True)
    )


@pytest.mark.slow
def test_an_untouched_slider_is_no_answer_but_its_middle_is_one(start, stored):
    page = start("slider")
    page.locator("#track").click()
    page.keyboard.press("Enter")
    second = do.sentence(page)
    page.keyboard.press("Enter")
    do.click(page, "Next")

    expect(page.get_by_role("alert")).to_have_text("Please mark a place on the line.")
    assert do.sentence(page) == second
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert [row["response"] for row in stored(page, "slider")] in (["50", "49"], ["51", "49"])


@pytest.mark.slow
def test_a_magnitude_must_be_one_clear_number_above_zero(start, stored):
    page = start("magnitude")
    for typed in ("", "0", "1,000", "-5", "٤٢", "8"):
        page.locator("#entry").fill(typed)
        page.keyboard.press("Enter")

    assert [row["response"] for row in stored(page, "magnitude")] == ["42", "8"]


@pytest.mark.slow
def test_a_timeout_is_stored_as_one_and_a_late_key_answers_nothing(start, stored):
    page = start("deadline")
    expect(page.get_by_text("Too slow")).to_be_visible()
    page.keyboard.type("j1 f")
    page.wait_for_timeout(800)  # The confidence step has no deadline.
    page.keyboard.press("2")

    found = [
        (row["response"], row["confidence"], row["timed_out"]) for row in stored(page, "deadline")
    ]
    assert found == [("", "", "yes"), ("no", "2", "no")]


@pytest.mark.slow
def test_flashed_words_come_one_at_a_time_and_the_question_waits_for_the_last(
    server, open_page, stored
):
    page = open_page(f"{server.url}/s/flashed/")
    do.click(page, "I agree to take part")
    page.locator("#sentence").evaluate("""p => {
        window.seen = [];
        const note = () => p.textContent && seen.push(p.textContent);
        new MutationObserver(note).observe(p, {childList: true});
    }""")
    do.click(page, "Start")
    for key in "fj":
        page.keyboard.press("j")
        expect(page.locator("#response")).to_be_visible()
        assert do.sentence(page) == ""
        page.keyboard.press(key)

    rows = stored(page, "flashed")
    assert [row["response"] for row in rows] == ["no", "yes"]
    assert page.evaluate("seen") == [word for row in rows for word in ["+", *row["text"].split()]]


@pytest.mark.slow
def test_self_paced_reading_shows_one_region_and_times_each(start, stored):
    page = start("paced")
    page.keyboard.type("     f ")
    assert do.sentence(page).strip() == "Bo"
    expect(page.locator("#context")).to_have_text("It was late at night.")
    page.keyboard.press("Space")
    page.wait_for_timeout(400)
    do.check_page(page)
    page.keyboard.type(" j1   jj")

    times = [[int(ms) for ms in row["reading_ms"].split()] for row in stored(page, "paced")]
    assert list(map(len, times)) == [4, 2, 2]
    assert times[1][1] > max(380, times[1][0])


@pytest.mark.slow
def test_practice_feedback_context_questions_and_breaks(start, stored):
    page = start("cued", phone=True)
    do.click(page, "Yes")
    expect(page.locator("#notice")).to_contain_text(
        "not the answer we expected. A verb is missing."
    )
    do.check_page(page)
    do.click(page, "Continue")
    expect(page.get_by_text("Practice is over")).to_be_visible()
    expect(page.locator("#context")).to_have_text("It was late at night.")
    do.click(page, "No")
    expect(page.locator("#sentence")).to_have_text("Who left?")
    do.check_page(page)
    do.click(page, "Ann")
    expect(page.get_by_role("heading", name="A short break")).to_be_visible()
    assert page.get_by_role("progressbar").evaluate("bar => bar.position") == pytest.approx(2 / 3)
    do.click(page, "Continue")
    page.evaluate("dispatchEvent(new Event('blur'))")
    page.evaluate("""() => ["keydown", "keyup"].reduce(async (before, type) => {
        await before;
        for (const key of "jf") {  // One finger on two keys must not answer the question too.
            const init = {key, code: `Key${key.toUpperCase()}`};
            document.dispatchEvent(new KeyboardEvent(type, init));
            await new Promise((next) => setTimeout(next));
        }
    }, null)""")
    page.keyboard.press("j")

    named = ("as_expected", "question_response", "question_correct", "tab_leaves")
    assert [[row[name] for name in named] for row in stored(page, "cued")] == [
        ["no", "", "", "0"],
        ["", "Ann", "no", "0"],
        ["yes", "yes", "yes", "1"],
    ]


@pytest.mark.slow
def test_a_recording_is_heard_out_can_be_replayed_and_is_fetched_ahead(server, open_page, stored):
    page = open_page(f"{server.url}/s/audio/")
    with page.expect_response("**/sound/2/0/") as ahead:
        do.click(page, "I agree to take part")
    ahead.value.finished()
    page.context.set_offline(True)
    do.click(page, "Start")
    page.keyboard.press("5")
    do.click(page, "Play again")
    assert "Hidden" not in page.content()
    do.check_page(page)
    page.keyboard.press("1")
    expect(page.locator("#response")).to_be_visible()
    page.keyboard.press("2")
    page.context.set_offline(False)

    assert [(row["response"], row["replays"]) for row in stored(page, "audio")] == [
        ("1", "1"),
        ("2", "0"),
    ]
