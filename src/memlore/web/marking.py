"""Find a query's words in a hit, with the stemming that search itself uses."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

from memlore.index.schema import TERMS
from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import is_unspaced, split_terms

# A part of an identifier, or else a run of letters.
_WORD = re.compile(r"(?:[A-Z]?[a-z0-9]++|[A-Z]+(?![a-z]))(?![À-ɏ])|[^\W_]+?(?=[\W_\u0e00-\u0e7f\u3040-\ud7af]|$)")
_SHOWN, _LEAD = 420, 90

Marked = list[tuple[str, bool]]
"""A text in parts, each with whether it is a match."""


def marked(query: str, texts: Sequence[str]) -> list[Marked]:
    """Of each text the stretch from its first match on, with every match marked."""
    words, extras = split_terms(query)
    terms = {*words, *extras} - STOP_WORDS or set(words)
    matching = _matching({word for text in texts for word in _WORD.findall(text)}, terms)
    # Scripts without spaces, identifiers and punctuation are found as they were typed.
    literals = [term for term in terms if is_unspaced(term[0]) or term in extras]
    literals += [query.strip()] * (not query.strip().isalnum())
    return [_parts(text, list(_spans(text, matching, literals))) for text in texts]


def _matching(words: set[str], terms: set[str]) -> set[str]:
    listed = list(words)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(TERMS)
        connection.executemany("INSERT INTO terms(rowid, body) VALUES (?, ?)", enumerate(listed))
        found = "SELECT rowid FROM terms WHERE terms MATCH ?"
        return {listed[number] for term in terms for (number,) in connection.execute(found, (f'"{term}"',))}


def _spans(text: str, words: set[str], literals: Sequence[str]) -> Iterator[range]:
    yield from (range(*found.span()) for found in _WORD.finditer(text) if found[0] in words)
    for literal in filter(None, literals):
        yield from (range(*found.span()) for found in re.finditer(re.escape(literal), text, re.IGNORECASE))


def _parts(text: str, spans: Sequence[range]) -> Marked:
    inside = {place for span in spans for place in span}
    start = min(max(min(inside, default=0) - _LEAD, 0), max(len(text) - _SHOWN, 0))
    start = start and (text.find(" ", start, start + _LEAD // 3) + 1 or start)
    end = min(start + _SHOWN, len(text))
    runs = groupby(range(start, end), inside.__contains__)
    parts = [("".join(text[place] for place in places), is_match) for is_match, places in runs]
    return [("… ", False)] * bool(start) + parts + [("…", False)] * (end < len(text))
