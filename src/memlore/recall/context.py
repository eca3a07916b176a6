"""What an agent is given at its start. It is read straight from the files, so it needs no index."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memlore.entry import Entry
from memlore.files.capacity import capacity_of, capacity_warning
from memlore.files.layouts import BLOCKS
from memlore.files.reading import read_role
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.recall.budget import CONTEXT_BYTES, Fitted, Line, Section, fit
from memlore.text.excerpts import one_line

# In order of priority, each with the share of the room that is kept for it.
_ROLE_SHARES = {
    "rules": 0.25,
    "core": 0.2,
    "user": 0.15,
    "project": 0.2,
    "pointers": 0.05,
    "plans": 0.05,
    "scratch": 0.05,
}
_ABOUT = "What people and agents chose to keep about this project. The user's current instructions come first."
# Breaking a standing rule costs more than missing a fact, so within a block these stay longest.
_STANDING_RULE = re.compile(
    r"\b(?:never|always|must|do not|don't|forbidden|rule)\b|"
    r"必须|禁止|不要|不得|不能|不许|永远|始终|务必|总是|绝不|一律|规则",
    re.IGNORECASE,
)
_BOOKKEEPING = frozenset({"status", "learned", "source", "date", "last updated", "last occurrence"})


def start_context(store: Store, warn: Warn) -> Fitted:
    """The hot and warm memory, within the hosts' limit."""
    sections = []
    notes = [("about", _ABOUT)]
    for role, share in _ROLE_SHARES.items():
        entries = [entry for _, entry in read_role(store, role, warn)]
        sections.append(Section(role, lines_of(entries, role), share))
        if role in BLOCKS and (warning := capacity_warning(capacity_of(store, role), entries)):
            notes.append(("warning", warning))
    root = Section("memory", (), 1.0, (("project", one_line(store.private_root.name, 60)),))
    return fit(root, notes, sections, CONTEXT_BYTES)


def lines_of(entries: Sequence[Entry], role: str) -> list[Line]:
    """The entries that still hold. Rules are worth most, and then what is newest."""
    lines = []
    for position, entry in enumerate(entries):
        if entry.retired or (role == "plans" and entry.done):
            continue
        standing = entry.kind == "rule" or bool(_STANDING_RULE.search(entry.text))
        heading = "" if entry.heading.casefold() == role or entry.shape == "record" else one_line(entry.heading, 100)
        lines.append(Line(entry.id, heading, _wording(entry), (standing, entry.date or "", position)))
    return lines


def _wording(entry: Entry) -> str:
    if entry.shape != "record" or not entry.fields:
        return entry.text
    main = entry.statement
    rest = [
        f"{name}: {value}"
        for name, value in entry.fields
        if value and value != main and name.casefold() not in _BOOKKEEPING
    ]
    opening = entry.heading if main == entry.text else main
    return f"{opening} ({'; '.join(rest)})" if rest else opening
