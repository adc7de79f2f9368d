import pytest

from judgments.integrations.translation.apertium import Apertium
from judgments.integrations.translation.engines import check_pivots
from sayso import InputError
from tests import needs


def test_words_stay_in_their_own_sentence_and_markup_is_text():
    needs.apertium()
    texts = ["I saw the red", "house in [x] <b> for $5 / C#"]
    first, second = Apertium().translate(texts, "en", "es")

    # Spanish puts the adjective after the noun, which would carry "casa" over a plain line break.
    assert "roj" in first
    assert "casa" in second.lower()
    assert all(mark in second for mark in ("[x]", "<b>", "$5", "#"))


def test_without_the_program_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(InputError, match="apt install apertium apertium-eng-spa"):
        check_pivots(Apertium(), "en", ["es"])
