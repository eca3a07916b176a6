"""The whole flow of a hook, whatever the host: record what happened, then give the model its context."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memlore.capture.delivery import Delivery, defer, deliver, filter_payload
from memlore.capture.event_filter import EventFilter, safe_id
from memlore.context.already_injected import SCOPES, AlreadyInjected, is_first_scope, release_scopes
from memlore.context.prompt_intent import PromptIntent
from memlore.context.tool_triggers import is_failure, may_need_context
from memlore.entry import short_hash
from memlore.errors import InputError, LockTimeoutError, MemloreError, NoStoreError, StorageError, Warn
from memlore.events import ASIDE, PROMPT, SESSION_END, TURN_END, Event
from memlore.hosts import hook_call
from memlore.hosts.hook_call import HookCall
from memlore.hosts.registry import HOSTS
from memlore.redaction.redact import Intake
from memlore.store.project import Store, find_store, is_trusted, sharing_notice, store_in_use_at, sync_private_files
from memlore.store.session_folder import drop_note, note_folder
from memlore.store.spool import INBOX, OUTBOX, put, waiting
from memlore.store.state_folder import state_folder
from memlore.store.tool_cache import expire_outputs
from memlore.system import data_home, make_private_folder

# After this long a hook stops waiting for a lock, and leaves its events to the process that gets it next. Hosts allow
# the hook at a session's end only a second.
_LOCK_SECONDS = 1.0
_LOCK_SECONDS_AT_END = 0.2


def respond(call: HookCall, for_user: bool, fault: Warn, *, from_plugin: bool = False) -> str:
    """Record what `call` brings, and return the context for the model, which may be empty.

    `for_user` says that the hook is in the user's settings and not the project's.
    """
    start = [call._replace(moment=hook_call.START, transcript="", events=())] if call.starts_session else []
    scope = "plugin" if from_plugin else "user" if for_user else "project"
    return "\n".join(filter(None, [_respond(each, scope, fault) for each in (*start, call)]))


def _respond(call: HookCall, scope: str, fault: Warn) -> str:
    call = call._replace(session=safe_id(call.session))
    host, moment, prompt = HOSTS[call.host], call.moment, PromptIntent(call)
    recalls = os.environ.get("MEMLORE_RECALL") != "0"

    # Find the project. Outside one, nothing is recorded.
    store = _trusted_store(call.folder, fault)
    if store is None:
        from memlore.context.injection import personal_context

        return _once(personal_context(call, prompt, fault), call, scope) if recalls else ""
    with _logged(fault):
        store = _where_the_session_is(store, call)
    if moment in (hook_call.START, hook_call.PROMPT, hook_call.STOP):
        from memlore.store.fired_hooks import note_fired

        note_fired(store, call.host)
    if not _is_to_answer(call, scope, state_folder(store, call.session)):
        return ""

    # Record the events. A tool call that has not run yet is recorded by the hook that follows it.
    if moment != hook_call.BEFORE_TOOL:
        with _logged(fault):
            compacted = _record(store, call, prompt, fault)
            if compacted and not host.announces_compaction:
                AlreadyInjected(store, call.session).defer(hook_call.RESTORE)

    # Between turns, catch up with the work that earlier hooks had no time for.
    with _logged(fault):
        if moment in (hook_call.START, hook_call.STOP, hook_call.END):
            _save_waiting_facts(store, fault)
        if moment in (hook_call.START, hook_call.STOP):
            from memlore.store.checkout_record import record_checkout

            record_checkout(store)
            expire_outputs(store)
            _update_index(store, fault)

    # Save what a prompt asks to remember, and choose what the model is given.
    notes = [_save_fact(store, prompt.fact, fault)] if moment == hook_call.PROMPT and prompt.fact else []
    if moment == hook_call.START and (notice := sharing_notice(store)):
        notes.append(("warning", notice))
    if moment in (hook_call.STOP, hook_call.END):
        with _logged(fault):
            sync_private_files(store)
    context = _context(store, call, prompt, notes, fault) if recalls else ""

    # Start the long jobs, each in a process of its own.
    if moment == hook_call.START:
        from memlore.maintenance.schedule import start_when_due

        with _logged(fault):
            start_when_due(store)
    if moment in (hook_call.START, hook_call.END):
        from memlore.lessons.background import start_learning

        with _logged(fault):
            start_learning(store, call.session if moment == hook_call.END else "")
    return context


def _context(store: Store, call: HookCall, prompt: PromptIntent, notes: list[tuple[str, str]], fault: Warn) -> str:
    if call.moment == hook_call.AFTER_TOOL and not may_need_context(store, call):
        return ""
    from memlore.context.injection import project_context

    return project_context(store, call, prompt, notes, fault)


def _is_to_answer(call: HookCall, scope: str, folder: Path) -> bool:
    """Whether the hook of `scope` handles `call`. `folder` holds what the session's hooks have agreed on."""
    if not HOSTS[call.host].runs_both_scopes:
        return True
    is_first = is_first_scope(folder, call.event_name, scope)
    if call.moment == hook_call.END:
        release_scopes(folder, call.event_name)
    return is_first


