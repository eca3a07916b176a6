"""The files that hold what someone chose to keep."""

from __future__ import annotations

from memlore.files.sources import Source, Warn, role_sources
from memlore.files.store import Store


def curated_sources(store: Store, warn: Warn) -> list[Source]:
    """The files of the layout's roles, each once."""
    return list({source.path: source for role in store.layout for source in role_sources(store, role, warn)}.values())
