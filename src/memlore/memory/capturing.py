"""The verbs for captured memory. Their modules load on first use, so that a search starts quickly."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memlore.errors import InputError, NotFoundError
from memlore.files import working_state as headings
from memlore.files.intake import Intake
from memlore.files.layouts import FINDINGS
from memlore.files.reading import read_role
from memlore.files.tool_cache import CACHED_FROM, cache_output, expire_outputs, safe_output
from memlore.files.withheld import withhold
from memlore.files.working_state import STATE_FILE, read_state, state_folder
from memlore.index.lookup import Row, Scope
from memlore.memory.opened import Folder, Opened
from memlore.recall.filters import check_limit
from memlore.recall.query import parse_query
from memlore.recall.resuming import with_life_signs
from memlore.recall.search import Search, search
from memlore.reports import FoundFinding, Offloaded, OpenPlan, State
from memlore.semantic.client import wake
from memlore.text.controls import storable
from memlore.text.words import overlap

if TYPE_CHECKING:
    from memlore.capture.importing import Imported
    from memlore.capture.origins import Origin

Texts = str | Sequence[str]

_LESSON_KINDS = ("decision", "learning", "pattern", "gotcha", "issue")
_RIVALS = 10


class Capturing(Opened):
    def add_conversation(self, session: str, messages: Iterable[Mapping[str, object]]) -> int:
        """Store a conversation, and count the messages that were new.

        Each message has a `role` and a `text`, and may have a `speaker`, a `time` and a `ref`.
        """
        from memlore.capture.chats import add_conversation

        return add_conversation(self._store, session, messages, self._warn)

    def import_files(self, paths: Folder | Iterable[Folder]) -> Imported:
        """Import transcripts, chat logs, documents, e-mail and folders of them. Nothing is stored twice.

        Keyword search works when this returns. Vectors fill in behind, or with `index`.
        """
        from memlore.capture.origins import origins_in

        given = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
        origins, skipped = origins_in(self._store, [Path(path).expanduser().resolve() for path in given], self._warn)
        result = self._import(origins)
        result.skipped[:0] = skipped
        return result

    def import_history(self) -> Imported:
        """Import this project's past agent sessions and its commits."""
        from memlore.capture.origins import history_of

        return self._import(history_of(self._store))

    def capture(
        self,
        text: str,
        *,
        agent: str | None = None,
        task_id: str | None = None,
        category: str | None = None,
        dedup_threshold: float | None = None,
    ) -> dict[str, object]:
        """Store a finding, unless memory holds it already. The result is the JSON of `memlore capture`."""
        from memlore.capture.notes import all_findings, keep_note, read_note

        # A redaction is told each time, and `_warn` says each thing once.
        note = read_note(text, agent, task_id, category, dedup_threshold, self._on_warning)
        rows = self._lessons(note.finding.what, Scope(self._index.view, _LESSON_KINDS), _RIVALS)
        said = {entry.id: entry.statement for entry in all_findings(self._store, self._warn)} if rows else {}
        return keep_note(self._store, note, [said.get(row.id, row.text) for row in rows], self._similarity, self._warn)

    def findings(self, query: str, limit: int = 10) -> list[FoundFinding]:
        """The findings that best answer `query`."""
        from memlore.capture.notes import all_findings, timestamp_of

        if not isinstance(query, str) or not query.strip():
            raise InputError("The query is empty.")
        rows = self._lessons(query, Scope(self._index.view, roles=(FINDINGS,)), check_limit(limit))
        known = {entry.id: entry for entry in all_findings(self._store, self._warn)}
        entries = [known[row.id] for row in rows if row.id in known]
        similarities = self._similarity(storable(query), [entry.statement for entry in entries])
        found = [
            FoundFinding(
                entry.id, entry.statement, entry.kind, entry.field("agent"), entry.field("task id"),
                timestamp_of(entry), round(similarity, 3),
            )
            for entry, similarity in zip(entries, similarities, strict=True)
        ]  # fmt: skip
        return sorted(found, key=lambda finding: -finding.similarity)

    def capture_stats(self) -> dict[str, object]:
        """The findings counted, as `memlore capture --stats` prints them."""
        from memlore.capture.notes import statistics

        self._record_waiting()
        return statistics(self._store, self._warn)

    def pause(self, paused: bool = True) -> None:
        """Switch automatic capture off, or on again. What happens meanwhile stays out of later imports too."""
        withhold(self._store, "pause" if paused else "resume", time.time())

    def offload(self, output: str) -> Offloaded:
        """Cache tool output of more than 1,000 characters for a week."""
        safe = safe_output(output)
        expire_outputs(self._store)
        path = str(cache_output(self._store, safe)) if len(safe) > CACHED_FROM else None
        return Offloaded(safe[:CACHED_FROM], path, len(safe))

    def state(
        self,
        session: str | None = None,
        *,
        task: str | None = None,
        topic: Texts = (),
        fact: Texts = (),
        pending: Texts = (),
        process: str | None = None,
        pid: int | None = None,
        plan: Texts = (),
        done: Texts = (),
    ) -> State:
        """Add to a session's working state, by default the one that was active last, and return it.

        `plan` adds to plans.md. `done` ticks off the plan, waiting decision or process with these words or this id.
        """
        from memlore.capture.stating import add_to_state, close_in_state, current_session
        from memlore.capture.tracking import process_item
        from memlore.upkeep.drafting import Request
        from memlore.upkeep.plans import tick_plan
        from memlore.upkeep.remembering import remember

        self._record_waiting()
        intake, store = Intake(), self._store
        session = intake.name(session, "The session's id") if session else current_session(store)
        started = [process_item(intake.text(process or "process", "The process"), pid)] if process or pid else []
        given = {headings.TASK: () if task is None else task, headings.TOPICS: topic, headings.FACTS: fact}
        items = {name: _admitted(intake, texts) for name, texts in {**given, headings.PENDING: pending}.items()}
        plans, finished = _admitted(intake, plan), _admitted(intake, done)
        unknown = [
            words
            for words in finished
            if not (tick_plan(store, words, self._warn) or close_in_state(store, session, words))
        ]
        if started or any(items.values()):
            add_to_state(store, session, {**items, headings.PROCESSES: started})
        for text in plans:
            remember(store, Request(text, "plans", origin="agent"), self._warn)
        for notice in intake.notice():
            self._on_warning(notice)
        if unknown:
            raise NotFoundError(
                f"No open plan, waiting decision or process has {' or '.join(map(repr, unknown))}. `state` lists them. "
                "Anything else that you gave is saved."
            )
        return self._state_of(session)

    def _state_of(self, session: str) -> State:
        state = read_state(self._store, session)
        lists = with_life_signs(state)
        plans = [entry for _, entry in read_role(self._store, "plans", self._warn) if not entry.done]
        return State(
            session, str(state_folder(self._store, session) / STATE_FILE), state.task, lists[headings.PLAN],
            lists[headings.PENDING], lists[headings.PROCESSES], lists[headings.FACTS], lists[headings.FILES],
            lists[headings.COMMANDS], lists[headings.TOPICS], lists[headings.EXCHANGES],
            [OpenPlan(entry.id, entry.text) for entry in plans],
        )  # fmt: skip

    def _import(self, origins: Sequence[Origin]) -> Imported:
        from memlore.capture.importing import Importer
        from memlore.lessons.runbook import count_sessions

        result = Importer(self._store, self._warn, self._index.progress).run(origins)
        count_sessions(self._store)
        with self._reading():
            self._index.read(lambda _: None)
        wake(self._store.home, self._index.space)
        return result

    def _lessons(self, query: str, scope: Scope, limit: int) -> list[Row]:
        with self._reading():
            return [item.row for item in search(self._index, Search(parse_query(storable(query)), scope, limit)).ranked]

    def _similarity(self, text: str, others: Sequence[str]) -> list[float]:
        """By meaning, and by words where the model cannot be had or cannot read the text."""
        with self._turn:
            cosines = self._index.vectors(lambda engine, space: engine.compare(space, text, others))
        pairs = zip(cosines or [0.0] * len(others), others, strict=True)
        return [cosine or overlap(text, other) for cosine, other in pairs]


def _admitted(intake: Intake, texts: Texts) -> list[str]:
    admitted = [intake.text(text, "An item") for text in ([texts] if isinstance(texts, str) else texts)]
    if not all(admitted):
        raise InputError("An item is empty. Nothing was changed.")
    return admitted
