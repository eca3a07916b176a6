"""Where each role's memory lives. A layout is data: a table from role to path and heading."""

from collections.abc import Mapping
from typing import NamedTuple

from memlore.errors import InputError

STORE_FOLDER = ".memory"
PRIVATE_FOLDER = ".memory/private"
REPLACED_FOLDER = "archive/replaced"
OLD_DAYS_FOLDER = "archive/daily"
SCRATCH_ARCHIVES = "history/memory-archive"
BLOCKS = ("core", "user", "project", "scratch")


class Place(NamedTuple):
    """A role's file, or its folder with one file per topic. Roles that share a file are told apart by `heading`."""

    path: str
    kind: str
    in_git: bool = True
    heading: str = ""

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


Layout = Mapping[str, Place]

LAYOUTS: Mapping[str, Layout] = {
    "default": {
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
    },
}

# Roles that are read but that `remember` does not write.
ARCHIVE = "archive"
FOUND = "found"
CONVERSATIONS = "conversations"
FINDINGS = "findings"
DAILY = "daily"
DOCUMENTS = "documents"
CAPTURED_ROLES = (CONVERSATIONS, FINDINGS, DAILY, DOCUMENTS)
READ_ONLY_ROLES = (ARCHIVE, FOUND, *CAPTURED_ROLES)

# Memory that people and other tools keep in a project. It is searched where it is.
FOUND_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "SOUL.md", "USER.md", "MEMORY.md", ".claude/CLAUDE.md")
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


def role_named(name: str, roles: tuple[str, ...]) -> str:
    """The role among `roles` that `name` means: `decision`, `ADR` and `decisions.md` all mean `decisions`."""
    plain = name.strip().casefold().removesuffix(".md").replace("_", "-").replace(" ", "-")
    for role in (plain, _OTHER_NAMES.get(plain), plain + "s"):
        if role in roles:
            return role
    raise InputError(f"There is no role {name!r}. The roles are {', '.join(roles)}.")
