"""What a hook does at each moment, whatever the host: record first, then recall."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memlore.capture.event_filter import Admission, safe_id
from memlore.capture.inbox import Delivery, admit_payload, deliver, recording
from memlore.context.already_injected import is_first_scope
from memlore.context.injection import Injector
from memlore.context.prompt_intent import Prompt
from memlore.errors import InputError, LockTimeoutError, MemloreError, NoStoreError, Warn
from memlore.events import ASIDE, PROMPT, SESSION_END, TURN_END, Event
from memlore.hosts import hook_call
from memlore.hosts.hook_call import HookCall
from memlore.hosts.registry import HOSTS
from memlore.redaction.redact import Intake
from memlore.store.project import Store, find_store, is_trusted
from memlore.store.spool import OUTBOX, put, waiting

# Whoever holds a lock longer than this records the event later. Hosts allow a session's end only a second.
_LOCK_SECONDS = 1.0
_LOCK_SECONDS_AT_END = 0.2


def respond(call: HookCall, for_user: bool, fault: Warn) -> str:
    """Record what `call` brings, and give the context for the model, which may be empty.

    `for_user` says that the hook is in the user's settings and not the project's.
    """
    call = call._replace(session=safe_id(call.session))
    host, prompt = HOSTS[call.host], Prompt(call)
    store = _trusted_store(call.folder, fault)
    if store and host.runs_both_scopes and not is_first_scope(store, call.session, call.event_name, for_user):
        return ""
    injector = Injector(store, call, prompt, fault)
    if store and call.moment != hook_call.BEFORE_TOOL:
        with _logged(fault):
            if _record(store, call, prompt, fault) and not host.announces_compaction:
                injector.owe_restore()
        with _logged(fault):
            _look_after(store, call, fault)
    asked = call.moment == hook_call.PROMPT and store and prompt.fact
    context = injector.context([_save_fact(store, asked, fault)] if store and asked else [])
    if store and call.moment == hook_call.START:
        from memlore.maintenance.schedule import start_when_due

        with _logged(fault):
            start_when_due(store)
    if store and call.moment in (hook_call.START, hook_call.END):
        from memlore.lessons.background import start_learning

        with _logged(fault):
            start_learning(store, call.session if call.moment == hook_call.END else "")
    return context


def _trusted_store(folder: str, fault: Warn) -> Store | None:
    if not os.path.isdir(folder):
        return None
    with _logged(fault), suppress(NoStoreError, InputError):
        store = find_store(folder)
        return store if is_trusted(store) else None
    return None


def _record(store: Store, call: HookCall, prompt: Prompt, fault: Warn) -> bool:
    """Says whether a compaction has just shown in the session."""
    admission = Admission(store, live=True)
    if os.environ.get("MEMLORE_CAPTURE") == "0" and not admission.covers(call.session):
        admission.keep_out(call.session)
    if admission.covers(call.session):
        return False
    ending = call.moment == hook_call.END
    brought = [
        event._replace(name=ASIDE) if event.type == PROMPT and prompt.is_aside else event for event in call.events
    ]
    brought += [Event(TURN_END, call.session, SESSION_END)] if ending else []
    events = admit_payload(admission, [event._replace(session=call.session) for event in brought])
    deliver(store, Delivery(call.session, call.host, call.transcript, call.host, events))
    seconds = _LOCK_SECONDS_AT_END if ending else _LOCK_SECONDS
    with suppress(LockTimeoutError), recording(store, admission, fault, seconds) as held:
        if call.moment == hook_call.START:
            held.close_abandoned(call.session)
        return call.session in held.compacted
    return False


def _look_after(store: Store, call: HookCall, fault: Warn) -> None:
    if call.moment in (hook_call.START, hook_call.STOP, hook_call.END) and waiting(store.data_dir / OUTBOX):
        from memlore.facts.remember import save_deferred

        with suppress(LockTimeoutError):
            save_deferred(store, fault, _LOCK_SECONDS_AT_END)
    if call.moment in (hook_call.START, hook_call.STOP):
        from memlore.embeddings.client import wake
        from memlore.index.catalog import space_of
        from memlore.index.hook_access import index_captured
        from memlore.store.tool_cache import expire_outputs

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


def _save_fact(store: Store, fact: str, fault: Warn) -> tuple[str, str]:
    """Gives the tag and the text of a note for the model."""
    from memlore.facts.drafts import Request
    from memlore.facts.remember import remember, summary_of
    from memlore.search.open_conflicts import settle_request
    from memlore.store.reader import kept_entries

    try:
        try:
            outcome = remember(store, Request(fact), fault, _LOCK_SECONDS)
        except LockTimeoutError:
            put(store.data_dir / OUTBOX, {"text": Intake().text(fact, "The text")})
            return ("saved", "memlore is saving what the user asked to remember. Do not save it again.")
    except MemloreError as error:
        if not isinstance(error, InputError):
            fault(str(error))
        return ("not-saved", f"memlore could not save what the user asked to remember. Tell them why: {error}")
    place = store.label(outcome.saved.source.path)
    told = f"memlore has saved this to {place}, so do not save it again: {outcome.summary}"
    gone = [
        f"It replaced: {summary_of(old)} (to undo: memlore remember --bring-back {old.id})" for old in outcome.replaced
    ]
    kept = (entry for _, entry in kept_entries(store, fault)) if outcome.similar else ()
    similar = {old.id: f"{summary_of(old)} ({old.date or 'undated'})" for old in kept if old.id in outcome.similar}
    asking = [settle_request(similar, outcome.saved.entry.role)] if similar else []
    return ("saved", " ".join([told, *gone, *asking, *outcome.warnings]))
