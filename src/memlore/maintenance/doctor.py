"""`doctor`: look at each part of a store, name what is wrong and say how to mend it. It changes no memory."""

from __future__ import annotations

import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from memlore.capture.delivery import count_overdue
from memlore.embeddings.client import open_engine, wake, worker_pid
from memlore.embeddings.libraries import missing_libraries
from memlore.embeddings.models import model_is_ready
from memlore.errors import LockTimeoutError, MemloreError
from memlore.index import catalog
from memlore.index.catalog import index_paths, space_of
from memlore.index.sync import count_unread
from memlore.layouts.roles import STORE_FOLDER
from memlore.results import Check
from memlore.search.candidates import EMBEDDED_PER_SEARCH
from memlore.store.blocklist import read_blocklist
from memlore.store.earlier_folders import earlier_folders
from memlore.store.host_memory import refused_folders
from memlore.store.logs import fault_log, read_faults
from memlore.store.project import Store, is_trusted, sharing_notice
from memlore.store.reader import has_conflict, read_all
from memlore.store.sources import captured_sources, project_sources
from memlore.store.spool import OUTBOX, UNFINISHED_FORGETS, waiting
from memlore.text.dates import local_time
from memlore.text.document import read_document
from memlore.text.excerpts import counted

_FAULT_DAYS = 3
_FAULTS_NAMED = 5
_LOCK_SECONDS = 2.0
_INDEX = "Run `memlore index`."
_REBUILD = "Run `memlore index --rebuild`. No memory is lost: the index is made from the files."

# The status, the detail and the remedy of each check of one part.
_Results = Iterator[tuple[str, str, str]]


def run_checks(store: Store) -> list[Check]:
    """Check each part of the store. A part whose check fails with an error is reported as a fault."""
    parts = {
        "store": _check_store,
        "files": _check_files,
        "capture": _check_capture,
        "index": _check_index,
        "model": _check_model,
        "hooks": _check_hooks,
    }
    checks: list[Check] = []
    for name, check in parts.items():
        try:
            checks += [Check(name, *result) for result in check(store)]
        except (MemloreError, OSError) as error:
            checks.append(Check(name, "fault", str(error)))
    return checks


def _check_store(store: Store) -> _Results:
    if problem := _write_error(store.confined(store.root / STORE_FOLDER)):
        yield "fault", problem, "Make the folder writable."
        return
    try:
        with store.lock(_LOCK_SECONDS):
            yield "ok", f"{store.root / STORE_FOLDER} can be written.", ""
    except LockTimeoutError as error:
        yield "fault", str(error), "If it lasts, end the memlore process that hangs."


def _check_files(store: Store) -> _Results:
    warnings: list[str] = []
    sources = project_sources(store, warnings.append)
    entries = read_all(sources, warnings.append)
    for path in dict.fromkeys(source.path for source, _ in entries):
        if has_conflict(read_document(path).lines):
            warnings.append(f"{path} has a merge conflict, and agents are given both sides. Resolve it.")
    yield from (("fault", warning, "") for warning in dict.fromkeys(warnings))
    if not warnings:
        yield "ok", "The project's memory files can be read.", ""
    for folder in refused_folders(store):
        remedy = (
            "Give that memory a folder of its own. If it is outside the project, name it in your own settings, "
            "or in a .claude/settings.local.json that git does not track."
        )
        yield "warning", f"An agent's own memory in {folder.path} is not searched.", remedy
    for path in waiting(store.data_dir / UNFINISHED_FORGETS):
        remedy = f"Run the same `memlore forget` again. If you have forgotten it in another way, delete {path}."
        yield "fault", "A `forget` has not ended, so copies of its text may be left.", remedy


