"""Which entries may leave the machine. A file or a role that is not named here is never published."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from memlore.entry import ARCHIVE, Entry, Source, short_hash
from memlore.errors import Warn
from memlore.store.findings import findings_sources
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.sources import project_sources, source_for
from memlore.text.document import Document, read_document

# Not `user`, `people` or `scratch`, even in a layout that keeps them in git; nor the pointers, which say nothing.
_SHARED_ROLES = (
    "core", "project", "rules", "plans", "decisions", "issues", "learnings", "patterns", "gotchas", "errors", "tools",
    "projects",
)  # fmt: skip


class SharedEntry(NamedTuple):
    """An entry with the path that the team sees."""

    entry: Entry
    path: str


def curated_entries(store: Store, warn: Warn) -> dict[str, SharedEntry]:
    """Return the shared entries by id. An unreadable file is an error, or its entries would count as removed."""
    offered: dict[str, SharedEntry] = {}
    for listed in project_sources(store, warn):
        source = shared_source(store, listed.path) if listed.scope == "project" else None
        if source and os.path.realpath(source.path) != str(source.path):
            # A clone can carry a link to a private file.
            warn(f"{store.shown(source.path)} is reached through a link, so it is not published.")
        elif source:
            for entry in shared_entries(read_document(source.path), source):
                offered.setdefault(entry.id, SharedEntry(entry, store.shown(source.path)))
    return offered


def own_findings(store: Store, author: str) -> dict[str, SharedEntry]:
    """Return the findings under new ids: a finding's text grows under one local id, and two members may find it."""
    offered = {}
    for source in findings_sources(store):
        for entry in parse(read_document(source.path), source):
            identity = short_hash(entry.id, entry.text, author)
            offered[identity] = SharedEntry(entry._replace(id=identity), store.label(source.path))
    return offered


def shared_places(store: Store) -> list[str]:
    """The files and folders that hold shared entries, from the project's top."""
    places = [store.layout[role].path for role in _SHARED_ROLES if store.layout[role].in_git]
    return [*dict.fromkeys(places), store.extras.archive]


def shared_source(store: Store, path: Path) -> Source | None:
    """How to read `path`, if it is a file with shared entries. It need not exist."""
    if path.is_relative_to(store.archive_folder(private=False)):
        return Source(path, ARCHIVE, "fact", "project") if path.suffix.lower() == ".md" else None
    for role in _SHARED_ROLES:
        place = store.layout[role]
        is_page = place.is_folder and path.suffix.lower() == ".md" and path.is_relative_to(store.root / place.path)
        if place.in_git and (is_page or path == store.root / place.path):
            return source_for(store, role, path, private=False)
    return None


def shared_entries(document: Document, source: Source) -> list[Entry]:
    """Return a file's shared entries. Of an archive, those that were shared before they were replaced."""
    entries = parse(document, source)
    if source.role == ARCHIVE:
        return [entry for entry in entries if entry.noted("replaced") and entry.noted("role") in _SHARED_ROLES]
    return [entry for entry in entries if entry.role in _SHARED_ROLES]
