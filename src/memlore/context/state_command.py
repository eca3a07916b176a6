"""`state`: what an agent adds to its working state and the project's plans, since no hook can see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memlore.capture.live_sessions import callers_session
from memlore.capture.working_state import add_to_state, close_in_state, process_item
from memlore.context.working_state import with_process_status
from memlore.errors import InputError, NotFoundError, Warn
from memlore.facts.drafts import Request
from memlore.facts.edit import tick_plan
from memlore.facts.remember import remember
from memlore.redaction.redact import Intake
from memlore.results import OpenPlan, State
from memlore.store import working_state as headings
from memlore.store.project import Store
from memlore.store.reader import read_role
from memlore.store.state_folder import state_folder
from memlore.store.working_state import STATE_FILE, read_state

_Texts = str | Sequence[str]


class StateChange(NamedTuple):
    """The arguments of `Memory.state`."""

    task: str | None
    topic: _Texts
    fact: _Texts
    pending: _Texts
    process: str | None
    pid: int | None
    plan: _Texts
    done: _Texts


def change_state(store: Store, session: str | None, change: StateChange, warn: Warn, notify: Warn) -> str:
    """Apply `change`, and return the session that it went to. `notify` is told of each redaction."""
    intake = Intake()
    task, topic, fact, pending, process, pid, plan, done = change
    session = intake.name(session, "The session's id") if session else callers_session(store)
    started = [process_item(intake.text(process or "process", "The process"), pid)] if process or pid else []
    given = {headings.TASK: () if task is None else task, headings.TOPICS: topic, headings.FACTS: fact}
    items = {name: _redacted(intake, texts) for name, texts in {**given, headings.PENDING: pending}.items()}
    plans, finished = _redacted(intake, plan), _redacted(intake, done)
    unknown = [
        words for words in finished if not (tick_plan(store, words, warn) or close_in_state(store, session, words))
    ]
    if started or any(items.values()):
        add_to_state(store, session, {**items, headings.PROCESSES: started})
    for text in plans:
        remember(store, Request(text, "plans", origin="agent"), warn)
    for notice in intake.notice():
        notify(notice)
    if unknown:
        raise NotFoundError(
            f"No open plan, waiting decision or process has {' or '.join(map(repr, unknown))}. `state` lists them. "
            "Anything else that you gave is saved."
        )
    return session


def state_of(store: Store, session: str, warn: Warn) -> State:
    """Return the session's working state with the project's open plans."""
    state = read_state(store, session)
    lists = with_process_status(state)
    plans = [entry for _, entry in read_role(store, "plans", warn) if not entry.done]
    return State(
        session, str(state_folder(store, session) / STATE_FILE), state.task, lists[headings.PLAN],
        lists[headings.PENDING], lists[headings.PROCESSES], lists[headings.FACTS], lists[headings.FILES],
        lists[headings.COMMANDS], lists[headings.TOPICS], lists[headings.EXCHANGES],
        [OpenPlan(entry.id, entry.text) for entry in plans],
    )  # fmt: skip


def _redacted(intake: Intake, texts: _Texts) -> list[str]:
    redacted = [intake.text(text, "An item") for text in ([texts] if isinstance(texts, str) else texts)]
    if not all(redacted):
        raise InputError("An item is empty. Nothing was changed.")
    return redacted
