"""This user's other projects on this machine. They are only read: no file, index or vector of theirs is written."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memlore.entry import CONVERSATIONS, DOCUMENTS
from memlore.errors import ConfigError, MemloreError, Warn
from memlore.feature_settings import parse_agent_settings
from memlore.index.queries import Row
from memlore.index.store_index import StoreIndex
from memlore.index.sync import sync_captured, sync_view, with_added_folders
from memlore.search.hits import Hit, Item, quoted_items
from memlore.search.ranking import Ranked
from memlore.search.search import Search, search
from memlore.store.checkout_record import read_record
from memlore.store.data_folder import TOKEN, data_folders, is_in_use, line_in, name_start, owner_of
from memlore.store.project import Store, store_at
from memlore.store.sources import project_sources
from memlore.system import data_home
from memlore.text.document import read_document

# Each project offers at least this many rows to the ranking.
_OFFERED = 10


class Project(NamedTuple):
    """Another project. Its `name` and a slash stand before each of its ids."""

    name: str
    store: Store


class OtherRow(NamedTuple):
    """A row that another project offers, as it is ranked here, and as the item that it is there."""

    row: Row
    project: Project
    item: Item


class _UnwrittenIndex(StoreIndex):
    """A copy of a project's catalog in memory, which catches up with the files there. It has no vectors."""

    def connect(self) -> sqlite3.Connection:
        self.catalog.on_disk = False
        connection = self.catalog.connect()
        sources = with_added_folders(connection, project_sources(self._store, self._warn))
        sync_view(connection, self.view, sources, self._warn, self.progress)
        sync_captured(connection, self._store, self._warn, self.progress)
        return connection


def agents_may_search_all() -> bool:
    """Whether the user's own settings open their other projects to agents. Settings that cannot be read do not."""
    path = data_home() / "config.toml"
    try:
        return parse_agent_settings(read_document(path).text, path).all_projects
    except MemloreError:
        return False


def check_agent_may_search_all() -> None:
    path = data_home() / "config.toml"
    if not parse_agent_settings(read_document(path).text, path).all_projects:
        raise ConfigError("The user's settings do not let an agent read their other projects. Ask the user to search.")


def other_projects(store: Store, warn: Warn) -> list[Project]:
    """The other projects in which this user ran `init`. One warning names those that are gone."""
    stores, gone = [], []
    for folder in (each for each in data_folders(store.home) if each != store.data_dir and line_in(each / TOKEN)):
        root = _root_of(folder)
        try:
            other = store_at(root) if root and is_in_use(folder) and root.is_dir() else None
        except (MemloreError, OSError) as error:
            warn(f"Skipped the project in {root}: {error}")
            continue
        if other and other.data_dir == folder:
            stores.append(other)
        else:
            gone.append(str(root or folder.name))
    if gone:
        warn(f"Skipped, since they were moved or are gone: {', '.join(gone)}.")
    names = Counter(name_start(each.root) for each in (store, *stores))
    return [Project(name if names[name := name_start(each.root)] == 1 else each.data_dir.name, each) for each in stores]


@contextmanager
def unwritten_index(project: Project, warn: Warn) -> Iterator[StoreIndex]:
    with closing(_UnwrittenIndex(project.store, None, warn, None)) as index:
        yield index


def rows_of_other_projects(store: Store, request: Search, warn: Warn) -> list[OtherRow]:
    """Each other project's best matches for the request's words."""
    offered = []
    for project in other_projects(store, warn):
        try:
            with unwritten_index(project, warn) as index:
                scope = request.scope._replace(view=index.view)
                found = search(index, Search(request.query, scope, max(request.limit, _OFFERED), "keyword"))
        except (MemloreError, OSError) as error:
            warn(f"Skipped the project {project.name}: {error}")
            continue
        # A row without a file is not checked against git, whose answers would be cached in that project.
        rows = [each.row._replace(file=0) for each in found.ranked]
        for row, item in zip(rows, quoted_items(project.store, rows, found.outdated), strict=True):
            # A message is ranked by those around it, which are not here. So it stands by itself, as a document does.
            role = DOCUMENTS if row.role == CONVERSATIONS else row.role
            offered.append(OtherRow(row._replace(number=0, role=role), project, item))
    return offered


def with_projects(hits: Sequence[Hit], ranked: Sequence[Ranked], offered: Sequence[OtherRow]) -> list[Hit]:
    """Return `hits`, with the project's name on each that is another's. `ranked` has their rows."""
    by_row = {each.row: each for each in offered}
    found = (by_row.get(item.row._replace(number=0)) for item in ranked)
    return [_named(hit, each) if each else hit for hit, each in zip(hits, found, strict=True)]


def _named(hit: Hit, other: OtherRow) -> Hit:
    name, item = other.project.name, other.item
    return replace(hit, id=f"{name}/{hit.id}", project=name, text=item.text, role=item.role, stale=item.stale)


def _root_of(folder: Path) -> Path | None:
    """Where a data folder's project was last seen. Without a record, its owner lies in `.git/memlore` or `.memory`."""
    if recorded := read_record(folder).root:
        return Path(recorded)
    parents = owner.parents if (owner := owner_of(folder)) else ()
    return next((each.parent for each in parents if each.name in (".git", ".memory")), None)
