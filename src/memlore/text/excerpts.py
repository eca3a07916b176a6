"""Long text made short: one-line summaries, and pieces that are cut at natural breaks."""

from __future__ import annotations

import re

_BREAKS = ("\n\n", "\n", ". ", "。", "; ", "；", ", ", "，", " ")
_SENTENCE_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?=\s)|[。！？\n]"
_WORD_OR_CODE = r"(?:`(?:[^`\s]|[ \t])*+`|\S)++"
# The starts of the fields that `gist` leaves out of a record.
_BOOKKEEPING = ("Date: ", "Status: Accepted", "Status: Active", "Learned: ", "Source: ", "Last ", "Occurrences: ")


def one_line(text: str, limit: int | None = None) -> str:
    """`text` on a single line, with an ellipsis where it passes `limit` characters. Code keeps its blanks."""
    line = " ".join(re.findall(_WORD_OR_CODE, text) if "`" in text and ("  " in text or "\t" in text) else text.split())
    if limit is None or len(line) <= limit:
        return line
    cut = line.rfind(" ", limit * 2 // 3, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(" ,;:") + "…"


def code_span(code: str) -> str:
    """`code` between backticks, with more of them where it has some itself."""
    ticks = "`" * max((len(run) + 1 for run in re.findall("`+", code)), default=1) if "`" in code else ""
    return f"{ticks} {code} {ticks}" if ticks else f"`{code}`"


def counted(number: int, noun: str = "", plural: str = "") -> str:
    """A number with its noun, as in "1 entry" and "2,000 entries"."""
    return f"{number:,} {noun if number == 1 or not noun else plural or noun + 's'}".rstrip()


def tokens_in(text: str) -> int:
    """Estimate the tokens of `text`: four ASCII characters make one, and so does any other character."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def first_sentence(text: str, limit: int) -> str:
    """The opening sentence of `text` without its full stop, fit for a title."""
    end = re.search(_SENTENCE_END, text)
    sentence = text[: end.start()] if end and end.start() else text
    return one_line(sentence.rstrip(".。") or text, limit)


def pieces(text: str, limit: int) -> list[tuple[int, str]]:
    """Cut `text` into pieces of at most `limit` characters, each with the number of line ends before it."""
    if len(text) <= limit:
        return [(0, text)]
    found = []
    start = lines = 0
    while start < len(text):
        end = _piece_end(text, start, limit)
        piece = text[start:end]
        if stripped := piece.strip():
            found.append((lines + piece.count("\n", 0, piece.index(stripped[0])), stripped))
        lines += piece.count("\n")
        start = end
    return found


def gist(text: str, limit: int | None = None) -> str:
    """An entry's text on one line, without a record's dates and status, and without a title that its fields repeat."""
    title, *rest = text.split("\n")
    kept = [line for line in rest if not line.startswith(_BOOKKEEPING)]
    number, _, words = title.rpartition("] ")
    if len(kept) < len(rest) and any(words.rstrip("…") in line for line in kept):
        title = number and f"{number}]"
    return one_line(" ".join([title, *kept]), limit)


def _piece_end(text: str, start: int, limit: int) -> int:
    left = len(text) - start
    if left <= limit:
        return len(text)
    # Two pieces of like size read better than a full one and a scrap.
    size = limit if left > limit * 4 // 3 else limit * 3 // 4
    for mark in _BREAKS:
        cut = text.rfind(mark, start + size // 2, start + size)
        if cut > 0:
            return cut + len(mark)
    return start + size
