"""The files that are memlore's as a whole: the skills and the OpenCode plugin."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from memlore.files.document import Document
from memlore.hosts.install.host import SKILL, Part

SKILLS = ("memory-search", "memory-compact", "memory-learn")

_MARK = "Written by `memlore install`"


@dataclass(frozen=True)
class OwnFile:
    """A copy of the package's `data/<source>`. A file of that name without the mark is the user's, and stays."""

    kind: str
    path: Path
    source: str

    def add(self, text: str) -> str:
        content = (files(__package__) / "data" / self.source).read_text(encoding="utf-8")
        # Git may have checked the file out with other line ends.
        return text if is_foreign(text) or Document(text).text == content else content

    def remove(self, text: str) -> str:
        return text if is_foreign(text) else ""


def is_foreign(text: str) -> bool:
    return bool(text) and _MARK not in text


def skills_in(folder: Path) -> list[Part]:
    return [OwnFile(SKILL, folder / "skills" / name / "SKILL.md", f"{name}.md") for name in SKILLS]
