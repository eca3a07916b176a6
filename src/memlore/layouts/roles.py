"""The roles that memory is divided into, the names of its files, and the types in which a layout is written."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memlore.entry import FOUND, Source
from memlore.errors import UsageError

STORE_FOLDER = ".memory"
SETTINGS_FILE = ".memory/config.toml"
TRUST_FILE = ".memory/.trust"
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
_KIND_BY_FILE_NAME = {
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
    """The files by which a layout is detected. At least `least` of them must be in the project."""

    least: int
    files: tuple[str, ...]


class Extras(NamedTuple):
    """A layout's paths besides those of its roles.

    `archive` takes replaced facts. The others are for captured text, and are empty where the layout keeps it out of the
    project: daily summaries, long tool output and the working state.
    """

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
    """The source for a file that memlore searches but does not write. Its name gives the kind of its entries."""
    name = path.name.casefold()
    kind = next((kind for start, kind in _KIND_BY_FILE_NAME.items() if name.startswith(start)), "fact")
    return Source(path, FOUND, kind, scope)
