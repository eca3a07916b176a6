"""Which texts a model can read: whether they are in English, and whether it knows their writing system."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

# Function words, which prose cannot avoid and code seldom has. Those as common on the other side are left out.
_ENGLISH = """the and to that with this you it not are but from have has when which what should would will they there
    been were be if or we your our can how why does instead because into than then only must never always"""
_OTHERS = {
    "Czech": "jsem jsou není nebo jako aby když který které také pouze při pokud že být",
    "Danish and Norwegian": "og ikke jeg på til af av som skal eller når hvis fra være bruger bruker",
    "Dutch": "het een niet voor zijn wordt naar ook maar dat deze geen moet worden bij wij ik",
    "Finnish": "ja ei että ovat kun mutta tai jos myös tämä joka vain aina kanssa eikä",
    "French": "le les des une est pas dans pour que qui sur avec nous vous sont du au ce je il à être mais",
    "German": "der die das und nicht ist ein eine mit für auf den dem zu von wir ich sie wird werden auch bei im nur",
    "Indonesian": "yang dan untuk dengan tidak ini itu dari akan kami pada adalah saya harus ke",
    "Italian": "che di della sono gli una nel alla anche più questo è delle dei ogni perché",
    "Polish": "się nie na jest że dla oraz jak przez tylko czy są być przy który",
    "Portuguese": "não uma são você também isso pelo dos ao é mais está foi nos da em",
    "Romanian": "și este să pentru cu în sunt nu din pe care",
    "Spanish": "el la los las de en por para con es se lo pero como más cuando al",
    "Swedish": "och att är inte för det ett jag ska från till",
    "Turkish": "bir ve için bu ile değil olarak daha çok gibi sonra ama",
    "Vietnamese": "và của là không được các cho trong với này có một những",
}
_IS_ENGLISH = dict.fromkeys(" ".join(_OTHERS.values()).split(), False) | dict.fromkeys(_ENGLISH.split(), True)
# A text's opening says what language it is in.
_CHARACTERS_READ = 600

# English BERT has 488 Han tokens and under 100 for each other foreign script; the multilingual preset has over 700
# for every script that it was trained on.
_TOKENS_OF_A_KNOWN_SCRIPT = 600
# A Han, kana or Hangul character says about as much as three Latin letters.
_WIDE_LETTER_WEIGHT = 3


def looks_english(texts: Iterable[str]) -> bool:
    """False when most of the texts whose language shows are in another one. Code and bare names do not count."""
    return sum(map(_vote, texts)) >= 0


def known_scripts(vocabulary: Iterable[str]) -> list[str]:
    """The scripts that a tokenizer's vocabulary has real words for, not only a few stray letters."""
    counts = Counter(script for token in vocabulary for script in set(map(_script, filter(str.isalpha, token))))
    return sorted({"LATIN"} | {script for script, count in counts.items() if count >= _TOKENS_OF_A_KNOWN_SCRIPT})


def is_readable(text: str, scripts: Collection[str]) -> bool:
    """False when most of the text is in other scripts: its vector would be near every other such text's."""
    if text.isascii():
        return True
    balance = 0
    for letter, count in Counter(filter(str.isalpha, unicodedata.normalize("NFKC", text))).items():
        weight = count * (_WIDE_LETTER_WEIGHT if unicodedata.east_asian_width(letter) == "W" else 1)
        balance += weight if _script(letter) in scripts else -weight
    return balance >= 0


def _vote(text: str) -> int:
    """1 for English, -1 for another language, and 0 when it does not show."""
    text = text[:_CHARACTERS_READ]
    if not is_readable(text, ["LATIN"]):
        return -1
    # Split at spaces only, so that the parts of `de.json` or `ls -la` are no words.
    words = (word.strip(".,;:!?¿¡()") for word in re.sub(r"`[^`]*`", " ", text).lower().split())
    balance = sum(1 if _IS_ENGLISH[word] else -1 for word in words if word in _IS_ENGLISH)
    return (balance > 0) - (balance < 0)


@cache
def _script(letter: str) -> str:
    # Python has no script property, but a letter's name starts with its script: "CJK UNIFIED IDEOGRAPH-4E2D".
    return unicodedata.name(letter, "").replace("-", " ").partition(" ")[0]
