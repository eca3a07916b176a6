"""Daily summaries that match a query only by what was asked for or run, which answers nothing."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from memlore.files import daily
from memlore.files.layouts import DAILY
from memlore.index.lookup import Row, Scope, rows_of_entries
from memlore.recall.query import Query
from memlore.text.stopwords import STOP_WORDS
from memlore.text.words import content_words

_ASKING = (f"{daily.REQUEST}:", f"{daily.PROCESSING}:")
_TELLING = tuple(f"{part}:" for part in (daily.OUTPUT, daily.FILES, daily.FEEDBACK, daily.LEARNING))
# More than a session's summary can have.
_PIECES = 64


def echoes(connection: sqlite3.Connection, scope: Scope, query: Query, rows: Iterable[Row]) -> frozenset[int]:
    """The numbers of those `rows` whose outcomes hold under half of the query's words that the row holds."""
    summaries = {row.number: row for row in rows if row.role == DAILY and row.kind == "summary"}
    if not summaries:
        return frozenset()
    asked, ids = set(query.words) - STOP_WORDS, {row.id for row in summaries.values()}
    return frozenset(
        row.number
        for row, told in _outcomes(rows_of_entries(connection, scope, ids, _PIECES * len(ids)))
        if row.number in summaries and 2 * len(asked & content_words(told)) < len(asked & content_words(row.text))
    )


def _outcomes(pieces: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Each piece with its text outside the requests and commands. A part may go on in the next piece."""
    is_told = False
    for row in sorted(pieces, key=lambda row: (row.file, row.position)):
        # A summary opens with its title, which is the first request.
        is_told, told = is_told and row.piece > 0, []
        for line in row.text.split("\n"):
            is_told = line in _TELLING or (is_told and line not in _ASKING)
            told += [line] * is_told
        yield row, "\n".join(told)
