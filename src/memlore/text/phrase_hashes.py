"""Find a phrase by its hash, so that what was forgotten can be kept out without being kept.

Text is compared by its letters: without case, spacing, quotes, Markdown's marks and escapes. Hashing every place in a
text would be slow, so a phrase also has a hint, two bits for each of its first bytes, which `bytes.find` looks for.
"""

import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from memlore.entry import blake2b
from memlore.text.words import is_unspaced

_GAP = "[forgotten]"
SHORT = 600
"""A text up to this long is about one thing, so all of it is removed. The index cuts messages to the same length."""

_IGNORED_MARKS = "\\*_`>-'\"‘’“”‐"
# Not Cn: a character that this Python does not know yet must give the same hash in one that does.
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Co", "Cs", "Zl", "Zp", "Zs")
_END_PUNCTUATION = b".,;:!?"
_IDEOGRAPHIC_STOP = {"。": ".", "、": ","}
_CLASSES = bytes(b"wxyz"[(byte ^ byte >> 2) & 3] for byte in range(256))
# 24 bits: one false match in megabytes of text, and too few to read the words from.
_HINT_BYTES = 12
# About three words: enough to know the start of a text that a summary has cut short.
_OPENING_BYTES = 16
# A phrase this long is hardly ever part of another word by chance, as "ann" is of "planning".
_LOOSE_BYTES = 8
_JSON_ESCAPES = r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt\\]"
_SENTENCE_END = r"[.!?]\s|[。！？]"
# Before a statement: a new line or sentence, a label, or one word and a comma, and then any marks.
_BEFORE_STATEMENT = r"(?:[\n\t。！？：]|[.!?:\]|→][*_\"'”’)]*\s|\s[-–—]\s)[\W_]*(?:\w+, )?\Z"
_AFTER_STATEMENT = r"[*_`\"'”’)]*(?:[.!?]+(?![^\s*_\"'”’)])|[。！？]|[ \t]*(?:\Z|<!--|\r?\n(?![ >]*[a-z])))"
_WRAPPED_LINE = r"[\w,]\r?\n[ >]*\Z"
_QUOTATION_MARKS = ('""', "“”", "「」")
# What stands this far before a phrase decides whether a statement starts there.
_LEAD = 40

Span = tuple[int, int]


class Phrase(NamedTuple):
    """The hashes by which a phrase is found.

    `size` counts the bytes of its letters. `opening` is the hash of the first of them, and `digest` that of all. A
    `loose` phrase is also found inside a word, and a `spaced` one has several words. A `statement` is found only
    where it is a sentence or a quotation of its own, and not in a sentence that says more.
    """

    hint: str
    size: int
    opening: str
    digest: str
    loose: bool
    spaced: bool
    statement: bool = False


class _Folding(dict[int, str | None]):
    """A `str.translate` table that reduces each character to the letters by which it is compared."""

    def __missing__(self, code: int) -> str | None:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        kept = (
            each
            for each in plain
            if each not in _IGNORED_MARKS and unicodedata.category(each) not in _INVISIBLE_CATEGORIES
        )
        self[code] = "".join(_IDEOGRAPHIC_STOP.get(each, each) for each in kept) or None
        return self[code]


_FOLDED = _Folding()


def phrase_of(text: str, *, typed: bool = False) -> Phrase:
    """The hashes of `text` without its end punctuation. A long phrase that the user `typed` is loose."""
    letters = _letters(text).rstrip(_END_PUNCTUATION)
    hint, loose = letters[:_HINT_BYTES].translate(_CLASSES).decode(), typed and len(letters) >= _LOOSE_BYTES
    return Phrase(hint, len(letters), _digest(letters[:_OPENING_BYTES]), _digest(letters), loose, len(text.split()) > 1)


def as_statements(phrases: Iterable[Phrase], statement: bool = True) -> tuple[Phrase, ...]:
    """The phrases as statements or, with False, as words that are found in any sentence."""
    return tuple(phrase._replace(statement=statement) for phrase in phrases)


def spans_of(text: str, phrases: Sequence[Phrase], *, cut: bool = False) -> list[Span]:
    """Where the phrases are in `text`. With `cut`, so is the start of one that breaks off at an ellipsis."""
    found = set()
    for view in _views(text) if phrases else ():
        ends: list[int] = []
        for phrase, at, whole in _openings(view, phrases):
            if not (whole or cut):
                continue
            ends = ends or list(accumulate(len((_FOLDED[ord(each)] or "").encode()) for each in view))
            start, end = bisect_right(ends, at), bisect_left(ends, at + phrase.size) + 1
            if phrase.statement and not _stands_alone(view, start, end if whole else None):
                continue
            if whole and _is_at_word_boundaries(view, start, end, phrase):
                found.add((start, end))
            elif not whole and (ellipsis := view.find("…", start, end)) >= 0 and "\n" not in view[start:ellipsis]:
                found.add((start, ellipsis))
    return sorted(found)


def phrases_started_in(text: str, phrases: Sequence[Phrase]) -> list[Phrase]:
    """The phrases whose opening is in `text`, in their order: a quick way to rule out the others."""
    found = {phrase for view in (_views(text) if phrases else ()) for phrase, _, _ in _openings(view, phrases)}
    return [phrase for phrase in phrases if phrase in found] if found else []


