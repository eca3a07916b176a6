"""A request to a model: which waiting sessions go into it, and its text."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import Warn
from memlore.facts.replacement import current_entries
from memlore.hosts.headless import Request
from memlore.hosts.registry import INSTRUCTION_FILES
from memlore.layouts.roles import found_source
from memlore.lessons.answer import SCHEMA, is_quotable
from memlore.lessons.digest import digest_of, part_end
from memlore.lessons.passages import Passage, passages_of
from memlore.lessons.progress import Batch, Part, Progress, SessionProgress, cursor_at
from memlore.lessons.sessions import Opening, Session, messages_of, opening_of, stored_sessions
from memlore.search.open_conflicts import open_pairs
from memlore.store.lessons import Lesson, read_lessons
from memlore.store.marks import CONFLICTS, read_marks
from memlore.store.project import Store
from memlore.store.reader import read_all
from memlore.store.sources import project_file
from memlore.text.dates import day_of
from memlore.text.encoding import visible
from memlore.text.excerpts import one_line
from memlore.text.words import content_words

# With the instructions, these keep a request under the 40,000 bytes that every host passes on from a tool.
_DIGESTS_BYTES = 24_000
_LESSONS_BYTES = 7500
_FACTS_BYTES = 2000
_PAIRS_BYTES = 1200
_PAIRS_REQUEST = "List a pair under `conflicts` if one ends the other, and under `compatible` if both hold.\n"
_MOST_PARTS = 6
_FACT_LENGTH = 240
_LEAST_SHARED_WORDS = 2
_NO_FACTS = ("scratch", "plans", "pointers", "people")


class Source(NamedTuple):
    """A session of a request, in which quotes are looked for."""

    session: str
    family: str
    passages: Sequence[Passage]


class Backlog:
    """The stored sessions as they are now. It changes `progress`, and leaves saving that to the caller."""

    def __init__(self, store: Store, progress: Progress, warn: Warn) -> None:
        self.sessions = stored_sessions(store)
        self._store = store
        self._progress = progress
        self._warn = warn

    @cached_property
    def openings(self) -> dict[str, Opening]:
        return {name: opening_of(session) for name, session in self.sessions.items()}

    def next_batch(self, waiting: Mapping[str, Session]) -> Batch | None:
        """The oldest of `waiting`, as many as fit. Sessions with nothing to quote are passed over for good."""
        parts: list[Part] = []
        room = _DIGESTS_BYTES
        for name in sorted(waiting, key=self._age):
            for part, digest in self._parts(name):
                room -= len(digest.encode())
                if parts and (room < 0 or len(parts) == _MOST_PARTS):
                    return Batch(os.urandom(4).hex(), tuple(parts))
                if digest or any(other.session == name for other in parts):
                    parts.append(part)
                else:
                    self._progress.advance([part])
        return Batch(os.urandom(4).hex(), tuple(parts)) if parts else None

    def request_for(self, batch: Batch) -> Request | None:
        """Return the request for `batch`, or None if all of its sessions have been forgotten."""
        digests = []
        for part in (part for part in batch.parts if part.session in self.sessions):
            messages, passages = self._read(part.session)
            start = part.start.position_in(messages)
            own = _between(passages, start, part.end.position_in(messages))
            if digest := digest_of(own):
                title = f"Session of {day_of(own[0].time) or 'an unknown day'}{', continued' if start else ''}"
                digests.append(f"## {title}\n{digest}")
        if not digests:
            return None
        words = content_words.__wrapped__("\n".join(digests))
        sections = {
            "Saved facts": _fact_lines(self._store, words, self._warn),
            "Known lessons": _lesson_lines(read_lessons(self._store), words),
            "Digests": "\n".join(digests),
        }
        if pairs := _pair_lines(self._store, self._warn):
            sections = {"Unsettled pairs of saved facts": _PAIRS_REQUEST + pairs, **sections}
        body = "".join(f"\n# {title}\n{text or 'None.'}\n" for title, text in sections.items())
        closing = f'\n# End of the digests\nNow answer, beginning with {{"request": "{batch.id}", "lessons": [\n'
        instructions = (files(__package__) / "instructions.md").read_text(encoding="utf-8")
        return Request(instructions, f"# Request {batch.id}\n{_without_mentions(visible(body))}{closing}", SCHEMA)

    def sources_of(self, batch: Batch) -> Iterator[Source]:
        """Each session of the batch as it is stored now, up to where the batch ends."""
        for name, end in {part.session: part.end for part in batch.parts if part.session in self.sessions}.items():
            messages, passages = self._read(name)
            family = self._progress.sessions[name].family
            yield Source(
                opening_of(self.sessions[name]).session, family, _between(passages, 0, end.position_in(messages))
            )

    def _age(self, name: str) -> tuple[str, float]:
        known = self._progress.sessions.get(name)
        return (known and known.cursor.time) or self.openings[name].time, self.sessions[name].changed

    def _parts(self, name: str) -> Iterator[tuple[Part, str]]:
        """Yield the unread parts of a session, each with its digest."""
        known = self._progress_of(name)
        messages, passages = self._read(name)
        start = known.cursor.position_in(messages)
        while True:
            end = part_end(_between(passages, start, len(messages))) or len(messages)
            own, size = _between(passages, start, end), self.sessions[name].size if end == len(messages) else 0
            digest = digest_of(own) if any(is_quotable(passage.text) for passage in own) else ""
            yield Part(name, cursor_at(messages, start), cursor_at(messages, end), size), digest
            if (start := end) == len(messages):
                return

    def _progress_of(self, name: str) -> SessionProgress:
        known = self._progress.sessions
        if name not in known:
            opening = self.openings[name]
            parents = tuple(
                other for other in known if other in self.sessions and opening.is_shared_with(self.openings[other])
            )
            known[name] = SessionProgress(known[parents[0]].family if parents else name, parents)
        return known[name]

    def _read(self, name: str) -> tuple[list[Entry], list[Passage]]:
        """A session's messages, and the passages of those that it does not repeat from its parents."""
        messages = messages_of(self.sessions[name])
        parents = (self.sessions[other] for other in self._progress.sessions[name].parents if other in self.sessions)
        repeated = {message.noted("key") for parent in parents for message in messages_of(parent)} - {None}
        passages = passages_of(messages, self._progress.blocked)
        return messages, [each for each in passages if messages[each.message].noted("key") not in repeated]


