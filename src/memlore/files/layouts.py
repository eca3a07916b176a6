"""Where each role's memory lives. A layout is data: a table from role to path and heading."""

from collections.abc import Mapping
from typing import NamedTuple

from memlore.errors import UsageError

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

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


Layout = Mapping[str, Place]


class Extras(NamedTuple):
    """A layout's folder for replaced facts, and what it keeps of captured text in the project, if anything."""

    archive: str
    days: str = ""
    tool_cache: str = ""
    state: str = ""


_DEFAULT: Layout = {
    "core": Place(".memory/core.md", "fact"),
    "user": Place(".memory/user.md", "fact", in_git=False),
    "project": Place(".memory/project.md", "fact"),
    "scratch": Place(".memory/scratch.md", "fact", in_git=False),
    "pointers": Place(".memory/MEMORY.md", "fact"),
    "rules": Place(".memory/rules/", "rule"),
    "plans": Place(".memory/plans.md", "plan"),
    "decisions": Place(".memory/decisions.md", "decision"),
    "issues": Place(".memory/issues.md", "issue"),
    "learnings": Place(".memory/learnings.md", "learning"),
    "patterns": Place(".memory/learnings.md", "pattern", heading="Patterns"),
    "gotchas": Place(".memory/learnings.md", "gotcha", heading="Gotchas"),
    "errors": Place(".memory/learnings.md", "pattern", heading="Error Patterns"),
    "tools": Place(".memory/tools.md", "learning"),
    "projects": Place(".memory/projects/", "fact"),
    "people": Place(".memory/people/", "fact", in_git=False),
}
_REME = ".reme/MEMORY.md"
_STUDIO = ".claude/context/memory"

# A role that a tool has no place for stays in `.memory/`. So does scratch, which hooks write to and `compact` clears.
LAYOUTS: Mapping[str, Layout] = {
    DEFAULT: _DEFAULT,
    "reme": {
        **_DEFAULT,
        "core": Place(_REME, "fact", heading="Core"),
        "user": Place(_REME, "fact", heading="User Profile"),
        "project": Place(_REME, "fact", heading="Project", takes_the_rest=True),
        "rules": Place(_REME, "rule", heading="Preferences", other_headings=("Tool Usage",)),
        "learnings": Place(_REME, "learning", heading="Learning Points"),
        "patterns": Place(_REME, "pattern", heading="Patterns"),
        "gotchas": Place(_REME, "gotcha", heading="Gotchas"),
        "errors": Place(_REME, "pattern", heading="Error Patterns to Avoid", other_headings=("Error Patterns",)),
        "tools": Place(_REME, "learning", heading="Tool Experiences"),
    },
    "agent-studio": {
        **_DEFAULT,
        "decisions": Place(f"{_STUDIO}/decisions.md", "decision"),
        "issues": Place(f"{_STUDIO}/issues.md", "issue"),
        "learnings": Place(f"{_STUDIO}/learnings.md", "learning"),
        "patterns": Place(f"{_STUDIO}/patterns.json", "pattern"),
        "gotchas": Place(f"{_STUDIO}/gotchas.json", "gotcha"),
        "errors": Place(f"{_STUDIO}/learnings.md", "pattern", heading="Error Patterns"),
    },
    "workspace": {
        **_DEFAULT,
        "core": Place("MEMORY.md", "fact", heading="Core", other_files=("SOUL.md",)),
        "user": Place("USER.md", "fact"),
        "project": Place("MEMORY.md", "fact", heading="Project", takes_the_rest=True),
        "pointers": Place("MEMORY.md", "fact", heading="Pointers"),
        "rules": Place("memory/rules/", "rule"),
        "plans": Place("memory/plans.md", "plan"),
        "decisions": Place("memory/decisions.md", "decision"),
        "issues": Place("memory/issues.md", "issue"),
        "learnings": Place("memory/learnings.md", "learning"),
        "patterns": Place("memory/learnings.md", "pattern", heading="Patterns"),
        "gotchas": Place("memory/learnings.md", "gotcha", heading="Gotchas"),
        "errors": Place("memory/learnings.md", "pattern", heading="Error Patterns"),
        "tools": Place("memory/tools.md", "learning"),
        "projects": Place("memory/projects/", "fact"),
        "people": Place("memory/people/", "fact"),
    },
}
EXTRAS: Mapping[str, Extras] = {
    DEFAULT: Extras(".memory/archive"),
    "reme": Extras(".reme/memory/archive", days=".reme/memory", tool_cache=".reme/tool_result"),
    "agent-studio": Extras(f"{_STUDIO}/archive"),
    "workspace": Extras("memory/archive", days="memory", state="SESSION-STATE.md"),
}

# Roles that are read but that `remember` does not write.
ARCHIVE = "archive"
FOUND = "found"
CONVERSATIONS = "conversations"
FINDINGS = "findings"
DAILY = "daily"
DOCUMENTS = "documents"
LESSONS = "lessons"
CAPTURED_FOLDERS = (CONVERSATIONS, FINDINGS, DAILY, DOCUMENTS)
CAPTURED_ROLES = (*CAPTURED_FOLDERS, LESSONS)
READ_ONLY_ROLES = (ARCHIVE, FOUND, *CAPTURED_ROLES)

# Memory that people and other tools keep in a project. It is searched where it is.
FOUND_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "SOUL.md", "USER.md", "MEMORY.md", ".claude/CLAUDE.md")
FOUND_PRIVATE_FILES = ("CLAUDE.local.md", "SESSION-STATE.md")
FOUND_FOLDERS = ("memory", "memory-bank", ".claude/memory", ".claude/context/memory", ".reme")
# The found files that a host gives its model by itself. None loads a workspace's SOUL.md or USER.md.
LOADED_BY_HOSTS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
RECORD_LISTS = ("patterns.json", "gotchas.json")

# What the entries of a found file are, by the start of its name.
KIND_BY_FILE_NAME = {
    "decision": "decision",
    "issues": "issue",
    "learnings": "learning",
    "patterns": "pattern",
    "gotchas": "gotcha",
}

_TITLES = {
    _REME: "MEMORY.md - Long-term Memory",
    f"{_STUDIO}/decisions.md": "Architecture Decision Records (ADR)",
    f"{_STUDIO}/issues.md": "Known Issues and Blockers",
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


def title_of_file(place: Place) -> str:
    """The title that a role's file starts with."""
    return _TITLES.get(place.path) or place.path.rpartition("/")[2].removesuffix(".md").title()


def role_named(name: str, roles: tuple[str, ...]) -> str:
    """The role among `roles` that `name` means: `decision`, `ADR` and `decisions.md` all mean `decisions`."""
    plain = name.strip().casefold().removesuffix(".md").replace("_", "-").replace(" ", "-")
    for role in (plain, plain + "s", _OTHER_NAMES.get(plain)):
        if role in roles:
            return role
    raise UsageError(f"There is no role {name!r}. The roles are {', '.join(roles)}.")
