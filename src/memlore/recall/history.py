"""What a fact said before, and which old texts still state a fact that was replaced."""

from __future__ import annotations

import sqlite3
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.files.document import read_document
from memlore.files.layouts import ARCHIVE
from memlore.files.markup import unescape
from memlore.files.reading import read_all
from memlore.files.sources import Source, Warn, memory_files, project_sources, role_sources
from memlore.files.store import Store
from memlore.index.lookup import Row, Scope, replaced_rows, rows_by_id
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

# Every search compares its candidates with these, so only the latest replacements are looked for.
_LATEST_REPLACED = 200
_QUOTED_CHARACTERS = 120
# A text is read closely when it has this share of a fact's words: its subject and value, if not its verb.
_LIKELY_SHARE = 0.6


@dataclass(frozen=True)
class Version:
    """One wording of a fact. It held from `date` to `until`, which is None while it is `current`."""

    id: str
    text: str
    date: str | None
    until: str | None
    current: bool


def kept_entries(store: Store, warn: Warn) -> list[tuple[Source, Entry]]:
    """The entries of every role, straight from disk."""
    sources = {source.path: source for role in store.layout for source in role_sources(store, role, warn)}
    return read_all(sources.values(), warn)


def archived_entries(store: Store, warn: Warn) -> list[tuple[Source, Entry]]:
    """The replaced entries that are in the shared archive or the private one."""
    folder = store.archive_folder(private=False)
    shared = [source for source in project_sources(store, warn) if source.path.is_relative_to(folder)]
    private = [Source(path, ARCHIVE, "fact", "private") for path in memory_files(store.archive_folder(private=True))]
    return [(source, entry) for source, entry in read_all([*shared, *private], warn) if entry.noted("replaced")]


def history_of(store: Store, entry_id: str, warn: Warn) -> list[Version]:
    """The versions of the fact that has or had this id, oldest first. Empty when it was never replaced."""
    entries = [entry for _, entry in (*archived_entries(store, warn), *kept_entries(store, warn))]
    chain = _chain_through(entry_id, [entry for entry in entries if entry.noted("replaced")])
    if not chain:
        return []
    ids = {identity for entry in chain for identity in _ids(entry)}
    current = {entry.id: entry for entry in entries if entry.id in ids and not entry.noted("replaced")}
    steps = _steps_to_the_end(chain, set(current))
    chain.sort(key=lambda entry: (entry.noted("replaced") or "", -steps.get(entry.noted("by") or "", 0), entry.line))
    return [
        Version(entry.id, entry.statement, entry.date, until := entry.noted("replaced"), not (until or entry.retired))
        for entry in (*chain, *current.values())
    ]


def _chain_through(entry_id: str, replaced: Sequence[Entry]) -> list[Entry]:
    """The replaced entries that lead to an id or from it, in any number of steps."""
    naming = defaultdict(list)
    for position, entry in enumerate(replaced):
        for identity in _ids(entry):
            naming[identity].append(position)
    found, waiting = set(), [entry_id]
    while waiting:
        for position in naming.pop(waiting.pop(), ()):
            found.add(position)
            waiting += _ids(replaced[position])
    return [replaced[position] for position in sorted(found)]


def _ids(entry: Entry) -> set[str]:
    return {identity for identity in (entry.id, entry.noted("was"), entry.noted("by")) if identity}


def _steps_to_the_end(chain: Sequence[Entry], current: set[str]) -> dict[str, int]:
    """For each id, how many replacements followed it. Dates alone cannot order the changes of one day."""
    earlier = {entry.noted("was") for entry in chain}
    ends = current | {entry.noted("by") or "" for entry in chain if entry.noted("by") not in earlier}
    before = defaultdict(list)
    for entry in chain:
        before[entry.noted("by") or ""].append(entry.noted("was") or entry.id)
    steps, waiting = dict.fromkeys(ends, 0), deque(ends)
    while waiting:
        later = waiting.popleft()
        for identity in before[later]:
            if identity not in steps:
                steps[identity] = steps[later] + 1
                waiting.append(identity)
    return steps


class Outdated:
    """Finds replaced facts in texts. Each fact is its old text, the day it was replaced, and the current text or ""."""

    def __init__(self, replaced: Sequence[tuple[str, str, str]]) -> None:
        self._replaced = [(old, day, current) for old, day, current in replaced if old != current]

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        """Each fact under the words that its change took away, or under all its words if it took none."""
        positions = defaultdict(list)
        for position, (old, _, current) in enumerate(self._replaced):
            for word in content_words(old) - content_words(current) or content_words(old):
                positions[word].append(position)
        return dict(positions)

    def reason(self, text: str, date: str | None) -> str | None:
        """Says so when `text`, written on `date`, states one of the facts as it was."""
        if not self._replaced:
            return None
        words = content_words(text)
        for position in sorted({position for word in words for position in self._by_word.get(word, ())}):
            old, day, current = self._replaced[position]
            wanted = content_words(old)
            if (date or "")[:10] > day or len(wanted & words) < _LIKELY_SHARE * len(wanted):
                continue
            # Its tables take a while to load, and most searches never get here.
            from memlore.text.claims.repeats import repeats

            if repeats(text, old, current):
                return f"replaced on {day}" + (current and f" by: {one_line(current, _QUOTED_CHARACTERS)}")
        return None


def outdated_for(connection: sqlite3.Connection, view: str) -> Outdated:
    """The latest replaced facts that a checkout sees."""
    rows = [row for row in replaced_rows(connection, view, _LATEST_REPLACED) if not row.piece]
    lines_of = cache(_lines)
    noted = [dict(unescape(lines_of(row.path)[row.line - 1 : row.line])[1]) for row in rows]
    successors = {pairs.get("was", ""): pairs.get("by", "") for pairs in reversed(noted)}
    scope = Scope(view)

    @cache
    def current(identity: str) -> str:
        seen = {""}
        while identity not in seen:
            if found := rows_by_id(connection, scope, identity):
                return _statement(found[0])
            seen.add(identity)
            identity = successors.get(identity, "")
        return ""

    def holds_again(pairs: Mapping[str, str]) -> bool:
        return bool(pairs.get("was") and rows_by_id(connection, scope, pairs["was"]))

    return Outdated(
        [
            (_statement(row), row.until or "", current(pairs.get("by", "")))
            for row, pairs in zip(rows, noted, strict=True)
            if not holds_again(pairs)
        ]
    )


def _lines(path: Path) -> list[str]:
    try:
        return read_document(path).lines
    except StorageError:
        return []


def _statement(row: Row) -> str:
    """The catalog has a record as its title and one line for each field."""
    title, *lines = row.text.split("\n")
    fields = tuple((name, value) for name, _, value in (line.partition(": ") for line in lines))
    record = Entry(row.id, row.role, "record", row.kind, row.origin, row.text, row.line, row.line, fields=fields)
    return record.statement if title == row.heading else row.text