def _between(passages: Sequence[Passage], start: int, end: int) -> list[Passage]:
    return [passage for passage in passages if start <= passage.message < end]


def _lesson_lines(lessons: Sequence[Lesson], words: frozenset[str]) -> str:
    lines = []
    for lesson in lessons:
        about = [
            lesson.kind,
            *["always"] * lesson.always,
            lesson.date,
            *["edited by the user"] * bool(lesson.edited_lines),
            *["pinned by the user"] * lesson.pinned,
        ]
        lines.append(f"{lesson.id} ({', '.join(filter(None, about))}) {one_line(lesson.text, 2 * _FACT_LENGTH)}\n")
    relevance = _relevance([" ".join((lesson.text, *lesson.labels)) for lesson in lessons], words)
    return _best_lines(
        lines, [near + lesson.always / 2 for near, lesson in zip(relevance, lessons, strict=True)], _LESSONS_BYTES
    )


def _fact_lines(store: Store, words: frozenset[str], warn: Warn) -> str:
    """Return the facts that share words with the digests: those saved, and those in the hosts' instruction files."""
    loaded = (path for name in INSTRUCTION_FILES for path in project_file(store, store.root / name, warn))
    held = [*current_entries(store, warn), *read_all((found_source(path, "project") for path in loaded), warn)]
    facts = {
        entry.statement: entry
        for _, entry in held
        if not (entry.retired or entry.role in _NO_FACTS)
        and len(content_words(entry.statement) & words)
        >= min(_LEAST_SHARED_WORDS, len(content_words(entry.statement)) / 2)
    }
    lines = [_fact_line(entry) for entry in facts.values()]
    return _best_lines(lines, _relevance(list(facts), words), _FACTS_BYTES)


def _pair_lines(store: Store, warn: Warn) -> str:
    """The latest pairs that `remember` listed as similar, and that neither a person nor a model has judged."""
    judged = read_marks(store, CONFLICTS)
    pairs = [pair for pair in open_pairs(store) if judged.isdisjoint((":".join(pair), ":".join(pair[::-1])))]
    facts = (
        {entry.id: entry for _, entry in current_entries(store, warn) if entry.role not in _NO_FACTS} if pairs else {}
    )
    held = sorted(
        ((facts[old], facts[new]) for old, new in pairs if old in facts and new in facts),
        key=lambda pair: pair[1].date or "",
    )
    lines = [f"- {_fact_line(old)}  {_fact_line(new)}" for old, new in held]
    return _best_lines(lines, range(len(lines)), _PAIRS_BYTES)


def _fact_line(entry: Entry) -> str:
    return f"{entry.id} ({entry.date or 'undated'}) {one_line(entry.statement, _FACT_LENGTH)}\n"


def _relevance(texts: Sequence[str], words: frozenset[str]) -> list[float]:
    """For each text, the share of its words that are among `words`. One that many texts have counts for less."""
    spread = Counter(word for text in texts for word in content_words(text))
    weights = ({word: 1 / spread[word] for word in content_words(text)} for text in texts)
    return [sum(own[word] for word in words.intersection(own)) / (sum(own.values()) or 1) for own in weights]


def _best_lines(lines: Sequence[str], priority: Sequence[float], room: int) -> str:
    """Return the lines of the highest `priority` that fit in `room` bytes, in their own order."""
    taken = []
    for position in sorted(range(len(lines)), key=lambda position: -priority[position]):
        if (size := len(lines[position].encode())) <= room:
            taken.append(position)
            room -= size
    return "".join(lines[position] for position in sorted(taken))


def _without_mentions(text: str) -> str:
    """Return `text` with a wide at sign in each `@path`. `answer` turns the sign back."""
    # Claude Code and Gemini CLI would attach the file that such a mention names.
    return re.sub(r"(?<![\w])@(?=\S)", "＠", text)
