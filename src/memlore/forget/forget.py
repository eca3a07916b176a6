"""`forget`: from what the user named to its removal from the files, the index and the vectors."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from memlore.entry import short_hash
from memlore.errors import (
    InputError,
    MemloreError,
    NotFoundError,
    StorageError,
    Warn,
)
from memlore.forget.history import with_heirs
from memlore.forget.lessons import forgetting_lessons, with_lost_evidence
from memlore.forget.other_copies import copies_elsewhere
from memlore.forget.report import Copy, Forgotten
from memlore.forget.selection import aim_at_rows, aim_at_session, aim_at_text
from memlore.forget.sweep import Sweep, keep_out
from memlore.forget.target import Target, pack, unpack
from memlore.importers.origins import past_transcripts
from memlore.index.catalog import index_paths
from memlore.index.store_index import StoreIndex, erase
from memlore.index.sync import with_added_folders
from memlore.lessons.runbook import count_sessions, drop_counts
from memlore.personal.personal_memory import PersonalMemory
from memlore.personal.search import personal_row
from memlore.results import (
    Allowed,
)
from memlore.search.details import find_row
from memlore.search.ids import id_of, is_place
from memlore.store.blocklist import read_withheld, withhold
from memlore.store.project import Store
from memlore.store.reader import archived_entries, kept_entries
from memlore.store.sources import project_sources
from memlore.store.spool import UNFINISHED, read_json
from memlore.store.writes import overwrite
from memlore.team.project_name import kept_name
from memlore.text.excerpts import one_line
from memlore.text.phrase_hashes import spans_of


def forget(
    store: Store, index: StoreIndex, ids: list[str], text: str | None, session: str | None, warn: Warn, *, dry_run: bool
) -> Forgotten:
    """Remove what one of `ids`, `text` and `session` names. The same call finishes a run that was cut short."""
    names = sorted({name if is_place(name) else name.casefold() for name in ids})
    if (bool(names), text is not None, session is not None).count(True) != 1:
        raise InputError("Say what to forget in one way: by ids, by a phrase or by a session.")
    # Once its files are changed, an id or a session no longer tells what it stood for.
    unfinished = store.data_dir / UNFINISHED / f"{short_hash(*names, str(text), str(session))}.json"
    orphans = list(_orphans(store, warn))
    if not (target := unpack(read_json(unfinished))):
        target = with_lost_evidence(store, _aim(store, index, warn, names, text, session))
        target = target if dry_run else with_heirs(store, target, warn)
    earlier = _earlier_versions(store, warn, target)
    sweep = Sweep(store, target, warn, dry_run=dry_run)
    if dry_run:
        sweep.run()
        for fault in sweep.faults:
            warn(fault)
    else:
        _remove(store, index, warn, sweep, target, unfinished)
    orphaned = [copy for copy in _orphans(store, warn) if copy not in orphans]
    unreached = [*sweep.unreached, *_elsewhere(store, index, warn, sweep, target), *orphaned]
    return Forgotten(dry_run, sweep.removed, unreached, len(target.verbatim), earlier)


def allow(store: Store, text: str, *, dry_run: bool) -> Allowed:
    """Let capture and import take a forgotten phrase again. What was removed does not come back by this."""

    digest = aim_at_text(text).phrases[0].digest
    with store.capture_lock():
        digests = {phrase.digest for phrase in read_withheld(store).phrases}
        if digest not in digests:
            raise NotFoundError("That phrase is not kept out. Give all of it, as it was forgotten.")
        if not dry_run:
            withhold(store, "allow", digest)
    return Allowed(dry_run, len(digests) - 1)


def _aim(store: Store, index: StoreIndex, warn: Warn, ids: list[str], text: str | None, session: str | None) -> Target:

    if text is not None:
        return aim_at_text(text)
    if session is None:
        _refuse_personal(store, warn, ids)
        return aim_at_rows(store, [find_row(index, id_of(store, index, name)) for name in ids], warn)
    target = aim_at_session(store, session, warn)
    trial = Sweep(store, target, warn, dry_run=True)
    trial.run()
    if not (trial.faults or any(not removal.path.endswith(".tmp") for removal in trial.removed)):
        raise NotFoundError(f"Nothing came from a session {session!r}. `memlore search --json` gives sessions.")
    return target


def _refuse_personal(store: Store, warn: Warn, ids: list[str]) -> None:
    for row in filter(None, (personal_row(store, name, warn) for name in ids)):
        ref = shlex.quote(row.ref or "")
        how = f"profile delete --id {ref}" if row.role == "profile" else f"procedure delete {ref}"
        raise InputError(f"That is personal memory, which `memlore {how}` deletes. Nothing was changed.")


def _earlier_versions(store: Store, warn: Warn, target: Target) -> int:

    if not target.successors:
        return 0
    held = (*archived_entries(store, warn), *kept_entries(store, warn))
    replaced = (entry for _, entry in held if entry.noted("replaced") and entry.noted("by") in target.successors)
    return len({entry.id for entry in replaced} - set(target.ids))


def _orphans(store: Store, warn: Warn) -> Iterator[Copy]:
    """Facts whose replacement is gone. They stay in the archive, where no search would find them."""

    archived = [entry for _, entry in archived_entries(store, warn)]
    entries = [*archived, *(entry for _, entry in kept_entries(store, warn))] if archived else []
    known = {entry.id for entry in entries} | {entry.noted("was") for entry in entries} | {None}
    for entry in (entry for entry in entries if entry.noted("replaced") and entry.noted("by") not in known):
        advice = f"has lost the fact that replaced it. `memlore remember --bring-back {entry.id}` restores it."
        yield Copy(f'"{one_line(entry.statement, 60)}"', advice)


def _remove(store: Store, index: StoreIndex, warn: Warn, sweep: Sweep, target: Target, unfinished: Path) -> None:

    with store.lock(), store.capture_lock():
        overwrite(unfinished, pack(target))
        keep_out(store, target)
        drop_counts(store)
        with forgetting_lessons(store, by_id=bool(target.ids)):
            sweep.run()
    count_sessions(store)
    try:
        erase(index, warn)
        if index.catalog.path != index_paths(store)[0]:
            with closing(StoreIndex(store, None, warn, None)) as usual:
                erase(usual, warn)
    except MemloreError as error:
        sweep.faults.append(str(error))
    if sweep.faults:
        raise StorageError(f"Not all is forgotten yet. {' '.join(sweep.faults)} Then run the same command again.")
    unfinished.unlink(missing_ok=True)


def _elsewhere(store: Store, index: StoreIndex, warn: Warn, sweep: Sweep, target: Target) -> list[Copy]:

    sources = project_sources(store, warn)
    others = index.catalog.run(lambda connection: with_added_folders(connection, sources))
    copies = copies_elsewhere(store, target, sweep.changed, others, has_transcripts=bool(past_transcripts(store)))
    if kept_name(store):
        copies.append(Copy("The team's database", "keeps what was pushed until the next `memlore team push`."))
    return [*copies, *_in_personal_memory(warn, target)]


def _in_personal_memory(warn: Warn, target: Target) -> Iterator[Copy]:

    personal, phrases = PersonalMemory(on_warning=warn), target.verbatim
    with suppress(MemloreError):
        for each in personal.preferences().preferences:
            if spans_of(f"{each.description} | {each.applies_when} | {each.do_not_apply_when}", phrases):
                yield Copy("Personal memory", f"holds it. `memlore profile delete --id {each.id}` deletes it there.")
    with suppress(MemloreError):
        for topic in personal.procedures():
            if spans_of(topic.text, phrases):
                command = f"memlore procedure delete {shlex.quote(topic.topic)}"
                yield Copy("Personal memory", f"holds it. `{command}` deletes the topic, or one `--step` of it.")
