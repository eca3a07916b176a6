"""The size guidelines. What a large file can spare moves to the archive, where a search still finds it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.files.document import Document, read_document
from memlore.files.reading import parse
from memlore.files.removal import without_entries
from memlore.files.sections import heading_line
from memlore.files.sources import Source, Warn
from memlore.files.store import Store
from memlore.files.writing import edit
from memlore.text.dates import today
from memlore.upkeep.curated import curated_sources


class Guideline(NamedTuple):
    """In bytes. Past `target`, what is closed goes. Past `maximum`, the oldest entries go too."""

    target: int
    maximum: int | None = None


# MEMORY.md's are ReMe's, and those of learnings and records about Agent Studio's. A file that is only searched costs
# no tokens, so nothing that still holds has to leave it.
GUIDELINES = {
    "MEMORY.md": Guideline(10_000, 50_000),
    "plans.md": Guideline(10_000),
    "learnings.md": Guideline(40_000),
    "decisions.md": Guideline(60_000),
    "issues.md": Guideline(60_000),
}
_SETTLED_DAYS = 30
# Room for some weeks of new entries, so that the file does not change every day.
_SHARE_OF_MAXIMUM = 0.8
_CLOSED_STATUSES = ("resolved", "closed", "fixed", "won't fix", "已解决")


def keep_sizes(store: Store, warn: Warn, *, dry_run: bool) -> dict[str, int]:
    """Count, for each file, the entries that move to the archive."""
    moved = {}
    for source, guideline in _over_target(store):
        try:
            path = store.confined(source.path)
            if dry_run:
                count = len(_spare(read_document(path), source, guideline))
            else:
                with store.lock():
                    count = _move(store, path, source, guideline)
        except StorageError as error:
            warn(f"Skipped: {error}")
            continue
        if count:
            moved[store.shown(source.path)] = count
    return moved


def oversized(store: Store) -> list[str]:
    """A sentence for each file that is above its guideline."""
    return [
        f"{store.label(source.path)} has {_size(source) // 1000} KB, and its guideline is "
        f"{guideline.target // 1000} KB. `memlore review` names what could go."
        for source, guideline in _over_target(store)
    ]


def _over_target(store: Store) -> list[tuple[Source, Guideline]]:
    # Whoever reads the entries names a link that is not followed.
    sources = [source for source in curated_sources(store, lambda _: None) if not store.layout[source.role].is_folder]
    ruled = [(source, rule) for source in sources if (rule := GUIDELINES.get(source.path.name))]
    return [(source, rule) for source, rule in ruled if source.path.is_file() and _size(source) > rule.target]


def _size(source: Source) -> int:
    return source.path.stat().st_size


def _spare(document: Document, source: Source, guideline: Guideline) -> list[Entry]:
    settled = (date.fromisoformat(today()) - timedelta(days=_SETTLED_DAYS)).isoformat()
    old = [entry for entry in parse(document, source) if entry.date and entry.date < settled]
    spare = {entry for entry in old if _is_closed(entry)}
    size = len(without_entries(document, spare).encode())
    if guideline.maximum and size > guideline.maximum:
        lines = document.lines
        for entry in sorted(old, key=lambda entry: entry.date or ""):
            if size > guideline.maximum * _SHARE_OF_MAXIMUM and entry not in spare and not _must_stay(entry):
                spare.add(entry)
                size -= len("\n".join(lines[entry.line - 1 : entry.end_line]).encode())
    return sorted(spare, key=lambda entry: entry.line)


def _is_closed(entry: Entry) -> bool:
    return entry.retired or bool(entry.done) or entry.field("status").casefold().startswith(_CLOSED_STATUSES)


def _must_stay(entry: Entry) -> bool:
    return entry.kind == "rule" or entry.role in ("core", "user") or entry.done is False


def _move(store: Store, path: Path, source: Source, guideline: Guideline) -> int:
    document = read_document(path)
    if not (spare := _spare(document, source, guideline)):
        return 0
    private = source.scope == "private"
    # The name starts like the file's own, which keeps an archived record's number from being given again.
    archive = store.archive_folder(private) / f"{source.path.stem}-moved-{today()[:4]}.md"
    if private:
        store.make_data_dir()
    edit(archive if private else store.confined(archive), lambda old: _with_entries(old, document, spare, source))
    # If an editor has saved meanwhile, the next run finishes the move.
    left = edit(path, lambda now: without_entries(now, spare) if now == document else now)
    return len(spare) if left == without_entries(document, spare) else 0


def _with_entries(archive: Document, document: Document, entries: Sequence[Entry], source: Source) -> Document:
    lines, known = document.lines, archive.text
    new = [] if known.strip() else [heading_line(f"Moved from {source.path.name}", 1)]
    heading = None
    for entry in entries:
        own = lines[entry.line - 1 : entry.end_line]
        if "\n" + "\n".join(own) + "\n" in known:
            continue
        if entry.shape != "record" and entry.heading != heading:
            new += ["", heading_line(entry.heading or "Notes", 2), ""]
        elif entry.shape != "bullet":
            new.append("")
        new += own
        heading = None if entry.shape == "record" else entry.heading
    return archive.splice(len(archive.lines), len(archive.lines), new)