def _check_capture(store: Store) -> _Results:
    if ignored := store.user_settings().ignored:
        yield "warning", f"config.toml in {store.home} has keys that memlore does not use: {', '.join(ignored)}.", ""
    yield from (("warning", earlier.finding, earlier.remedy) for earlier in earlier_folders(store))
    if notice := sharing_notice(store):
        yield "warning", notice, ""
    if not is_trusted(store):
        yield "fault", "Hooks do nothing here, since you have not run `init` in this project.", "Run `memlore init`."
    elif problem := _write_error(store.data_dir):
        yield "fault", problem, "Make the folder writable, or set MEMLORE_HOME to another."
    elif read_blocklist(store).paused:
        yield "warning", "Capture is paused.", "Run `memlore capture --resume`."
    elif count := count_overdue(store) + len(waiting(store.data_dir / OUTBOX)):
        yield (
            "warning",
            f"{counted(count, 'event waits', 'events wait')} to be recorded.",
            "Run `memlore status`, which records them or says why not.",
        )
    else:
        yield "ok", f"Hooks capture into {store.data_dir}.", ""


def _check_index(store: Store) -> _Results:
    # Hooks catch up with the project's own files by themselves, but not with a history.
    path, captured = index_paths(store)[0], captured_sources(store)
    verdict, unread = "ok", len(captured)
    try:
        if path.exists():
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=_LOCK_SECONDS)) as connection:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
                if catalog.is_current(connection):
                    unread = count_unread(connection, captured)
    except sqlite3.Error as error:
        verdict = str(error)
    if lack := catalog.sqlite_lack():
        yield "fault", lack, ""
    elif verdict != "ok":
        yield "fault", f"{path} is damaged: {verdict}.", _REBUILD
    elif unread:
        share = f"{unread:,} of {counted(len(captured), 'captured file')}"
        yield "warning", f"The index lacks {share}, so hooks recall nothing from there.", _INDEX
    else:
        yield "ok", f"{path} is sound." if path.exists() else "There is no index yet; the next search makes it.", ""


def _check_model(store: Store) -> _Results:
    space = space_of(store)
    if lack := missing_libraries():
        yield "warning", f"Search is by keyword only. {lack}", ""
        return
    if not model_is_ready(space):
        yield "warning", f"The model {space.model} is not here, so search is by keyword only.", _INDEX
        return
    pid = worker_pid(store.home)
    worker = f"The worker is process {pid}." if pid else "The worker is not running; it starts when it is needed."
    with closing(open_engine(store.home)) as engine:
        engine.compare(space, "memory", ["recall"])
        done, missing = engine.fill(space, 0) if space.catalog.exists() else (0, 0)
    state = (
        f"{space.model} works. The index has {counted(done, 'vector')}{f', and {missing:,} to embed' * bool(missing)}."
    )
    # The next search embeds a few by itself.
    if missing > EMBEDDED_PER_SEARCH and pid:
        wake(store.home, space)
        yield "waiting", f"{state} The worker, process {pid}, is embedding them.", ""
    elif missing > EMBEDDED_PER_SEARCH:
        yield "warning", f"{state} A text that lacks one is found by keyword only. {worker}", _INDEX
    else:
        yield "ok", f"{state} {worker}", ""


def _check_hooks(store: Store) -> _Results:
    since = datetime.now().astimezone() - timedelta(days=_FAULT_DAYS)
    ours = [
        fault
        for fault in read_faults(store.home)
        if (local_time(fault.time) or since) > since
        and (not fault.project or Path(fault.project).resolve().is_relative_to(store.root))
    ]
    counts, last = Counter(fault.message for fault in ours), {fault.message: fault.time for fault in ours}
    for message in sorted(last, key=last.__getitem__)[-_FAULTS_NAMED:]:
        when = f"{counts[message]} times, last at" if counts[message] > 1 else "at"
        remedy = f"Once the cause is mended, delete {fault_log(store.home)} to clear this."
        yield "warning", f"{message} ({when} {last[message][:16].replace('T', ' ')})", remedy
    if not ours:
        yield "ok", f"No hook has failed in the last {_FAULT_DAYS} days.", ""


def _write_error(folder: Path) -> str:
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"probe")
    except OSError as error:
        return f"{folder} cannot be written: {error.strerror}."
    return ""
