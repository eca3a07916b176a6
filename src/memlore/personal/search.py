"""Personal memory as rows for `search` and `show`. They are read from the files each time, and must reach no index."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memlore.entry import Entry, short_hash
from memlore.errors import Warn
from memlore.index.queries import Row
from memlore.layouts.memorax_home import preferences_path, resolve_home
from memlore.search.unindexed import UnindexedEntry, unindexed_row
from memlore.store.project import Store
from memlore.text.dates import day_of
from memlore.text.excerpts import pieces

if TYPE_CHECKING:
    from memlore.personal.procedure_files import Procedure

# The most that a hit's text may have.
_PIECE = 1500


def personal_candidates(warn: Warn) -> list[UnindexedEntry]:
    """Return all of personal memory, for a search to rank with its other candidates."""
    if not resolve_home().is_dir():
        return []
    return [UnindexedEntry(unindexed_row(entry, path, "personal")) for path, entry in personal_entries(warn)]


def personal_row(store: Store, name: str, warn: Warn) -> Row | None:
    """The entry that `name` means: by its id, by its place, or as `profile` and `procedure` name it.

    `status` puts the role before that name.
    """
    for row in (each.row for each in personal_candidates(warn)):
        if (
            name.casefold() in (row.id, row.ref, f"{row.role}-{row.ref}")
            or name.strip("[]") == f"{store.label(row.path)}:L{row.line}"
        ):
            return row
    return None


def personal_entries(warn: Warn) -> list[tuple[Path, Entry]]:
    """A fact for each preference, and a rule for each step, exception and other line of a procedure."""
    # Loaded late, since every search asks and many users have no personal memory.
    from memlore.personal.reader import redacted, stored_preferences, stored_procedures, without_secrets

    path = preferences_path(resolve_home())
    found = []
    for each in stored_preferences(warn):
        date = day_of(each.updated) or None
        for _, text in pieces(without_secrets(each.wording), _PIECE):
            identity = short_hash("profile", each.id, text)
            entry = Entry(identity, "profile", "record", "fact", "user", text, each.line, each.end_line)
            found.append((path, entry._replace(date=date, provenance=(("ref", each.id),))))
    # A whole file is redacted at once, since a key may span lines.
    procedures = map(redacted, stored_procedures(warn))
    return found + [(procedure.path, entry) for procedure in procedures for entry in _rules(procedure)]


def _rules(procedure: Procedure) -> Iterator[Entry]:
    spans = [(item.start, item.end, "Exception: " * item.is_exception + item.text) for item in procedure.items]
    covered = {at for start, end, _ in spans for at in range(start, end)} | {each.start for each in procedure.headings}
    spans += [(at, at + 1, line) for at, line in procedure.body if at not in covered and any(map(str.isalnum, line))]
    scope = f" (Use when: {procedure.use_when.rstrip('.。')})" if procedure.use_when else ""
    for start, end, whole in sorted(spans):
        for _, text in pieces(whole + scope, _PIECE):
            identity = short_hash("procedure", procedure.topic, text)
            entry = Entry(identity, "procedure", "bullet", "rule", "user", text, start + 1, end, (procedure.title,))
            yield entry._replace(provenance=(("ref", procedure.topic),))
