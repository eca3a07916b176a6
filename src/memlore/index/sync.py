"""Bring the catalog up to date with the files."""

import json
import os
import re
import sqlite3
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memlore.entry import CAPTURED_ROLES, DOCUMENTS, FOUND, Source, blake2b
from memlore.errors import StorageError, Warn
from memlore.index.catalog import mark_changed, transaction
from memlore.layouts.roles import found_source
from memlore.store.project import Store
from memlore.store.sources import captured_sources, captured_stamp, memory_files
from memlore.system import changed_ns
from memlore.text.dates import date_order, two_readings, zone_mark
from memlore.text.document import decode, read_bytes
from memlore.text.encoding import storable

if TYPE_CHECKING:
    from memlore.index.rows import FileRow

_SHARED = ""
"""The view of the files that every worktree sees."""

# Some file systems count time in steps of two seconds, so a file this fresh may change again and look the same.
_SETTLED_NS = 2_000_000_000
# Files share a transaction for this long. Each commit writes pages of every index, and other writers wait for it.
_TRANSACTION_SECONDS = 0.25
# Splitting this many bytes into terms takes about as long as starting a second process.
_SHARED_FROM = 500_000
# The terms of a longer file are not all held in memory at once. A part of a conversation is shorter.
_LONGEST_PARSED_AHEAD = 600_000

# Where a date dates something: in a heading, at a line's start, or after a field's name.
_DATE_LABEL = r"(?m)^(?:#.{0,200}?|[^\w\n]{0,12}(?:[\w ]{1,20}\**:[* ]+)?)\b(\d\d?[-/]\d\d?[-/]\d{4})"


class _Known(NamedTuple):
    """What the catalog has recorded of a file."""

    file: int
    signature: str
    digest: str
    fault: str | None
    role: str
    scope: str


class _Parsed(NamedTuple):
    """The rows of a file with this `digest`, the reason if it has none, and what the user should be told of it."""

    digest: str
    rows: list["FileRow"]
    fault: str | None
    warning: str = ""


def sync_view(
    connection: sqlite3.Connection,
    view: str,
    sources: Sequence[Source],
    warn: Warn,
    progress: Callable[[str, int, int], None] | None = None,
    until: float = float("inf"),
) -> None:
    """Make the catalog's `view` hold exactly `sources`. Only files that changed are read, and none after `until`."""
    rows = connection.execute(
        "SELECT path, id, signature, digest, fault, role, scope FROM files WHERE view = ?", (view,)
    )
    known = {path: _Known(*rest) for path, *rest in rows}
    # The day of a time depends on the zone, so a file counts as changed when the zone has.
    stale, zone = [], zone_mark()
    for source in sources:
        state = known.pop(os.fsencode(source.path), None)
        if state and (state.role, state.scope) != (source.role, source.scope):
            _drop(connection, [state.file])
            state = None
        if state is None or not state.signature or state.signature != _signature(source.path, zone):
            stale.append((source, state))
        elif state.fault:
            warn(f"Skipped: {state.fault}")
    # A process with a deadline would parse files that it never stores.
    new = [source for source, state in stale if not state and until == float("inf")]
    shared = _worth_sharing(new)
    with closing(_parsed_ahead(filter(shared.__contains__, new), zone)) as ahead, ExitStack() as writing:
        commit_at = 0.0
        for done, (source, state) in enumerate(stale, start=1):
            if time.monotonic() > until:
                break
            signature = _signature(source.path, zone)
            if state and state.digest and state.digest == _read(source.path, zone)[1]:
                _note_signature(connection, state, signature)
                fault = state.fault
            else:
                parsed = next(ahead) if not state and source in shared else None
                if not connection.in_transaction:
                    writing.enter_context(transaction(connection))
                    # A process with a deadline may be ended in the next file, and must not lose this one.
                    commit_at = time.monotonic() + _TRANSACTION_SECONDS if until == float("inf") else 0.0
                fault = _refresh(connection, view, source, signature, zone, warn, parsed)
            if time.monotonic() > commit_at:
                writing.close()
            if fault:
                warn(f"Skipped: {fault}")
            if progress:
                progress("Reading files", done, len(stale))
    _drop(connection, [state.file for state in known.values()])