def without_phrases(text: str, phrases: Sequence[Phrase], *, short: int = SHORT) -> str:
    """`text` with `[forgotten]` in place of each statement, and of each line that holds another phrase.

    The result is empty if a text of up to `short` characters holds such a phrase, or if nothing else is left.
    """
    # One at a time, so that an import arrives at the same text as several runs of `forget` did.
    for phrase in phrases_started_in(text, phrases):
        if phrase.statement:
            text = without_words(text, [phrase])
        elif spans := spans_of(text, [phrase]):
            text = _unless_only_gaps(_with_gaps(text, spans)) if len(text) > short else ""
    return text


def without_words(text: str, phrases: Sequence[Phrase], *, cut: bool = False) -> str:
    """`text` with `[forgotten]` in place of the phrases alone. The result is empty if nothing else is left."""
    parts, done = [], 0
    for start, end in spans_of(text, phrases, cut=cut):
        parts += [text[done:start], _GAP] if start >= done else []
        done = max(done, end + text.startswith(tuple(".!?…。！？"), end))
    return _unless_only_gaps("".join([*parts, text[done:]])) if parts else text


def _unless_only_gaps(text: str) -> str:
    return text if any(map(str.isalnum, text.replace(_GAP, ""))) else ""


def _stands_alone(text: str, start: int, end: int | None) -> bool:
    """Whether a span is whole sentences, or all of a quotation. Without `end`, whether it starts as a sentence does."""
    before = "\n" * (start < _LEAD) + text[max(start - _LEAD, 0) : start]
    if end and before[-1] + text[end : end + 2].lstrip(".!?。")[:1] in _QUOTATION_MARKS:
        return True
    if not re.search(_BEFORE_STATEMENT, before) or (text[start].islower() and re.search(_WRAPPED_LINE, before)):
        return False
    return end is None or bool(re.compile(_AFTER_STATEMENT).match(text, end))


def _letters(text: str) -> bytes:
    return text.translate(_FOLDED).encode()


def _digest(letters: bytes) -> str:
    return blake2b(letters, digest_size=8).hexdigest()


def _views(text: str) -> set[str]:
    """The text, and the same with JSON's escapes undone and every other character in its place."""
    return {text, re.sub(_JSON_ESCAPES, _unescaped, text)} if "\\" in text else {text}


def _unescaped(escapes: re.Match[str]) -> str:
    plain: str = json.loads(f'"{escapes[0]}"')
    return plain.ljust(len(escapes[0]))


def _openings(text: str, phrases: Sequence[Phrase]) -> Iterator[tuple[Phrase, int, bool]]:
    """Each place in the letters where a phrase opens, and whether all of it is there."""
    letters = _letters(text)
    classes = letters.translate(_CLASSES).decode()
    for phrase in phrases:
        at = classes.find(phrase.hint) if phrase.size else -1
        while at >= 0:
            if _digest(letters[at : at + min(phrase.size, _OPENING_BYTES)]) == phrase.opening:
                yield phrase, at, _digest(letters[at : at + phrase.size]) == phrase.digest
            at = classes.find(phrase.hint, at + 1)


def _is_at_word_boundaries(text: str, start: int, end: int, phrase: Phrase) -> bool:
    before, first, last, after = text[max(start - 1, 0) : start], text[start], text[end - 1], text[end : end + 2]
    # Port 80 is not port 8080, nor version 3 version 3.1.
    if (before + first).isdecimal() and before:
        return False
    if last.isdecimal() and after.removeprefix(".")[:1].isdecimal():
        return False
    if not phrase.spaced and " " in text[start:end]:
        # "Database" is not in "data based", nor "password" in "pass words".
        return not (_one_word(before, first) or _one_word(last, after[:1]))
    is_plural = after[:1] == "s" and not after[1:].isalpha()
    return phrase.loose or not (_one_word(before, first) or (_one_word(last, after[:1]) and not is_plural))


def _one_word(left: str, right: str) -> bool:
    if not (left.isalpha() and right.isalpha()) or is_unspaced(left) or is_unspaced(right):
        return False
    return not (left.islower() and right.isupper())


def _with_gaps(text: str, spans: Sequence[Span]) -> str:
    parts, done = [], 0
    for start, end in spans:
        if end > done:
            parts += [text[done : _gap_start(text, start)], _GAP] if start >= done else []
            done = _gap_end(text, end)
    return "".join([*parts, text[done:]])


def _gap_start(text: str, start: int) -> int:
    """The start of the line; in a very long one, that of the sentence."""
    least = max(start - SHORT, 0)
    if (line := text.rfind("\n", least, start) + 1) or not least:
        return line
    return max((found.end() for found in re.compile(_SENTENCE_END).finditer(text, least, start)), default=least)


def _gap_end(text: str, end: int) -> int:
    """The end of the line; in a very long one, that of the sentence."""
    most = min(end + SHORT, len(text))
    if (line := text.find("\n", end, most)) >= 0 or most == len(text):
        return most if line < 0 else line
    found = re.compile(_SENTENCE_END).search(text, end, most)
    return found.start() + 1 if found else most
