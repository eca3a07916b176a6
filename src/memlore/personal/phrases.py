"""Find English and Chinese phrases in a sentence, with no regular expression: a hook has no time to compile one."""

from __future__ import annotations

from itertools import pairwise

_SPACED = str.maketrans(
    {
        **dict.fromkeys(",;:!?()，；：！？。（）—–…\n", " , "),
        **dict.fromkeys('*`"“”「」[]{}<>、~～', " "),
        **dict.fromkeys("'’‘", ""),
    }
)


class Phrases:
    """Phrases with `|` between them, in lower case and without apostrophes. They are parsed on first use.

    `^` and `$` stand for the start and the end of a clause, `…` for any words within one, and a final `*` for any
    ending of an English word.
    """

    def __init__(self, english: str = "", chinese: str = "") -> None:
        self._sources = english, chinese
        self._parsed: dict[bool, tuple[list[str], list[list[str]]]] = {}

    def find(self, form: str) -> int:
        """Where the first phrase starts in a `spaced` text, or -1."""
        plain, gapped = self._table(form.isascii())
        places = [form.find(phrase) for phrase in plain if phrase in form]
        places += [at for parts in gapped if parts[0] in form and (at := _find_gapped(parts, form)) >= 0]
        return min(places, default=-1)

    def within(self, form: str) -> bool:
        return self.find(form) >= 0

    def opens(self, form: str) -> bool:
        """Whether the text starts with one of the phrases."""
        return 0 <= self.find(form) <= len(" ,")

    def removed(self, form: str, mark: str = "") -> str:
        """A `spaced` text with `mark` in place of each phrase that has no gap."""
        for phrase in self._table(form.isascii())[0]:
            if phrase in form:
                form = form.replace(phrase, mark or " , " * phrase.count(",") or " " * phrase.isascii())
        return f" {' '.join(form.split())} "

    def _table(self, english_only: bool) -> tuple[list[str], list[list[str]]]:
        if english_only not in self._parsed:
            english, chinese = self._sources
            source = english and f" {english.replace('|', ' | ').replace('…', ' … ')} ".replace("* ", "")
            source += "" if english_only else f"|{chinese}"
            phrases = source.replace("^", ", ").replace("$", " ,").split("|")
            self._parsed[english_only] = (
                [phrase for phrase in phrases if phrase and "…" not in phrase],
                [phrase.split("…") for phrase in phrases if "…" in phrase],
            )
        return self._parsed[english_only]


def spaced(text: str) -> str:
    """`text` in lower case, with a space around each word or run of Chinese and a comma around each clause."""
    text = f"{text.lower()} ".translate(_SPACED).replace(". ", " , ").replace(" - ", " , ").replace(" -- ", " , ")
    if not text.isascii():
        text = "".join(f" {this}" if is_han(last) != is_han(this) else this for last, this in pairwise(" " + text))
    return f" , {' '.join(text.split()).strip(', .')} , "


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


def has_han(text: str) -> bool:
    return not text.isascii() and any(map(is_han, text))


def _find_gapped(parts: list[str], form: str) -> int:
    offset = 0
    for clause in form.split(","):
        padded = f" ,{clause}, "
        start = at = padded.find(parts[0])
        for before, part in pairwise(parts):
            # Two English words share the space between them.
            at = padded.find(part, at + len(before.rstrip())) if at >= 0 else -1
        if at >= 0:
            return max(0, offset + start - 2)
        offset += len(clause) + 1
    return -1
