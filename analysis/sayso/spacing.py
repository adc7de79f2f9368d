"""Words and the spaces between them: counting, and joining what a tokeniser or an engine split."""

import re

_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"\S*\w\S*")
_CLITIC = re.compile(r"(?i)(?<=\w) (n't|['’](?:s|re|ve|ll|d|m|t))\b")


def count_words(text: str) -> int:
    """Punctuation is no word. In Chinese and Japanese, two characters count as one.

    >>> count_words("Well , she left ."), count_words("我们今天学习。")
    (3, 3)
    """
    if text.isascii():
        return len(_WORD.findall(text))
    spaced, characters = _UNSPACED.subn(" ", text)
    return len(_WORD.findall(spaced)) + (characters + 1) // 2


def looks_tokenised(text: str) -> bool:
    return text.endswith(" .") or " , " in text or " . " in text[-6:]


def detokenise(text: str, language: str = "en") -> str:
    """
    >>> detokenise("She did n't see the band 's '' first '' hit ( 1967 ) , did she ?")
    'She didn\\'t see the band\\'s "first" hit (1967), did she?'
    >>> detokenise("¿ Qué ? Oui , toi !"), detokenise("Oui , toi !", "fr")
    ('¿Qué? Oui, toi!', 'Oui, toi !')
    """
    text = re.sub(r" @([-.,])@ ", r"\1", text)
    text = re.sub(r"(?<!\S)(?:``|'')(?!\S)", '"', text)
    if text.count('"') % 2 == 0:
        text = re.sub(r'" ?([^"]*?) ?"', r'"\1"', text)
    if language == "en":
        text = _CLITIC.sub(r"\1", text)
        if len(re.findall(r"(?<!\S)'(?!\S)", text)) == 2:
            text = re.sub(r"(?<!\S)' (.*?) '(?!\S)", r"'\1'", text)
        text = re.sub(r"(?<=s) '(?= )", "'", text)
        text = re.sub(r"([$£€]) (?=\d)|(?<=\d) (?=%)", r"\1", text)
    return join_punctuation(text, language)


def join_punctuation(text: str, language: str) -> str:
    """French keeps its space before two-part marks."""
    closing = r".,)\]" if language == "fr" else r".,;:!?)\]”"
    text = re.sub(rf" +(?=[{closing}]+(?:[ \"'”’»]|$))", "", text)
    return re.sub(r"(?<=[(\[¿¡„]) +", "", text)
