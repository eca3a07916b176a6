"""`import`: transcripts through the same pipeline as hooks, and chat logs, documents, mail and git history."""

from __future__ import annotations

import json
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from memlore.capture.copies import Owner, Owners, as_inherited, note_parent
from memlore.capture.event_filter import EventFilter, SafeEvent
from memlore.capture.recorder import Recorder, lazy_turn_recorder
from memlore.capture.session_cursor import Counts
from memlore.embeddings.space import Progress
from memlore.entry import short_hash
from memlore.errors import LockTimeoutError, StorageError, Warn
from memlore.events import PROMPT, REPLY, STANDS, Event
from memlore.hosts.past_sessions import unknown_format
from memlore.hosts.registry import HOSTS
from memlore.hosts.transcripts import Tally, is_sqlite
from memlore.importers import chat_exports, chat_logs, documents, perpetual_memory
from memlore.importers.commits import commits_of, head_of
from memlore.importers.conversations import Chats
from memlore.importers.filtered_events import (
    LONGEST_READ_AHEAD,
    Filtered,
    ReadAhead,
    filtered_events,
    read_ahead,
    version_of,
)
from memlore.importers.formats import FORMATS, read_events
from memlore.importers.mail import mails_of
from memlore.importers.origins import EXPORT, GIT, MAIL, PERPETUAL, Origin
from memlore.importers.recording import Recording
from memlore.store.blocklist import BlocklistFile
from memlore.store.conversations import Message, conversation_paths
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.state_folder import STATES
from memlore.store.working_state import STATE_FILE, read_state_file
from memlore.store.writes import overwrite_without_sync
from memlore.system.second_process import shared_map
from memlore.text.excerpts import counted

T = TypeVar("T")
_Batch = list[tuple[str, SafeEvent]]

_IMPORTED_FILE = "imported.json"
# A transcript that was imported under another value is read once more, for what has been learned to read in it since.
_READING = "opencode 2"
# The capture lock is free between batches, and at most two are in memory.
_BATCH = 1000
# Short transcripts are read under one lock and saved together, up to this many, this size and a batch of events.
_GROUP_FILES, _GROUP_BYTES = 50, 500_000
# Reading this much takes about as long as starting a second process.
_SHARED_FROM = 3_000_000


@dataclass
class Imported:
    """What an import added. `broken` and `unknown` count lines, and `skipped` names files with the reason."""

    files: int = 0
    unchanged: int = 0
    sessions: int = 0
    messages: int = 0
    findings: int = 0
    documents: int = 0
    commits: int = 0
    broken: int = 0
    unknown: int = 0
    skipped: list[str] = field(default_factory=list)


