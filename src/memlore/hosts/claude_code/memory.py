"""Where Claude Code keeps what it has of a project, its own memory among it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

# Claude Code cuts a longer folder name here, and adds a hash.
SLUG_LENGTH = 200


def claude_projects() -> Path:
    """The folder that has a folder for each project."""
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(os.path.expanduser(chosen or "~/.claude"), "projects")


def claude_slug(folder: Path) -> str:
    """The name that Claude Code makes of a working folder, before it is cut."""
    # JavaScript counts a character beyond the basic plane as two.
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", str(folder))


def memory_folders(roots: Iterable[Path]) -> list[Path]:
    """The folders in which Claude Code's own memory of `roots` would be."""
    projects = claude_projects()
    found = []
    for slug in dict.fromkeys(map(claude_slug, roots)):
        cut = len(slug) > SLUG_LENGTH
        found += sorted(projects.glob(f"{slug[:SLUG_LENGTH]}-*/memory")) if cut else [projects / slug / "memory"]
    return found
