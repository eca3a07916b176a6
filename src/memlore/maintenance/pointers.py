"""MEMORY.md's pointers to the files that are only searched. Lines without memlore's mark are never touched."""

from __future__ import annotations

import os
from collections.abc import Mapping

from memlore.entry import Entry, Source
from memlore.errors import Warn
from memlore.markdown.edits import add_bullet, bullet_lines, without_entries
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.sources import role_sources, source_for
from memlore.store.writes import edit
from memlore.text.document import Document, read_document

_MARK = "pointer"
_HEADING = "Pointers"
# No counts and no dates: the file is in git, and should change only when a file comes or goes.
_DESCRIPTIONS = {
    "decisions": "decision records",
    "issues": "known issues",
    "learnings": "lessons",
    "patterns": "patterns",
    "gotchas": "gotchas",
    "errors": "error patterns",
    "tools": "tool notes",
    "projects": "project pages",
}


def update_pointers(store: Store, warn: Warn, *, dry_run: bool) -> bool:
    """Point at each searched file in git, and at none that is gone. Says whether MEMORY.md changes."""
    source = source_for(store, "pointers", store.path_of("pointers"), private=False)
    path, heading = store.confined(source.path), store.layout["pointers"].heading or _HEADING
    wanted = _wanted(store, warn)

    def change(document: Document) -> Document:
        return _with_pointers(document, source, heading, wanted)

    # A worktree on a branch without the file is not given one.
    if not path.exists() or change(document := read_document(path)) == document:
        return False
    if not dry_run:
        with store.lock():
            edit(path, change)
    return True


def is_pointer(entry: Entry) -> bool:
    """Whether `entry` is one of the lines that `maintain` keeps."""
    return entry.noted(_MARK) is not None


def _wanted(store: Store, warn: Warn) -> dict[str, str]:
    """For each role, the path from MEMORY.md to its file or folder."""
    index = store.path_of("pointers")
    paths = {index: "pointers"}
    for role in _DESCRIPTIONS:
        if role in store.layout and any(source.scope == "project" for source in role_sources(store, role, warn)):
            paths.setdefault(store.path_of(role), role)
    return {
        role: os.path.relpath(path, index.parent).replace(os.sep, "/") + "/" * store.layout[role].is_folder
        for path, role in paths.items()
        if path != index
    }


def _with_pointers(document: Document, source: Source, heading: str, wanted: Mapping[str, str]) -> Document:
    entries = parse(document, source)
    by_hand = "\n".join(entry.text for entry in entries if not is_pointer(entry))
    missing = {role: path for role, path in wanted.items() if path not in by_hand}
    outdated = []
    for entry in filter(is_pointer, entries):
        role = str(entry.noted(_MARK))
        # People may reword a line, as long as it still leads to the file.
        if role in missing and missing[role] in entry.text:
            del missing[role]
        elif entry.end_line == entry.line:
            outdated.append(entry)
    document = without_entries(document, outdated) if outdated else document
    for role, path in missing.items():
        line = bullet_lines(f"`{path}`: {_DESCRIPTIONS[role]}", None, (("origin", "agent"), (_MARK, role)))
        document = add_bullet(document, heading, line)[0]
    return document
