"""The entries that someone chose to keep, read straight from the files."""

from __future__ import annotations

from memlore.entry import Entry
from memlore.files.reading import read_all
from memlore.files.sources import Source, Warn, role_sources
from memlore.files.store import Store

Placed = tuple[Source, Entry]


def curated_sources(store: Store, warn: Warn) -> list[Source]:
    """The files of the layout's roles, each once."""
    return list({source.path: source for role in store.layout for source in role_sources(store, role, warn)}.values())


def read_curated(store: Store, warn: Warn) -> list[Placed]:
    return read_all(curated_sources(store, warn), warn)
