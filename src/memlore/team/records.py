"""Entries and queries in the form that the server stores and compares: rows, tokens and vectors."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from memlore.index import catalog
from memlore.index.rows import Content, linked_nodes, replace_rows, rows_of
from memlore.search.query import Query
from memlore.team.shared_entries import SharedEntry
from memlore.text.dates import find_date
from memlore.text.encoding import storable
from memlore.text.languages import LANGUAGES
from memlore.text.stems import stems_of
from memlore.text.words import is_unspaced

# An index entry has a limit, and this much tells any two words or names apart.
_LONGEST_TOKEN = 100
_LONGEST_LABEL = 100
_VOCABULARY = "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, instance)"


class Record(NamedTuple):
    """One piece of an entry. `lead` goes before the text when it is embedded, and is not stored."""

    id: str
    piece: int
    kind: str
    date: str | None
    until: str | None
    role: str
    origin: str
    retired: bool
    path: str
    line: int
    key: int
    heading: str
    trail: str
    text: str
    terms: list[str]
    links: list[str]
    lead: str
    embedding: str | None = None


def records_of(offered: Sequence[SharedEntry]) -> list[Record]:
    """Return the rows for these entries. They hold no session and no other provenance."""
    paths = {item.entry.id: item.path for item in offered}
    with closing(sqlite3.connect(":memory:")) as connection:
        for statement in catalog.STATEMENTS:
            connection.execute(statement)
        replace_rows(connection, 1, rows_of([item.entry for item in offered]))
        terms = _terms_by_row(connection)
        rows = connection.execute(f"SELECT number, line, key, {', '.join(Content._fields)} FROM entries").fetchall()
    records = []
    for number, line, key, *values in rows:
        row = Content._make(values)._replace(session=None, speaker=None)
        # A search for one Chinese character finds the pairs that start with it.
        tokens = terms[number] | {term[0] for term in terms[number] if is_unspaced(term[0])}
        records.append(
            Record(
                row.id, row.piece, row.kind[:_LONGEST_LABEL], find_date(row.date or ""), find_date(row.until or ""),
                row.role, storable(row.origin[:_LONGEST_LABEL]), bool(row.retired), paths[row.id], line, key,
                row.heading, row.trail, row.text, sorted(tokens), link_tokens(linked_nodes(row)), row.lead,
            )
        )  # fmt: skip
    return records


def query_tokens(query: Query) -> list[str]:
    """The query's terms, stemmed as the entries' are."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(catalog.TERMS)
        words = [term.strip('"*') for term in query.terms if " " not in term]
        words += [stem for word in words for stem in stems_of(word, LANGUAGES)]
        connection.executemany("INSERT INTO terms(rowid, body) VALUES (?, ?)", enumerate(words))
        terms = _terms_by_row(connection)
    return list(dict.fromkeys(term for number in sorted(terms) for term in sorted(terms[number])))


def link_tokens(nodes: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(node[:_LONGEST_TOKEN] for node in nodes))


def vector_text(vector: Sequence[float] | None) -> str | None:
    """Return a vector as pgvector reads it, with all the digits that half precision keeps."""
    return None if vector is None else f"[{('%.5g,' * len(vector) % tuple(vector))[:-1]}]"


def _terms_by_row(connection: sqlite3.Connection) -> dict[int, set[str]]:
    connection.execute(_VOCABULARY)
    terms = defaultdict(set)
    for posting, term in connection.execute("SELECT doc, CAST(term AS BLOB) FROM vocabulary"):
        # The tokenizer may cut a very long word inside a character.
        terms[posting & catalog.NUMBER_MASK].add(term.decode("utf-8", "ignore")[:_LONGEST_TOKEN])
    return terms
