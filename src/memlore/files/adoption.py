"""Which layout a project has: the one in its settings, or else the one that its files plainly show."""

from __future__ import annotations

import re
from pathlib import Path

from memlore.errors import InputError
from memlore.files.document import Document
from memlore.files.layouts import BLOCKS, DAY_NAME, DEFAULT, LAYOUTS, RECORD_LISTS, STORE_FOLDER
from memlore.files.reading import read_roles
from memlore.files.store import Store

# A layout's files, and how many of them it takes. `MEMORY.md` or `memory/` alone could be anyone's.
_SIGNS = {
    "reme": (1, (".reme/MEMORY.md", f".reme/memory/{DAY_NAME}")),
    "agent-studio": (
        1,
        tuple(
            f".claude/context/memory/{name}" for name in ("decisions.md", "issues.md", "learnings.md", *RECORD_LISTS)
        ),
    ),
    "workspace": (2, ("MEMORY.md", "SESSION-STATE.md", f"memory/{DAY_NAME}", "memory/plans.md")),
}
_LAYOUT_LINE = re.compile(r"""\s*["']?layout["']?\s*=""")


def detect_layout(root: Path) -> str:
    """The layout whose files `root` has. With blocks in `.memory/`, or the files of several tools, the default."""
    if any((root / LAYOUTS[DEFAULT][block].path).is_file() for block in BLOCKS):
        return DEFAULT
    shown = [name for name, (least, signs) in _SIGNS.items() if sum(_has(root, sign) for sign in signs) >= least]
    return shown[0] if len(shown) == 1 else DEFAULT


def check_switch(store: Store, layout: str) -> None:
    """Refuse a change of layout after which an agent would no longer be given what it is given now."""
    moving = [role for role, place in store.layout.items() if place.path != LAYOUTS[layout][role].path]
    faults: list[str] = []
    filled = dict.fromkeys(store.shown(source.path) for source, _ in read_roles(store, moving, faults.append))
    if filled or faults:
        config = store.root / STORE_FOLDER / "config.toml"
        raise InputError(
            f"This store has the layout {store.settings.layout!r}, with entries in {', '.join(filled) or 'its files'}. "
            f"In the layout {layout!r} they would be searched, but no longer given to an agent at its start. To switch "
            f'all the same, set layout = "{layout}" in {config} and run `memlore init`.'
        )


def with_layout(settings: Document, layout: str) -> Document:
    """The project's settings with another layout."""
    at = next((number for number, line in enumerate(settings.lines) if _LAYOUT_LINE.match(line)), None)
    return settings.splice(at or 0, 0 if at is None else at + 1, [f'layout = "{layout}"'])


def _has(root: Path, pattern: str) -> bool:
    return any(path.is_file() for path in root.glob(pattern))
