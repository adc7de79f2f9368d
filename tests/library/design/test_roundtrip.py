import pytest

from sayso.design.roundtrip import TranslationError, round_trips


def run(translate):
    return next(round_trips({1: "A cat.", 4: "A dog."}, translate, source="en", pivot="es"))


def test_results_are_tidied_and_the_unchanged_flagged():
    trips = run(lambda texts, *_: [f" {t.lower().replace('dog', 'hound')}" for t in texts])

    assert [(t.source_id, t.text, t.flags) for t in trips] == [
        (1, "A cat.", "unchanged"),
        (4, "A hound.", ""),
    ]


@pytest.mark.parametrize(
    ("results", "message"), [(["Uno."], "1 results for 2"), (["Uno.", " "], "nothing for “A dog")]
)
def test_a_short_or_empty_answer_is_an_error_and_never_a_shifted_row(results, message):
    with pytest.raises(TranslationError, match=message):
        run(lambda *_: results)
