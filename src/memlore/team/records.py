"""What may leave the machine, as the rows that the server stores. A file or a role that is not named here stays."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memlore.entry import ARCHIVE, Entry, Source, short_hash
from memlore.errors import Warn
from memlore.index import catalog
from memlore.index.rows import Content, linked_nodes, replace_rows
from memlore.search.query import Query
from memlore.store.findings import findings_sources
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.sources import project_sources, source_for
from memlore.text.dates import find_date
from memlore.text.document import Document, read_document
from memlore.text.encoding import storable
from memlore.text.words import is_unspaced

# An index entry has a limit, and this much tells any two words or names apart.
_LONGEST_TOKEN = 100
_LONGEST_LABEL = 100
_VOCABULARY = "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, instance)"

# Not `user`, `people` or `scratch`, even in a layout that keeps them in git; nor the pointers, which say nothing.
SHARED_ROLES = (
    "core", "project", "rules", "plans", "decisions", "issues", "learnings", "patterns", "gotchas", "errors", "tools",
    "projects",
)  # fmt: skip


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


def records_of(offered: Sequence[Offered]) -> list[Record]:
    """No session, and none of an entry's other provenance, is among them."""
    paths = {item.entry.id: item.path for item in offered}
    with closing(sqlite3.connect(":memory:")) as connection:
        for statement in catalog.STATEMENTS:
            connection.execute(statement)
        replace_rows(connection, 1, [item.entry for item in offered])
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
        words = (term.strip('"*') for term in query.terms if " " not in term)
        connection.executemany("INSERT INTO terms(rowid, body) VALUES (?, ?)", enumerate(words))
        terms = _terms_by_row(connection)
    return list(dict.fromkeys(term for number in sorted(terms) for term in sorted(terms[number])))


def link_tokens(nodes: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(node[:_LONGEST_TOKEN] for node in nodes))


def vector_text(vector: Sequence[float] | None) -> str | None:
    """As pgvector reads it, with all the digits that half precision keeps."""
    return None if vector is None else f"[{('%.5g,' * len(vector) % tuple(vector))[:-1]}]"


def _terms_by_row(connection: sqlite3.Connection) -> dict[int, set[str]]:
    connection.execute(_VOCABULARY)
    terms = defaultdict(set)
    for posting, term in connection.execute("SELECT doc, CAST(term AS BLOB) FROM vocabulary"):
        # The tokenizer may cut a very long word inside a character.
        terms[posting & catalog.NUMBER_MASK].add(term.decode("utf-8", "ignore")[:_LONGEST_TOKEN])
    return terms


class Offered(NamedTuple):
    """An entry with the path that the team sees."""

    entry: Entry
    path: str


def curated_entries(store: Store, warn: Warn) -> dict[str, Offered]:
    """By id. A file that cannot be read is an error, since its entries would otherwise count as removed."""
    offered: dict[str, Offered] = {}
    for listed in project_sources(store, warn):
        source = shared_source(store, listed.path) if listed.scope == "project" else None
        if source and os.path.realpath(source.path) != str(source.path):
            # A clone can carry a link to a private file.
            warn(f"{store.shown(source.path)} is reached through a link, so it is not published.")
        elif source:
            for entry in shared_entries(read_document(source.path), source):
                offered.setdefault(entry.id, Offered(entry, store.shown(source.path)))
    return offered


def own_findings(store: Store, author: str) -> dict[str, Offered]:
    """By ids of their own: a finding's text grows under one local id, and two members may find the same."""
    offered = {}
    for source in findings_sources(store):
        for entry in parse(read_document(source.path), source):
            identity = short_hash(entry.id, entry.text, author)
            offered[identity] = Offered(entry._replace(id=identity), store.label(source.path))
    return offered


def shared_places(store: Store) -> list[str]:
    """The files and folders that hold shared entries, from the project's top."""
    places = [store.layout[role].path for role in SHARED_ROLES if store.layout[role].in_git]
    return [*dict.fromkeys(places), store.extras.archive]


def shared_source(store: Store, path: Path) -> Source | None:
    """How to read `path`, if it is a file with shared entries. It need not exist."""
    if path.is_relative_to(store.archive_folder(private=False)):
        return Source(path, ARCHIVE, "fact", "project") if path.suffix.lower() == ".md" else None
    for role in SHARED_ROLES:
        place = store.layout[role]
        is_page = place.is_folder and path.suffix.lower() == ".md" and path.is_relative_to(store.root / place.path)
        if place.in_git and (is_page or path == store.root / place.path):
            return source_for(store, role, path, private=False)
    return None


def shared_entries(document: Document, source: Source) -> list[Entry]:
    """Of an archive, only what was shared before it was replaced."""
    entries = parse(document, source)
    if source.role == ARCHIVE:
        return [entry for entry in entries if entry.noted("replaced") and entry.noted("role") in SHARED_ROLES]
    return [entry for entry in entries if entry.role in SHARED_ROLES]