class Importer:
    """Imports into one store. An origin that has not changed is not read again, and nothing is stored twice."""

    def __init__(self, store: Store, warn: Warn, progress: Progress | None) -> None:
        self.result = Imported()
        self._store = store
        self._warn = warn
        self._progress = progress
        self._blocklist = BlocklistFile(store)
        self._withheld_at_start = self._blocklist.now()
        self._filter = EventFilter(store, live=False)
        self._recording = Recording(store, warn)
        self._sessions: set[str] = set()
        self._copies: dict[str, list[tuple[Owner, Event]]] = {}
        self._done = self._total = 0
        stored = read_json(store.make_data_dir() / _IMPORTED_FILE)
        self._versions: dict[str, str] = stored if isinstance(stored, dict) else {}

    def run(self, origins: Sequence[Origin]) -> Imported:
        """Import `origins`, and return what was added."""
        self._total = sum(origin.size for origin in origins)
        groups = list(_groups(origins))
        try:
            with closing(self._read_ahead(groups)) as reading:
                for group, read in zip(groups, reading, strict=True):
                    self._import_group(group, read)
        finally:
            self._recording.close()
            overwrite_without_sync(self._store.data_dir / _IMPORTED_FILE, json.dumps(self._versions))
        self.result.messages += self._recording.messages
        self.result.findings += self._recording.findings
        self.result.sessions = len(self._sessions | self._recording.sessions)
        return self.result

    def _read_ahead(self, groups: Sequence[list[Origin]]) -> Generator[dict[Origin, ReadAhead], None, None]:
        """Yield the changed transcripts of each group, where there are enough for a second process to help."""
        jobs = [list(filter(self._can_read_ahead, group)) for group in groups]
        if sum(sorted(origin.size for job in jobs for origin in job)[:-1]) < _SHARED_FROM:
            return ({} for _ in groups)
        return shared_map(partial(read_ahead, self._filter), jobs)

    def _can_read_ahead(self, origin: Origin) -> bool:
        with suppress(OSError):
            if origin.format in HOSTS and not origin.problem and origin.size <= LONGEST_READ_AHEAD:
                return version_of(origin.path) != self._versions.get(_name_of(origin))
        return False

    def _import_group(self, group: Sequence[Origin], read: dict[Origin, ReadAhead]) -> None:
        for origin in group:
            with self._skipping_faults():
                self._import_if_changed(origin, read.pop(origin, None))
            self._done += origin.size
        with self._skipping_faults():
            self._recording.save()
        self._report(0)

    @contextmanager
    def _skipping_faults(self) -> Iterator[None]:
        """Note a file that cannot be read or written as skipped, and go on."""
        try:
            yield
        except LockTimeoutError:
            raise
        except (StorageError, OSError) as error:
            # A full disk is no fault of the file, and the next one would fail too.
            if str(self._store.data_dir) in str(error):
                raise
            self.result.skipped.append(str(error))

    def _import_if_changed(self, origin: Origin, read: ReadAhead | None) -> None:
        if origin.problem:
            self.result.skipped.append(origin.problem)
            return
        name = _name_of(origin)
        version = {GIT: head_of, PERPETUAL: perpetual_memory.version_of}.get(origin.format, version_of)(origin.path)
        if version == self._versions.get(name, ""):
            self.result.unchanged += bool(version)
            return
        # The file may have grown since, and a subagent may have begun in another folder than its session.
        is_valid = read and read.version == version and self._filter.adopt(read.first_folders)
        self._import(origin, self._versions.get(name, ""), read if is_valid else None)
        self._recording.after_save(partial(self._note_imported, name, version))

    def _note_imported(self, name: str, version: str) -> None:
        self._versions[name] = version
        self.result.files += 1

    def _import(self, origin: Origin, version: str, read: ReadAhead | None) -> None:
        tally = read.tally if read else Tally()
        if origin.format == GIT:
            self.result.commits += self._add_messages(
                commits_of(origin.path, version, self._filter.exclusions.cover_path)
            )
        elif origin.format == PERPETUAL:
            self.result.findings += perpetual_memory.import_table(self._store, origin.path, self._warn)
        elif origin.format == MAIL:
            self.result.documents += self._add_messages(mails_of(origin.path))
        elif origin.format == EXPORT:
            self.result.messages += self._add_messages(self._exported_messages(origin))
        elif origin.format == "chat":
            self.result.messages += self._add_messages(self._chat_messages(origin, tally))
        elif origin.format in FORMATS:
            self._import_transcript(
                origin, read.events if read else filtered_events(origin, self._filter, tally), tally
            )
        else:
            text = documents.document_text(origin.path)
            with self._store.capture_lock():
                self.result.documents += documents.keep_document(self._store, origin.path, text)
        self.result.broken += tally.broken
        self.result.unknown += tally.unknown
        if tally.broken:
            self._warn(f"{origin.path} has {counted(tally.broken, 'broken line')}; the rest was read.")

    def _import_transcript(self, origin: Origin, events: Iterable[Filtered], tally: Tally) -> None:
        if not self._record_transcript(origin, iter(events), tally) and tally.is_mostly_unread():
            raise StorageError(unknown_format(origin.path))
        if self._take_from_forks():
            self._record_transcript(origin, filtered_events(origin, self._filter, again := Tally()), again)

    def _record_transcript(self, origin: Origin, events: Iterator[Filtered], tally: Tally) -> bool:
        """Record a transcript's events, and say whether it has any. `_copies` gets those that other sessions had."""
        opening = list(islice(events, 1))
        events = chain(opening, events)
        events = events if is_sqlite(origin.path) else self._noting_parent(events)
        filtered = ((event.session, kept) for event, kept in self._allowed(events) if kept)
        counts: dict[str, Counts] = {}
        self._copies = {}
        written = datetime.fromtimestamp(min(max(origin.path.stat().st_mtime, 0), time.time())).astimezone()
        for batch, timed in _dated(_batches(filtered), written.isoformat(timespec="seconds")):
            self._record(batch, origin.format, counts, list(counts) if len(batch) < _BATCH else None, timed=timed)
            # The end of a file can wait for the next one's, unless it changes what other sessions have.
            if self._recording.unsaved_events >= _BATCH or self._copies or self._recording.changes_other_sessions:
                self._recording.save()
                # A compressed file is longer than its size.
                self._report(min(tally.position, origin.size))
        return bool(opening)

    def _noting_parent(self, events: Iterable[Filtered]) -> Iterator[Filtered]:
        """Yield one session's events, and note its parent and the turns it inherits if they begin with another's."""
        parent, inherited = "", list[Event]()
        for filtered in events:
            event = filtered.event
            if parent not in ("", event.session) and not event.copied and not self._filter.covers(event.session):
                note_parent(self._store, event.session, short_hash(parent))
            parent = event.session if event.copied else ""
            if event.copied:
                inherited += filter(None, [as_inherited(event, "")])
            while inherited and not event.copied:
                turn = inherited.pop(0)._replace(session=event.session)
                yield Filtered(turn, self._filter.filter(turn))
            yield filtered

    def _allowed(self, events: Iterable[Filtered]) -> Iterator[Filtered]:
        """Yield the events of the sessions that may be captured. The others' are kept from their forks too."""
        owners = Owners(self._store)
        for filtered in events:
            if not self._filter.covers((event := filtered.event).session):
                owners.save()
                yield filtered
            elif not (event.copied or event.type == STANDS or self._filter.exclusions.cover_project):
                self._recording.save()
                owners.claim(event, event.session)
        owners.save()

    def _take_from_forks(self) -> bool:
        """Where a fork was read before its parent, take the history that they share out of it. Say whether any was."""
        taken = False
        for session, shared in self._copies.items():
            # A fork adds something, or its host would not have written it.
            is_parent = not conversation_paths(self._store, session)
            own = [(owner, event) for owner, event in shared if not event.copied and (is_parent or owner.copied)]
            with self._store.capture_lock():
                owners, turns = Owners(self._store), lazy_turn_recorder(self._store, self._warn)
                for fork in self._sessions_with({owner.session for owner, _ in own}):
                    events = [event for owner, event in own if owner.session == short_hash(fork)]
                    recorder = Recorder(self._store, fork, turns, live=False, owners=owners)
                    recorder.take_out({event.mark for event in events})
                    recorder.save()
                    for event in events:
                        owners.claim(event, session, anyway=True)
                    owners.save()
                    note_parent(self._store, session, "")
                    note_parent(self._store, fork, short_hash(session))
                    taken = True
        return taken

    def _sessions_with(self, hashes: set[str]) -> list[str]:
        """The stored sessions whose ids have these hashes."""
        files = (path for each in hashes for path in self._store.data_dir.glob(f"{STATES}/*-{each[:8]}/{STATE_FILE}"))
        return [read_state_file(path).session for path in files]

    def _record(
        self, batch: _Batch, host: str, counts: dict[str, Counts], sessions_to_end: list[str] | None, *, timed: bool
    ) -> None:
        """Record one batch. `sessions_to_end` is None except for a file's last batch, which closes open turns."""
        named = dict.fromkeys([*(sessions_to_end or ()), *(session for session, _ in batch)])
        self._recording.begin(named)
        self._recording.unsaved_events += len(batch)
        sessions = [session for session in named if not self._filter.covers(session)]
        # A `forget` may have run since the batch was filtered.
        if self._blocklist.now() is not self._withheld_at_start:
            batch = [(name, self._filter.without_forgotten(item)) for name, item in batch]
        recorders = {name: self._recording.recorder(name) for name in sessions}
        for session, item in (pair for pair in batch if pair[0] in recorders):
            recorders[session].cursor.host = recorders[session].cursor.host or host
            recorders[session].record(item, counts.setdefault(session, {}))
        for session, recorder in recorders.items():
            if recorder.copies:
                self._copies.setdefault(session, []).extend(
                    (owner, event._replace(text="", output="")) for owner, event in recorder.copies
                )
            if sessions_to_end is not None and recorder.is_in_backlog(counts.get(session, {})):
                recorder.end_backlog(counts[session])
            # Hooks will see the end of a turn that is still going on.
            if sessions_to_end is not None and not recorder.cursor.live:
                recorder.end_turn()
        for recorder in recorders.values():
            # A file's time may be that of a copy, which must not pass for where the work left off.
            self._recording.add(recorder, with_state=timed or recorder.cursor.live)

    def _chat_messages(self, origin: Origin, tally: Tally) -> Iterator[tuple[str, Message]]:
        read = partial(read_events, origin.path, origin.format)
        for event in chat_logs.dated(read(tally), read, origin.path, self._warn):
            if event.type in (PROMPT, REPLY):
                self._sessions.add(event.session)
                role = "user" if event.type == PROMPT else "assistant"
                yield event.session, Message(role, event.text, event.speaker, event.time, event.ref)

    def _exported_messages(self, origin: Origin) -> Iterator[tuple[str, Message]]:
        for session, message in chat_exports.exported_messages(origin.path, self._warn):
            self._sessions.add(session)
            yield session, message

    def _add_messages(self, messages: Iterable[tuple[str, Message]]) -> int:
        chats = Chats(self._store, whole=True)
        return sum(len(chats.add(batch)) for batch in _batches(messages))

    def _report(self, position: int) -> None:
        if self._progress and self._total:
            self._progress("Importing", min(self._done + position, self._total), self._total)


