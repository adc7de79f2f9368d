"""Language codes and names, for the languages that engines commonly have."""

_TABLE = """
af afr Afrikaans    an arg Aragonese    ar ara Arabic       be bel Belarusian   bg bul Bulgarian
br bre Breton       ca cat Catalan      cs ces Czech        cy cym Welsh        da dan Danish
de deu German       en eng English      eo epo Esperanto    es spa Spanish      eu eus Basque
fr fra French       gl glg Galician     hi hin Hindi        id ind Indonesian   is isl Icelandic
it ita Italian      kk kaz Kazakh       mk mkd Macedonian   ms zlm Malay        mt mlt Maltese
nb nob Bokmål       nl nld Dutch        nn nno Nynorsk      oc oci Occitan      pl pol Polish
pt por Portuguese   ro ron Romanian     ru rus Russian      sc srd Sardinian    sl slv Slovene
sv swe Swedish      tr tur Turkish      tt tat Tatar        uk ukr Ukrainian    ur urd Urdu
el ell Greek        et est Estonian     fa fas Persian      fi fin Finnish      he heb Hebrew
hu hun Hungarian    ja jpn Japanese     ko kor Korean       lt lit Lithuanian   lv lav Latvian
sk slk Slovak       sw swa Swahili      th tha Thai         vi vie Vietnamese   zh zho Chinese
sh hbs Serbo-Croatian
"""
_WORDS = _TABLE.split()
_SHORT = dict(zip(_WORDS[1::3], _WORDS[::3], strict=True))
NAMES = dict(zip(_WORDS[::3], _WORDS[2::3], strict=True))


def language_code(code: str) -> str:
    """The two-letter code where there is one: `spa` and `ES` both give `es`."""
    code = code.strip().lower()
    return _SHORT.get(code, code)


def long_code(code: str) -> str:
    return next((long for long, short in _SHORT.items() if short == code), code)


def language_name(code: str) -> str:
    return NAMES.get(code, code)
