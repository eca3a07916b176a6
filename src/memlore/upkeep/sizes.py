"""The size guidelines. What a large file can spare moves to the archive, where a search still finds it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.files.document import Document, read_document
from memlore.files.reading import parse
from memlore.files.sections import heading_line
from memlore.files.sources import Source, Warn
from memlore.files.store import Store
from memlore.files.writing import edit
from memlore.text.dates import today
from memlore.upkeep.curated import curated_sources
from memlore.upkeep.extents import lines_of, with_their_text, without_parts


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
_DECORATION = "*_` ✅✔✓\ufe0f"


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
        f"{guideline.target // 1000} KB. {_remedy(source, guideline)}"
        for source, guideline in _over_target(store)
    ]


def _remedy(source: Source, guideline: Guideline) -> str:
    with suppress(StorageError):
        if spare := _spare(read_document(source.path), source, guideline):
            return f"`memlore maintain` moves {len(spare)} of its entries to the archive."
    return "`memlore review` names what could go."


def _over_target(store: Store) -> list[tuple[Source, Guideline]]:
    # Whoever reads the entries names a link that is not followed.
    sources = [source for source in curated_sources(store, lambda _: None) if not store.layout[source.role].is_folder]
    ruled = [(source, rule) for source in sources if (rule := GUIDELINES.get(source.path.name))]
    return [(source, rule) for source, rule in ruled if source.path.is_file() and _size(source) > rule.target]


def _size(source: Source) -> int:
    return source.path.stat().st_size


def _spare(document: Document, source: Source, guideline: Guideline) -> list[Entry]:
    settled = (date.fromisoformat(today()) - timedelta(days=_SETTLED_DAYS)).isoformat()
    old = [entry for entry in _movable(document, source) if entry.date and entry.date < settled]
    spare = set(_outermost(filter(_is_closed, old)))
    gone = lines_of(spare)
    size = len(without_parts(document, gone).encode())
    if guideline.maximum and size > guideline.maximum:
        lines = document.lines
        for entry in sorted(old, key=lambda entry: entry.date or ""):
            if size > guideline.maximum * _SHARE_OF_MAXIMUM and not _must_stay(entry):
                spare.add(entry)
                size -= len("\n".join(lines[number] for number in lines_of([entry]) - gone).encode())
                gone |= lines_of([entry])
    return _outermost(spare)


def _movable(document: Document, source: Source) -> Iterator[Entry]:
    """A record moves with all that is below its title, or not at all: a rest would seem part of the record above."""
    entries = with_their_text(document, parse(document, source))
    lines = [entry.line for entry in entries]
    for position, entry in enumerate(entries):
        below = entries[position + 1 : bisect_right(lines, entry.end_line)]
        if not any(_is_open(other) or (other.date or "") > (entry.date or "") for other in below):
            yield entry


def _outermost(entries: Iterable[Entry]) -> list[Entry]:
    """In the file's order, and without those that are inside another."""
    found: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.line):
        if not found or entry.end_line > found[-1].end_line:
            found.append(entry)
    return found


def _is_open(entry: Entry) -> bool:
    return not _is_closed(entry) and (bool(entry.field("status")) or entry.done is False or entry.kind == "rule")


def _is_closed(entry: Entry) -> bool:
    status = entry.field("status").casefold().lstrip(_DECORATION)
    return entry.retired or bool(entry.done) or status.startswith(_CLOSED_STATUSES)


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
    rest = without_parts(document, lines_of(spare))
    return len(spare) if edit(path, lambda now: rest if now == document else now) == rest else 0


def _with_entries(archive: Document, document: Document, entries: Sequence[Entry], source: Source) -> Document:
    lines, known = document.lines, archive.text
    new = [] if known.strip() else [heading_line(f"Moved from {source.path.name}", 1)]
    heading, is_below_record = "", False
    for entry in entries:
        own = lines[entry.line - 1 : entry.end_line]
        if "\n" + "\n".join(own) + "\n" in known:
            continue
        above = _heading_above(entry, has_title=lines[0].startswith("# "))
        if above and (above != heading or (entry.shape != "record" and is_below_record)):
            new += ["", heading_line(above, 2), ""]
        elif entry.shape != "bullet":
            new.append("")
        new += own
        heading, is_below_record = above, entry.shape == "record"
    return archive.splice(len(archive.lines), len(archive.lines), new)


def _heading_above(entry: Entry, *, has_title: bool) -> str:
    """The headings that group a record, such as an audit's name and date, leave the file with their last record."""
    return " / ".join(entry.headings[has_title:-1]) if entry.shape == "record" else entry.heading or "Notes"