def _name_of(origin: Origin) -> str:
    """The name under which an origin's version is noted."""
    return short_hash(str(origin.path), origin.format, *[_READING] * (origin.format in HOSTS))


def _dated(batches: Iterable[_Batch], written: str) -> Iterator[tuple[_Batch, bool]]:
    """Each batch, and whether the transcript has told a time so far.

    An event without a time takes its neighbour's, or else the time when its file was `written`.
    """
    latest = ""
    for batch in batches:
        latest = latest or next((item.event.time for _, item in batch if item.event.time), "")
        dated = []
        for session, item in batch:
            latest = item.event.time or latest
            timed = item if item.event.time else item._replace(event=item.event._replace(time=latest or written))
            dated.append((session, timed))
        yield dated, bool(latest)


def _groups(origins: Iterable[Origin]) -> Iterator[list[Origin]]:
    """Yield short transcripts that follow each other in one list, and every other origin in a list of its own."""
    group: list[Origin] = []
    for origin in origins:
        is_full = len(group) == _GROUP_FILES or sum(each.size for each in (*group, origin)) > _GROUP_BYTES
        if group and (is_full or origin.format not in HOSTS or group[0].format not in HOSTS):
            yield group
            group = []
        group.append(origin)
    yield group


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Yield `items` in lists of `_BATCH`. The last list is always shorter, and so may be empty."""
    rest = iter(items)
    while len(batch := list(islice(rest, _BATCH))) == _BATCH:
        yield batch
    yield batch
