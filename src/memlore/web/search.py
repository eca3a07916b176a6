"""The search page, the results that replace its own while someone types, and the marks on the query's words."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from starlette.responses import Response

from memlore.errors import InputError
from memlore.index.catalog import TERMS
from memlore.search.hits import Hit
from memlore.text.words import STOP_WORDS, is_unspaced, split_terms
from memlore.web import labels
from memlore.web.pagination import Page, page_of
from memlore.web.request import Visit
from memlore.web.store_view import StoreView

_PER_PAGE = 10
# One ranking serves all pages, so that no hit is on two of them.
_MOST_HITS = 50
# A warm search by meaning is done by then. One that loads or downloads the model is not.
_PATIENCE_SECONDS = 0.6
_WITHOUT_MODEL = ("keyword", "graph")

# A part of an identifier, or else a run of letters.
_WORD = re.compile(r"(?:[A-Z]?[a-z0-9]++|[A-Z]+(?![a-z]))(?![À-ɏ])|[^\W_]+?(?=[\W_\u0e00-\u0e7f\u3040-\ud7af]|$)")
_SHOWN, _LEAD = 420, 90

Marked = list[tuple[str, bool]]
"""A text in parts, each with whether it is a match."""


class Results(NamedTuple):
    """`query` is what was searched for. A `provisional` answer is by keyword, while the one asked for is not ready."""

    query: str
    page: Page[tuple[Hit, Marked]]
    provisional: bool = False

    @property
    def is_cut(self) -> bool:
        return self.page.total == _MOST_HITS


async def search(visit: Visit) -> Response:
    template = "results" if visit.request.url.path.endswith("/results") else "search"
    try:
        results = await _results(visit) if visit["q"].strip() else None
    except InputError as error:
        return visit.render(template, 400, results=None, error=str(error))
    return visit.render(template, results=results, error="")


async def _results(visit: Visit) -> Results | None:
    mode, has_left = visit["mode"] or "hybrid", visit.request.is_disconnected
    quick, plain = visit.site.by_keyword
    if mode in _WITHOUT_MODEL:
        return await quick.run(lambda: _found(visit, plain, mode), has_left)
    slow, memory = visit.site.by_meaning
    patience = math.inf if visit["wait"] else _PATIENCE_SECONDS
    results = await slow.run(lambda: _found(visit, memory, mode), has_left, patience)
    if results or await has_left():
        return results
    return await quick.run(lambda: _found(visit, plain, "keyword")._replace(provisional=True), has_left)


def _found(visit: Visit, memory: StoreView, mode: str) -> Results:
    query = visit["q"]
    begun, space, last = query.rpartition(" ")
    if visit["typing"] and last.casefold() not in STOP_WORDS:
        query = begun + space + (memory.complete(last) or last)
    kind, since, as_of = (visit[name] or None for name in ("kind", "since", "as_of"))
    visit.site.drop_backlog_warning()
    hits = memory.search(query, _MOST_HITS, mode=mode, kind=kind, since=since, as_of=as_of, explain=True)
    page = page_of(hits, visit.page(), _PER_PAGE)
    short = marked(query, [labels.statement(hit) for hit in page.items])
    whole = marked(query, [hit.text for hit in page.items])
    # A record is shown whole when its other fields have more of the words.
    texts = [max(both, key=_words_marked) for both in zip(short, whole, strict=True)]
    return Results(query, page.holding(list(zip(page.items, texts, strict=True))))


def _words_marked(text: Marked) -> int:
    return len({part.casefold() for part, is_match in text if is_match})


def marked(query: str, texts: Sequence[str]) -> list[Marked]:
    """Return an excerpt of each text from its first match on, with every match marked."""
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