def _once(context: str, call: HookCall, scope: str) -> str:
    """Return `context` unless another of the session's hooks gives it. This is for a session outside any project."""
    folder = data_home() / SCOPES / short_hash(call.session)
    if not context:
        # Not through `_is_to_answer`, which would create the folder for every session.
        if call.moment == hook_call.END:
            release_scopes(folder, call.event_name)
        return ""
    with suppress(OSError):
        make_private_folder(data_home())
    return context if _is_to_answer(call, scope, folder) else ""


def _trusted_store(folder: str, fault: Warn) -> Store | None:
    """Return the store of the project at `folder`, if this user has run `init` there."""
    if not os.path.isdir(folder):
        return None
    with _logged(fault), suppress(NoStoreError, InputError):
        store = find_store(folder)
        return store if is_trusted(store) else None
    return None


def _where_the_session_is(store: Store, call: HookCall) -> Store:
    """Return the store as the session sees it now, in a package or in a worktree that it has entered."""
    if not call.working_folder:
        return store
    current = store_in_use_at(store, call.working_folder)
    # A subagent may have a worktree of its own.
    with suppress(StorageError, OSError):
        if call.moment == hook_call.END:
            drop_note(store, call.session)
        elif not call.agent:
            note_folder(current, call.session, store.folder)
    return current


def _record(store: Store, call: HookCall, prompt: PromptIntent, fault: Warn) -> bool:
    """Store the call's events, and return whether one of them is a new compaction."""
    event_filter = EventFilter(store, live=True)
    if os.environ.get("MEMLORE_CAPTURE") == "0" and not (call.ephemeral or event_filter.covers(call.session)):
        # What waits may be this session's, from before it was resumed. It would be dropped with the rest.
        _record_waiting(store, fault)
        event_filter.exclude_session(call.session)
    if call.ephemeral or event_filter.covers(call.session):
        # A session that is not captured is still given nothing outdated.
        if not _can_wait(store, call):
            _record_waiting(store, fault)
        return False
    ending = call.moment == hook_call.END
    received = [
        event._replace(name=ASIDE) if event.type == PROMPT and prompt.is_aside else event for event in call.events
    ]
    received += [Event(TURN_END, call.session, SESSION_END)] if ending else []
    events = filter_payload(event_filter, [event._replace(session=call.session) for event in received])
    delivery = Delivery(call.session, call.host, call.transcript, call.host, events)
    if _can_wait(store, call) and defer(store, delivery):
        return False
    deliver(store, delivery)
    from memlore.capture.inbox import recording

    if call.moment == hook_call.START:
        from memlore.capture.live_sessions import note_process

        note_process(store, call.session, call.host)
    seconds = _LOCK_SECONDS_AT_END if ending else _LOCK_SECONDS
    with suppress(LockTimeoutError), recording(store, event_filter, fault, seconds) as recorded:
        if call.moment == hook_call.START:
            recorded.close_abandoned(call.session)
            if not HOSTS[call.host].announces_end:
                recorded.close_left(call.session)
        return call.session in recorded.compacted
    return False


