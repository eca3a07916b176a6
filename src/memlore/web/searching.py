"""The search page, and the results that replace its own while someone types."""

from __future__ import annotations

import math
from typing import NamedTuple

from starlette.responses import Response

from memlore.errors import InputError
from memlore.memory.browsing_reports import Page, page_of
from memlore.recall.hits import Hit
from memlore.text.stopwords import STOP_WORDS
from memlore.web import labels
from memlore.web.marking import Marked, marked
from memlore.web.site import Browsed
from memlore.web.visit import Visit

_PER_PAGE = 10
# One ranking serves all pages, so that no hit is on two of them.
_MOST_HITS = 50
# A warm search by meaning is done by then. One that loads or downloads the model is not.
_PATIENCE_SECONDS = 0.6
_WITHOUT_MODEL = ("keyword", "graph")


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


def _found(visit: Visit, memory: Browsed, mode: str) -> Results:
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
