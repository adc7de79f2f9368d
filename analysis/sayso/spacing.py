"""Words and the spaces between them: counting, and joining what a tokeniser or an engine split."""

import re

_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"\S*\w\S*")
_CLITIC = re.compile(r"(?i)(?<=\w) (n't|['’](?:s|re|ve|ll|d|m|t))\b")
_CLOSED_BY = {
    **{'"': '"', "'": "'", "“": "”", "‘": "’", "„": '“”"', "‚": "‘’"},
    **{"«": "»", "»": "«", "‹": "›", "›": "‹"},
}


def count_words(text: str) -> int:
    """Punctuation is no word. In Chinese and Japanese, two characters count as one.

    >>> count_words("Well , she left ."), count_words("我们今天学习。")
    (3, 3)
    """
    if text.isascii():
        return len(_WORD.findall(text))
    spaced, characters = _UNSPACED.subn(" ", text)
    return len(_WORD.findall(spaced)) + (characters + 1) // 2


def essence(text: str) -> str:
    """Spacing and case make no new sentence."""
    return "".join(text.casefold().split())


def looks_tokenised(text: str, language: str = "en") -> bool:
    ends = (" .",) if language == "fr" else (" .", " ?", " !")
    return text.endswith(ends) or " , " in text or " . " in text[-6:]


def join_marked(text: str) -> str:
    """WikiText marks where it split a word or a number."""
    return re.sub(r" @([-.,])@ ", r"\1", text) if "@" in text else text


def detokenise(text: str, language: str = "en") -> str:
    """
    >>> detokenise("She did n't see the band 's '' first '' hit ( 1967 ) , did she ?")
    'She didn\\'t see the band\\'s "first" hit (1967), did she?'
    >>> detokenise("¿ Qué ? Oui , toi !"), detokenise("Oui , toi !", "fr")
    ('¿Qué? Oui, toi!', 'Oui, toi !')
    """
    is_tokenised = looks_tokenised(text, language)
    text = re.sub(r"(?<!\S)(?:``|''(?: '')?)(?!\S)", '"', join_marked(text))
    if language == "en":
        text = _CLITIC.sub(r"\1", text)
        text = re.sub(r"([$£€]) (?=\d)|(?<=\d) (?=%)", r"\1", text)
        if is_tokenised:
            text = re.sub(r"(?<=\w) - (?=\w)", "-", text).replace(" -- ", " – ")
    return join_punctuation(join_quotes(text, language), language)


def has_stray_quote(text: str, language: str) -> bool:
    return any(word.rstrip(".,;:!?") in _quotes(language) for word in text.split())


def _quotes(language: str) -> set[str]:
    """French keeps spaces inside its guillemets."""
    return {*_CLOSED_BY, *"”’"} - set("«»‹›" * (language == "fr"))


def join_quotes(text: str, language: str) -> str:
    """A quote that stands alone is joined only if it has a partner, or makes a possessive."""
    words, quotes, opened = text.split(" "), _quotes(language), list[int]()
    spaces = [" "] * len(words)  # After each word.
    for place, word in enumerate(words):
        if word not in quotes:
            continue
        is_unpaired = words[place:].count(word) % 2 == 1
        if opened and word in _CLOSED_BY[words[opened[-1]]]:
            spaces[opened.pop()] = spaces[place - 1] = ""
        elif word in "'’" and is_unpaired and place and words[place - 1].endswith("s"):
            spaces[place - 1] = ""
        elif word in _CLOSED_BY:
            opened.append(place)
    return "".join(word + space for word, space in zip(words, spaces, strict=True)).rstrip()


def join_punctuation(text: str, language: str) -> str:
    """French keeps its space before two-part marks."""
    closing = r".,)\]" if language == "fr" else r".,;:!?)\]"
    text = re.sub(rf" +(?=[{closing}]+(?:[ \"'”“’‘»«]|$))", "", text)
    return re.sub(r"(?<=[(\[¿¡]) +", "", text)
