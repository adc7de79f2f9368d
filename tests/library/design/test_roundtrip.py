import pytest

from sayso.design.roundtrip import Inspector, round_trips


@pytest.mark.parametrize(
    ("raw", "text", "flags"),
    [
        (" the  black *cat #sleep ( now ) .", "The black cat sleep (now).", ""),
        ("the black cat sleeps .", "The black cat sleeps.", "unchanged"),
        ("A dog barks here.", "A dog barks here.", "duplicate"),
        ("<unk> .", ".", "empty"),
        ("Cats sleep.", "Cats sleep.", "length"),
        ("The black кошка sleeps.", "The black кошка sleeps.", "script"),
        ("The 黒い cat sleeps.", "The 黒い cat sleeps.", "script"),
        ("The café’s 1º cat sleeps.", "The café’s 1º cat sleeps.", ""),
    ],
)
def test_a_result_is_cleaned_and_flagged(raw, text, flags):
    originals = ["The black cat sleeps.", "A dog barks here."]
    trip = Inspector(originals, language="en", words=(3, 6)).inspect(1, originals[0], "ru", "", raw)

    assert (trip.text, trip.flags) == (text, flags)


def test_the_same_result_through_a_second_pivot_is_a_duplicate():
    inspector = Inspector(["Кот спит."], language="ru")
    trips = [
        inspector.inspect(1, "Кот спит.", p, "", t)
        for p, t in [("de", "Кошка спит."), ("en", "Кошка спит."), ("es", "Gato спит.")]
    ]

    assert [trip.flags for trip in trips] == ["", "duplicate", "script"]


def test_unusable_results_are_replaced_and_no_more_is_sent():
    sentences, sent = {n: f"Number {n} here." for n in range(20)}, []

    def translate(texts, source, target):
        sent.extend(texts if source == "en" else [])
        return [
            "Short." if text[7:8] in ("1", "3") else text.replace("here", "there") for text in texts
        ]

    inspector = Inspector(sentences.values(), language="en", words=(2, 9))
    steps = round_trips(sentences, translate, inspector, source="en", pivot="es", wanted=4)

    assert [trip.source_id for step in steps for trip in step if trip.is_usable] == [0, 2, 4, 5]
    assert len(sent) == 6
