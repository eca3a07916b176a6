"""Compare rules by their words, whatever the endings and the words that only say "this is a rule"."""

from __future__ import annotations

from memlore.personal.phrases import Phrases, is_han, spaced
from memlore.text.words import STOP_WORDS

_FRAMING = Phrases(
    "from now on|going forward|in the future|by default|make sure|always|please|remember|user|users|prefer|prefers"
    "|wants|want|likes|like|must|every time|whenever|every|use|uses|using|ever",
    "从现在开始|从现在起|从今以后|以后|今后|往后|记住|记得|请|一律|总是|始终|永远|每次|务必|一定要|必须|用户|喜欢|偏好|希望"
    "|的时候|时$|都|我|的|了|使用",
)
_NEGATION = Phrases("do not|dont|never|not|no|avoid", "不要|不许|不准|不得|禁止|避免|别|不")
_TURNING = Phrases("before|after|only|over|instead|without|unless|than", "前|后|只|而")
_ENDINGS = ("ations", "ation", "ing", "ies", "ed", "es", "s", "e", "y")
_SHORTEST_STEM = 3


def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning; for Chinese, pairs of characters."""
    found: set[str] = set()
    for word in _NEGATION.removed(_unframed(text)).split():
        if is_han(word[0]):
            found.update(word[at : at + 2] for at in range(len(word) - 1))
        elif word not in STOP_WORDS and word != ",":
            found.add(_stem(word))
    return frozenset(found - STOP_WORDS)


def overlap(first: str, second: str) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    ours, theirs = terms(first), terms(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def says_the_same(first: str, second: str) -> bool:
    return _sequence(first) == _sequence(second) != []


def says_the_opposite(first: str, second: str) -> bool:
    """Whether one is the other with a "never" in front, and no more."""
    shorter, longer = sorted((_sequence(first), _sequence(second)), key=len)
    return bool(shorter) and longer == ["not", *shorter]


def is_covered(rule: str, stored: str) -> bool:
    """Whether `stored` already says what `rule` does: it has every word that matters, and is not its opposite."""
    ours, theirs = _sequence(rule), _sequence(stored)
    if ("not" in ours) != ("not" in theirs):
        return False
    if _TURNING.within(_unframed(rule)) or "not" in ours[1:]:
        # In "A before B" and "A, not B" the order is the meaning.
        rest = iter(theirs)
        return all(word in rest for word in ours)
    needed = set(ours) - STOP_WORDS
    return bool(needed) and needed <= set(theirs)


def _unframed(text: str) -> str:
    """Return `text` in its `spaced` form, without words such as "from now on" that only mark it as a rule."""
    # "Stop using tabs" forbids something, and "Stop the server" does not.
    first, *rest = spaced(text).split(" stop ")
    parts = (f" {'never' if part.partition(' ')[0].endswith('ing') else 'stop'} {part}" for part in rest)
    return _FRAMING.removed(first + "".join(parts))


def _sequence(text: str) -> list[str]:
    words: list[str] = []
    for word in _NEGATION.removed(_unframed(text), " not ").split():
        if is_han(word[0]):
            words += word
        elif word not in (",", "a", "an", "the"):
            words.append(word if word in STOP_WORDS else _stem(word))
    return words


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    ending = next((end for end in _ENDINGS if word.endswith(end) and len(word) - len(end) >= _SHORTEST_STEM), "")
    stem = word.removesuffix(ending)
    return stem[:-1] if len(stem) > _SHORTEST_STEM and stem[-1] == stem[-2] else stem