def sync_captured(
    connection: sqlite3.Connection,
    store: Store,
    warn: Warn,
    progress: Callable[[str, int, int], None] | None = None,
    until: float = float("inf"),
) -> None:
    """Bring the data folder's files into the catalog. With a deadline the newest come first."""
    stamp = captured_stamp(store, time.time_ns() - _SETTLED_NS)
    stamp = stamp and f"{stamp} {zone_mark()}"
    if followed := connection.execute("SELECT value FROM meta WHERE name = 'captured'").fetchone():
        if followed == (stamp,):
            return
        # A file that comes and goes again brings the old stamp back, while the catalog still has its rows.
        connection.execute("DELETE FROM meta WHERE name = 'captured'")
    sources = captured_sources(store)
    sync_view(connection, _SHARED, sources if until == float("inf") else sources[::-1], warn, progress, until)
    faulty = connection.execute("SELECT 1 FROM files WHERE view = ? AND fault IS NOT NULL", (_SHARED,)).fetchone()
    if stamp and not faulty and time.monotonic() <= until:
        connection.execute("INSERT OR REPLACE INTO meta VALUES ('captured', ?)", (stamp,))


def count_unread(connection: sqlite3.Connection, sources: Sequence[Source]) -> int:
    """How many of the data folder's `sources` the catalog has never read."""
    known = {path for (path,) in connection.execute("SELECT path FROM files WHERE view = ?", (_SHARED,))}
    return sum(os.fsencode(source.path) not in known for source in sources)


def drop_lost_views(connection: sqlite3.Connection) -> None:
    """Forget the files of checkouts that were moved or removed."""
    views = [view for (view,) in connection.execute("SELECT DISTINCT view FROM files WHERE view > ''")]
    for view in views:
        if not os.path.isdir(bytes.fromhex(view)):
            _drop(connection, [file for (file,) in connection.execute("SELECT id FROM files WHERE view = ?", (view,))])


def view_of(root: Path) -> str:
    """The view of a checkout. In hex, since a path need not be valid text."""
    return os.fsencode(root).hex()


def with_added_folders(connection: sqlite3.Connection, sources: list[Source]) -> list[Source]:
    """`sources`, and the files in the folders that the user had indexed with `--source`."""
    listed = {source.path for source in sources}
    added = {path for folder in _added_folders(connection) for path in memory_files(Path(folder))} - listed
    return sources + [found_source(path, "private") for path in sorted(added) if not path.is_symlink()]


def add_folder(connection: sqlite3.Connection, folder: Path) -> None:
    folders = sorted({*_added_folders(connection), str(folder)})
    connection.execute("INSERT OR REPLACE INTO meta VALUES ('folders', ?)", (json.dumps(folders),))


def _added_folders(connection: sqlite3.Connection) -> list[str]:
    row = connection.execute("SELECT value FROM meta WHERE name = 'folders'").fetchone()
    return list(json.loads(row[0])) if row else []


def _signature(path: Path, zone: str) -> str:
    """Return a text that changes whenever the file does, or "" if the file is missing or too fresh to tell."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if time.time_ns() - (changed := changed_ns(path, status)) < _SETTLED_NS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {changed} {status.st_ino} {zone}"


def _read(path: Path, zone: str) -> tuple[bytes, str, str | None]:
    """Return a file's bytes, their digest, and the reason if it cannot be read."""
    try:
        data = read_bytes(path) or b""
    except StorageError as error:
        return b"", "", storable(str(error))
    return data, blake2b(data, digest_size=16, key=zone.encode()).hexdigest(), None