def _record_waiting(store: Store, fault: Warn) -> None:
    """Record what earlier hooks have left in the inbox."""
    if waiting(store.data_dir / INBOX):
        from memlore.capture.inbox import record_waiting

        with _logged(fault), suppress(LockTimeoutError):
            record_waiting(store, fault, _LOCK_SECONDS_AT_END)


def _can_wait(store: Store, call: HookCall) -> bool:
    """Whether the call's events can stay in the inbox until a later hook or command records them."""
    # Only recording shows a compaction that is not announced, and a state in the project is read without memlore.
    if not HOSTS[call.host].announces_compaction or store.extras.state:
        return False
    if call.moment == hook_call.PROMPT:
        # What waits may take back a turn that this prompt would be reminded of.
        return not waiting(store.data_dir / INBOX)
    # A failure may withdraw the very fix that this hook would offer.
    return call.moment == hook_call.AFTER_TOOL and not any(map(is_failure, call.events))


def _save_waiting_facts(store: Store, fault: Warn) -> None:
    """Save the facts that `_save_fact` had to leave in the outbox because the store was locked."""
    if waiting(store.data_dir / OUTBOX):
        from memlore.facts.remember import save_deferred

        with suppress(LockTimeoutError):
            save_deferred(store, fault, _LOCK_SECONDS_AT_END)


def _update_index(store: Store, fault: Warn) -> None:
    """Index what was captured, and wake the worker that embeds it."""
    from memlore.embeddings.client import wake
    from memlore.index.catalog import space_of
    from memlore.index.hook_access import index_captured

    with suppress(LockTimeoutError):
        index_captured(store, fault)
    wake(store.home, space_of(store))


def _save_fact(store: Store, fact: str, fault: Warn) -> tuple[str, str]:
    """Save `fact`, and return the tag and the text of a note that tells the model what came of it."""
    from memlore.facts.drafts import Request
    from memlore.facts.remember import remember, summary_of
    from memlore.search.open_conflicts import settle_request
    from memlore.store.reader import curated_entries

    try:
        try:
            outcome = remember(store, Request(fact), fault, _LOCK_SECONDS)
        except LockTimeoutError:
            put(store.data_dir / OUTBOX, {"text": Intake().text(fact, "The text"), "folder": str(store.folder)})
            return ("saved", "memlore is saving what the user asked to remember. Do not save it again.")
    except MemloreError as error:
        if not isinstance(error, InputError):
            fault(str(error))
        return ("not-saved", f"memlore could not save what the user asked to remember. Tell them why: {error}")
    place = store.label(outcome.saved.source.path)
    told = f"memlore has saved this to {place}, so do not save it again: {outcome.summary}"
    replaced = [
        f"It replaced: {summary_of(old)} (to undo: memlore remember --bring-back {old.id})" for old in outcome.replaced
    ]
    kept = (entry for _, entry in curated_entries(store, fault)) if outcome.similar else ()
    similar = {old.id: f"{summary_of(old)} ({old.date or 'undated'})" for old in kept if old.id in outcome.similar}
    question = [settle_request(similar, outcome.saved.entry.role)] if similar else []
    return ("saved", " ".join([told, *replaced, *question, *outcome.warnings]))


@contextmanager
def _logged(fault: Warn) -> Iterator[None]:
    """Log a step's failure and go on, so that memory is still given when it cannot be written."""
    try:
        yield
    except Exception as error:
        fault(f"{type(error).__name__}: {error}")
