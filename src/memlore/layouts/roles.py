"""The roles that memory is divided into, and the types with which a layout says where each lives."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memlore.entry import FOUND, Source
from memlore.errors import UsageError
from memlore.layouts import roles

STORE_FOLDER = ".memory"
PRIVATE_FOLDER = ".memory/private"
REPLACED_FOLDER = "archive/replaced"
OLD_DAYS_FOLDER = "archive/daily"
LESSONS_FILE = "lessons.md"
RETIRED_LESSONS_FILE = "archive/lessons.md"
PROGRESS_FILE = "learning/progress.json"
SCRATCH_ARCHIVES = "history/memory-archive"
# Each compaction in a scratch archive opens with two lines that start like this.
SCRATCH_ARCHIVE_TITLE, SCRATCH_THREAD = "# Scratch Archive - ", "Session thread: "
BLOCKS = ("core", "user", "project", "scratch")
DEFAULT = "default"
DAY_NAME = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md"
"""The name of a day's file, as a pattern for git and for globs."""
# Memory that people and other tools keep in a project, besides the hosts' instruction files. It is searched in place.
FOUND_FILES = ("SOUL.md", "USER.md", "MEMORY.md")
FOUND_PRIVATE_FILES = ("CLAUDE.local.md", "SESSION-STATE.md")
FOUND_FOLDERS = ("memory", "memory-bank", ".claude/memory", ".claude/context/memory", ".reme")
RECORD_LISTS = ("patterns.json", "gotchas.json")

# What the entries of a found file are, by the start of its name.
KIND_BY_FILE_NAME = {
    "decision": "decision",
    "issues": "issue",
    "learnings": "learning",
    "patterns": "pattern",
    "gotchas": "gotcha",
}
_OTHER_NAMES = {
    "adr": "decisions",
    "error-pattern": "errors",
    "error-patterns": "errors",
    "lesson": "learnings",
    "memory": "pointers",
    "page": "projects",
    "pages": "projects",
    "person": "people",
    "tool-note": "tools",
    "tool-notes": "tools",
}


class Place(NamedTuple):
    """A role's file, or its folder with one file per topic. Roles that share a file are told apart by `heading`.

    What stands under no role's heading belongs to the role that has none, or that `takes_the_rest`.
    `other_headings` and `other_files` are read but not written.
    """

    path: str
    kind: str
    in_git: bool = True
    heading: str = ""
    takes_the_rest: bool = False
    other_headings: tuple[str, ...] = ()
    other_files: tuple[str, ...] = ()
    title: str = ""
    """What a new file starts with, where that is not its name."""

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    @property
    def file_title(self) -> str:
        return self.title or self.path.rpartition("/")[2].removesuffix(".md").title()


Layout = Mapping[str, Place]


class Signs(NamedTuple):
    """A project has a layout when at least so many of these files are there."""

    least: int
    files: tuple[str, ...]


class Extras(NamedTuple):
    """A layout's folder for replaced facts, and what it keeps of captured text in the project, if anything."""

    archive: str
    days: str = ""
    tool_cache: str = ""
    state: str = ""


def role_named(name: str, roles: tuple[str, ...]) -> str:
    """The role among `roles` that `name` means: `decision`, `ADR` and `decisions.md` all mean `decisions`."""
    plain = name.strip().casefold().removesuffix(".md").replace("_", "-").replace(" ", "-")
    for role in (plain, plain + "s", _OTHER_NAMES.get(plain)):
        if role in roles:
            return role
    raise UsageError(f"There is no role {name!r}. The roles are {', '.join(roles)}.")


def found_source(path: Path, scope: str) -> Source:
    """A file that memlore reads but does not keep."""
    name = path.name.casefold()
    kind = next((kind for start, kind in roles.KIND_BY_FILE_NAME.items() if name.startswith(start)), "fact")
    return Source(path, FOUND, kind, scope)
