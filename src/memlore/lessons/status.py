"""What `status` and `doctor` say about learning."""

from __future__ import annotations

from collections.abc import Iterator

from memlore.errors import MemloreError, StorageError, Warn
from memlore.lessons.background import read_consent, read_stop, tokens_today
from memlore.lessons.progress import Progress
from memlore.lessons.sessions import opening_of, stored_sessions
from memlore.results import Check, LearningStatus
from memlore.store.lessons import read_lessons
from memlore.store.project import Store
from memlore.text.excerpts import counted

_CHECK_NAME = "learning"


def learning_status(store: Store, warn: Warn) -> LearningStatus:
    try:
        return _status(store)
    except StorageError as error:
        warn(str(error))
        return LearningStatus(0, 0, 0, None, str(error), [])


def learning_checks(store: Store) -> list[Check]:
    try:
        return list(_checks(store))
    except MemloreError as error:
        return [Check(_CHECK_NAME, "fault", str(error))]


def _status(store: Store) -> LearningStatus:
    progress, sessions = Progress(store), stored_sessions(store)
    aside = [name for name, reading in progress.sessions.items() if reading.aside and name in sessions]
    consent, stop = read_consent(store), read_stop(store)
    return LearningStatus(
        len(read_lessons(store)), sum(1 for _ in progress.waiting(sessions)), tokens_today(store.home),
        consent.name if consent and consent.agreed else None, stop.text if stop else None,
        [opening_of(sessions[name]).session for name in aside],
    )  # fmt: skip


def _checks(store: Store) -> Iterator[Check]:
    from memlore.lessons.exchange import set_aside_text
    from memlore.lessons.learn import agreed_agent, learn_settings

    settings, status = learn_settings(store), _status(store)
    consent, stop = read_consent(store), read_stop(store)
    how = f"In the background, through {status.background}" if status.background else "Only when you ask"
    waiting = f"{counted(status.waiting, 'session waits', 'sessions wait')} to be learned from"
    yield Check(_CHECK_NAME, "ok", f"{how}. {counted(status.lessons, 'lesson')}; {waiting}.")
    if stop:
        detail = f"Learning stopped at {stop.time[:16].replace('T', ' ')}. {stop.text}"
        yield Check(_CHECK_NAME, "warning", detail, "`memlore learn` tries again now.")
    elif consent and consent.agreed:
        try:
            agreed_agent(consent, settings)
        except MemloreError as error:
            yield Check(_CHECK_NAME, "warning", str(error))
    if status.set_aside:
        yield Check(_CHECK_NAME, "warning", set_aside_text(status.set_aside))