def _note_signature(connection: sqlite3.Connection, state: _Known, signature: str) -> None:
    """Note the signature of a file whose content is known, so that it need not be read next time."""
    if signature:
        settled = "UPDATE files SET signature = ? WHERE id = ? AND digest = ?"
        connection.execute(settled, (signature, state.file, state.digest))


def _worth_sharing(sources: Sequence[Source]) -> set[Source]:
    """The files to parse ahead. There are none unless a second process would save time."""
    sizes = {}
    for source in sources:
        with suppress(OSError):
            if (size := os.path.getsize(source.path)) <= _LONGEST_PARSED_AHEAD:
                sizes[source] = size
    return set(sizes) if sum(sorted(sizes.values())[:-1]) >= _SHARED_FROM else set()


def _parsed_ahead(sources: Iterable[Source], zone: str) -> Generator[_Parsed, None, None]:
    from memlore.system.second_process import shared_map

    yield from shared_map(partial(_parse_with_keywords, zone), sources)


def _parse_with_keywords(zone: str, source: Source) -> _Parsed:
    from memlore.index.rows import with_keywords

    parsed = _parse(source, *_read(source.path, zone))
    return parsed._replace(rows=with_keywords(parsed.rows))


def _parse(source: Source, data: bytes, digest: str, fault: str | None) -> _Parsed:
    # Most hooks find no file changed, and load no parser.
    from memlore.index.rows import rows_of
    from memlore.store.reader import parse

    try:
        entries = parse(document := decode(data, source.path), source)
    except StorageError as error:
        return _Parsed(digest, [], storable(str(error)))
    warning = "" if all(entry.date for entry in entries) else _unclear_date(document.text, source)
    return _Parsed(digest, rows_of(entries, _name_as_heading(source)), fault, warning)


def _refresh(
    connection: sqlite3.Connection,
    view: str,
    source: Source,
    signature: str,
    zone: str,
    warn: Warn,
    parsed: _Parsed | None,
) -> str | None:
    """Update one file's rows, and return the reason if it cannot be read.

    The caller holds the write lock while the file is read, so that a slower process cannot store an older version.
    """
    from memlore.index.rows import replace_rows

    data, digest, fault = _read(source.path, zone)
    if fault or not parsed or parsed.digest != digest:
        parsed = _parse(source, data, digest, fault)
    if parsed.warning:
        warn(parsed.warning)
    place = (view, os.fsencode(source.path))
    connection.execute(
        """INSERT INTO files(view, path, role, scope, signature, digest, fault) VALUES (?, ?, ?, ?, ?, ?, ?)
           ON CONFLICT(view, path) DO UPDATE SET role = excluded.role, scope = excluded.scope,
             signature = excluded.signature, digest = excluded.digest, fault = excluded.fault""",
        (*place, source.role, source.scope, signature, digest, parsed.fault),
    )
    (file,) = connection.execute("SELECT id FROM files WHERE view = ? AND path = ?", place).fetchone()
    if replace_rows(connection, file, parsed.rows):
        mark_changed(connection)
    return parsed.fault


def _unclear_date(text: str, source: Source) -> str:
    """Return a warning if the file has a date that was left unread because it may mean two days."""
    if source.role in CAPTURED_ROLES and source.role != DOCUMENTS:
        return ""
    readings = next(filter(None, map(two_readings, re.findall(_DATE_LABEL, text))), "")
    if not readings or date_order(text):
        return ""
    return f"In {source.path}, {readings}, and the file's other dates do not tell which. Write the year first."


def _name_as_heading(source: Source) -> str:
    """Return the file's name where it says what the entries are, as risks.md does. memlore's own have titles."""
    return storable(source.path.stem) if source.role in (FOUND, DOCUMENTS) else ""


def _drop(connection: sqlite3.Connection, files: Sequence[int]) -> None:
    for file in files:
        from memlore.index.rows import replace_rows

        with transaction(connection):
            replace_rows(connection, file, [])
            connection.execute("DELETE FROM files WHERE id = ?", (file,))
            mark_changed(connection)
