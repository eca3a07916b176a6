"""What the team's verbs return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

Level = Literal["reader", "writer", "admin"]
LEVELS: tuple[str, ...] = get_args(Level)


@dataclass(frozen=True)
class SetUp:
    """`migrated` says that the tables were made or changed, and `created` that the project is new."""

    version: int
    migrated: bool
    project: str | None
    created: bool


@dataclass(frozen=True)
class Member:
    """A PostgreSQL role in a project. After a revoke, `level` is what it still has through a group, or None."""

    project: str
    role: str
    level: str | None


@dataclass(frozen=True)
class Project:
    """A project that the caller is in, with the caller's own `level`."""

    name: str
    level: str
    model: str | None
    entries: int
    members: list[Member]


@dataclass(frozen=True)
class TeamStatus:
    """Who the server takes the caller for, the name that this checkout pushes to, and all that the caller can read."""

    role: str
    project: str | None
    projects: list[Project]


@dataclass(frozen=True)
class EntryPlace:
    """An entry and where it is or was. A removed one has no `text`."""

    id: str
    path: str
    line: int
    text: str = ""


@dataclass(frozen=True)
class Pushed:
    """`held_back` are in these files, but the team has replaced or removed them since."""

    project: str
    dry_run: bool
    added: list[EntryPlace]
    removed: list[EntryPlace]
    held_back: list[EntryPlace]
    unchanged: int
