"""What a hook does at each moment, whatever the host: record first, then recall."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memlore.capture.admission import Admission
from memlore.capture.cleaning import safe_id
from memlore.capture.live import Delivery, admit_payload, deliver, recording
from memlore.errors import InputError, LockTimeoutError, NoStoreError
from memlore.files.creation import is_trusted
from memlore.files.given import is_first_scope
from memlore.files.sources import Warn
from memlore.files.spool import OUTBOX, waiting
from memlore.files.store import Store, find_store
from memlore.hosts import calls
from memlore.hosts.calls import HookCall
from memlore.hosts.injecting import Injector, Notes
from memlore.hosts.prompt import Prompt
from memlore.transcripts.events import ASIDE, PROMPT, SESSION_END, TURN_END, Event

# Whoever holds a lock longer than this records the event later. Hosts allow a session's end only a second.
_LOCK_SECONDS = 1.0
_LOCK_SECONDS_AT_END = 0.2
# These hosts have no hook after a compaction, so the next one that reaches the model restores.
_WITHOUT_RESTORE = ("gemini", "cursor")
# These run the project's hook and the user's, also when they are the same.
_RUNNING_BOTH_SCOPES = ("codex", "cursor")


def respond(call: HookCall, host: str, for_user: bool, fault: Warn) -> str:
    """Record what `call` brings, and give the context for the model, which may be empty.

    `for_user` says that the hook is in the user's settings and not the project's.
    """
    call = call._replace(session=safe_id(call.session))
    host, prompt = call.format or host, Prompt(call)
    store = _trusted_store(call.folder, fault)
    if store and host in _RUNNING_BOTH_SCOPES and not is_first_scope(store, call.session, call.event_name, for_user):
        return ""
    injector = Injector(store, call, prompt, host, fault)
    if store and call.moment != calls.BEFORE_TOOL:
        with _logged(fault):
            if _record(store, call, prompt, host, fault) and host in _WITHOUT_RESTORE:
                injector.owe_restore()
        with _logged(fault):
            _look_after(store, call, fault)
    context = injector.context(_saved(store, prompt, fault) if store and call.moment == calls.PROMPT else [])
    if store and call.moment == calls.START:
        from memlore.upkeep.schedule import start_when_due

        with _logged(fault):
            start_when_due(store)
    if store and call.moment in (calls.START, calls.END):
        from memlore.lessons.background import start_learning

        with _logged(fault):
            start_learning(store, call.session if call.moment == calls.END else "")
    return context


def _trusted_store(folder: str, fault: Warn) -> Store | None:
    if not os.path.isdir(folder):
        return None
    with _logged(fault), suppress(NoStoreError, InputError):
        store = find_store(folder)
        return store if is_trusted(store) else None
    return None


def _record(store: Store, call: HookCall, prompt: Prompt, host: str, fault: Warn) -> bool:
    """Says whether a compaction has just shown in the session."""
    admission = Admission(store, live=True)
    if os.environ.get("MEMLORE_CAPTURE") == "0" and not admission.covers(call.session):
        admission.keep_out(call.session)
    if admission.covers(call.session):
        return False
    ending = call.moment == calls.END
    brought = [
        event._replace(name=ASIDE) if event.type == PROMPT and prompt.is_aside else event for event in call.events
    ]
    brought += [Event(TURN_END, call.session, SESSION_END)] if ending else []
    events = admit_payload(admission, [event._replace(session=call.session) for event in brought])
    deliver(store, Delivery(call.session, host, call.transcript, host, events))
    seconds = _LOCK_SECONDS_AT_END if ending else _LOCK_SECONDS
    with suppress(LockTimeoutError), recording(store, admission, fault, seconds) as held:
        if call.moment == calls.START:
            held.close_abandoned(call.session)
        return call.session in held.compacted
    return False


def _saved(store: Store, prompt: Prompt, fault: Warn) -> Notes:
    if not prompt.fact:
        return []
    from memlore.hosts.saving import save_fact

    return [save_fact(store, prompt.fact, fault)]


def _look_after(store: Store, call: HookCall, fault: Warn) -> None:
    if call.moment in (calls.START, calls.STOP, calls.END) and waiting(store.data_dir / OUTBOX):
        from memlore.upkeep.deferred import save_deferred

        with suppress(LockTimeoutError):
            save_deferred(store, fault, _LOCK_SECONDS_AT_END)
    if call.moment in (calls.START, calls.STOP):
        from memlore.files.tool_cache import expire_outputs
        from memlore.index.places import space_of
        from memlore.index.quick import index_captured
        from memlore.semantic.client import wake

        expire_outputs(store)
        with suppress(LockTimeoutError):
            index_captured(store, fault)
        wake(store.home, space_of(store))


@contextmanager
def _logged(fault: Warn) -> Iterator[None]:
    """One step's failure does not stop the next: memory is still given when it cannot be written."""
    try:
        yield
    except Exception as error:
        fault(f"{type(error).__name__}: {error}")
