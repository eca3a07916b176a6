"""Look for cue phrases in a statement, by whole words."""

from __future__ import annotations

from functools import cache
from itertools import accumulate

# Cues stand near the start of a note, and a bound keeps a pasted log cheap.
_READ_LENGTH = 1000

_Phrase = list[str]


class Wording:
    """A statement reduced to its words, to be asked about tables of cues (see `cues` for how they are written)."""

    def __init__(self, text: str) -> None:
        self.words = _words(text[:_READ_LENGTH])
        self._line = f" ^ {' '.join(self.words)} $ "

    def has(self, cues: str) -> bool:
        return any(map(self._holds, _phrases(cues)))

    def opening(self, words: int) -> Wording:
        """The first few words. A Chinese word is taken to have two characters."""
        sizes = accumulate(0.5 if _is_han(ord(word[0])) else 1 for word in self.words)
        return Wording(" ".join(word for word, size in zip(self.words, sizes, strict=True) if size <= words))

    def _holds(self, phrase: _Phrase) -> bool:
        at = 0
        for part in phrase:
            found = self._line.find(f" {part} ", at)
            # "is" is no plural of "i", and "Updates are signed" gives no order to update.
            takes_s = len(part) > 1 and part[0] != "^"
            at = self._line.find(f" {part}s ", at) if found < 0 and takes_s else found
            if at < 0:
                return False
            at += len(part) + 1
        return True


class _Spacing(dict[int, str]):
    """A `str.translate` table that makes a word of each Chinese character and of the colon."""

    def __missing__(self, code: int) -> str:
        self[code] = f" {chr(code)} " if _is_han(code) else chr(code)
        return self[code]


_SPACING = _Spacing({ord(":"): " : ", ord("："): " : ", ord("’"): "'"})


def _is_han(code: int) -> bool:
    return 0x3400 <= code <= 0x9FFF


@cache
def _phrases(cues: str) -> list[_Phrase]:
    spaced = cues.replace("^", "^ ").translate(_SPACING)
    return [[" ".join(part.split()) for part in phrase.split("~")] for phrase in spaced.split(",")]


def _words(text: str) -> list[str]:
    spaced = text.lower().replace(" - ", ":").translate(_SPACING)
    kept = "".join(character if character.isalnum() or character in "_'+#:" else " " for character in spaced)
    return [word for piece in kept.split() if (word := piece.strip("'_").lstrip("+#"))]
