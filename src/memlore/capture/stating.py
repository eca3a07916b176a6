"""`state`: what an agent adds to its working state itself, since no hook can see it."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from memlore.capture.tracking import set_task
from memlore.files import working_state as headings
from memlore.files.store import Store
from memlore.files.working_state import WorkingState, read_state, read_state_file, state_files, write_state
from memlore.text.words import plain_form

_WITHOUT_HOOKS = "default"


def current_session(store: Store) -> str:
    """The session that was active last. That is the caller's, whose hooks have just run."""
    return next((read_state_file(path).session for path in state_files(store, 1)), "") or _WITHOUT_HOOKS


def add_to_state(store: Store, session: str, items: Mapping[str, Sequence[str]]) -> None:
    """Add redacted items to the lists with these headings."""
    with store.capture_lock():
        state = read_state(store, session)
        for heading, texts in items.items():
            for text in texts:
                set_task(state, text) if heading == headings.TASK else state.add(heading, text)
        _save(store, state)


def close_in_state(store: Store, session: str, words: str) -> bool:
    """Remove the waiting decisions, steps and processes that hold `words`, and say whether there were any."""
    with store.capture_lock():
        state = read_state(store, session)
        before = state.render()
        for heading in (headings.PENDING, headings.PLAN, headings.PROCESSES):
            state.lists[heading] = [item for item in state.lists[heading] if plain_form(words) not in plain_form(item)]
        if changed := state.render() != before:
            _save(store, state)
    return changed


def _save(store: Store, state: WorkingState) -> None:
    state.updated = time.time()
    write_state(store, state)
