"""`learn`: who answers, the calls that work through the waiting sessions, and what `status` and `doctor` say of it."""

from __future__ import annotations

import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from memlore.capture.live_sessions import IDLE_SECONDS
from memlore.capture.session_cursor import SessionCursor, read_cursor
from memlore.errors import InputError, LearnError, MemloreError, UsageError, Warn, as_storage_error
from memlore.feature_settings import LearnSettings, parse_learn_settings
from memlore.hosts.headless import STILL_WAITING, Agent, BadAnswerError, Command, QuotaError, Route
from memlore.hosts.registry import HOSTS
from memlore.lessons.answer import parse_answer
from memlore.lessons.background import Consent, add_tokens, is_paused, note_stop, read_consent, tokens_today
from memlore.lessons.exchange import Exchange, Filter, Learned, OpenRequest
from memlore.lessons.progress import Progress
from memlore.lessons.sessions import Session, opening_of
from memlore.store.project import Store
from memlore.system import take_lock
from memlore.text.document import read_document
from memlore.text.excerpts import tokens_in

_Report = Callable[[str, int, int], None]

# Most plans renew their allowance within five hours.
_PAUSE_AFTER_QUOTA = 5 * 3600
_PAUSE_AFTER_FAILURE = 3600
_SESSIONS_SAMPLED = 20
_AGENTS = [name for name, host in HOSTS.items() if host.answers_headless]
_OTHER_WAYS = "Run /memory-learn in your agent, give --command, or answer by hand with --prompt and --answer."
_API_KEY = "Unset the key to use your plan, or allow that with api_key = true under [learn] in your config.toml."


class BusyError(LearnError):
    """Another call is under way."""


def learn(
    store: Store,
    warn: Warn,
    report: _Report | None,
    *,
    command: str | None,
    agent: str | None,
    prompt: bool,
    answer: str | None,
    retry: bool,
    dry_run: bool,
) -> Learned:
    """Hand out the next request, take an answer, or else work through all waiting sessions."""
    result = Learned(dry_run)
    if retry:
        Exchange(store, warn, result).retry()
    if prompt:
        next_request(store, warn, result)
    elif answer is not None:
        take_answer(store, answer, warn, result)
    else:
        learn_all(store, command, agent, warn, report, result)
    result.waiting = sum(1 for _ in Progress(store).waiting())
    return result


def learn_all(
    store: Store, command: str | None, name: str | None, warn: Warn, report: _Report | None, result: Learned
) -> None:
    """Work through the waiting sessions, and stop at the first failure."""
    exchange, settings = Exchange(store, warn, result), learn_settings(store)
    if command is not None and not command.strip():
        raise InputError("The command is empty.")
    if name is not None and name not in _AGENTS:
        raise UsageError(f"There is no agent {name!r} to learn through. Give {' or '.join(_AGENTS)}.")
    if not any(Progress(store).waiting()):
        return
    try:
        agent, route, allowed = _choose_agent(store, settings, command, name)
        result.answered_by = route.name
    except LearnError as error:
        if not result.dry_run:
            note_stop(store, str(error))
            raise
        warn(str(error))
        allowed = None
    if result.dry_run:
        exchange.estimate(allowed)
        return
    total = 0
    with _learning_lock(store):
        while found := exchange.next_request(allowed):
            total = max(total, found.waiting)
            if report:
                report(f"Learning through {route.name}", total - found.waiting, total)
            _ask(store, exchange, agent, route, found, result)
    if report and total:
        report(f"Learning through {route.name}", total, total)
    if allowed and any(Progress(store).waiting()):
        warn(f"Sessions of other or unknown hosts still wait. `memlore learn --agent {route.agent}` sends them too.")


def learn_in_background(store: Store, warn: Warn) -> None:
    """Work through the waiting sessions as far as consent and the daily cap allow. A stop is noted for `doctor`."""
    result = Learned(dry_run=False)
    exchange = Exchange(store, warn, result)
    allowed = cache(partial(_background_filter, store))
    with _learning_lock(store):
        while (consent := read_consent(store)) and consent.agreed and not is_paused(store):
            if any(abs(time.time() - batch.handed_out) < IDLE_SECONDS for batch in Progress(store).batches):
                return  # Someone is answering it.
            if not (found := exchange.next_request(allowed(consent.since))):
                return
            settings = learn_settings(store)
            if tokens_today(store.home) + tokens_in(found.request.text) > settings.daily_tokens:
                midnight = datetime.now().replace(hour=0, minute=0, second=0) + timedelta(days=1)
                reason = f"The daily cap of {settings.daily_tokens:,} tokens is reached (daily_tokens under [learn])."
                note_stop(store, reason, min(midnight.timestamp() - time.time(), _PAUSE_AFTER_FAILURE))
                return
            agent, route = agreed_agent(consent, settings)
            _ask(store, exchange, agent, route, found, result)


def next_request(store: Store, warn: Warn, result: Learned) -> None:
    """Put the text of the next request into `result`, for someone to answer by hand."""
    found = Exchange(store, warn, result).next_request(by_hand=True)
    result.request = found.request.text if found else None


def take_answer(store: Store, text: str, warn: Warn, result: Learned) -> None:
    """Check and store an answer that was given by hand."""
    try:
        request = Exchange(store, warn, result).take(parse_answer(text))
    except BadAnswerError as error:
        raise LearnError(f"{error} {STILL_WAITING}") from error
    result.tokens += tokens_in(text + (request.text if request else ""))
    if not result.dry_run:
        add_tokens(store.home, result.tokens)
        # An answer by hand does not mend what stopped the background.
        if not ((consent := read_consent(store)) and consent.agreed):
            note_stop(store, "")


def learn_settings(store: Store) -> LearnSettings:
    path = store.home / "config.toml"
    return parse_learn_settings(read_document(path).text, path)


def usual_agent(store: Store, settings: LearnSettings, among: list[str] | None = None) -> Agent:
    """The user's own command, or else the installed agent that has held most of the latest sessions."""
    if settings.command:
        return Command(settings.command, settings)
    asked = (name for name in _AGENTS if among is None or name in among)
    if not (installed := [name for name in asked if shutil.which(HOSTS[name].settings().programs[0])]):
        raise LearnError(f"Neither Claude Code nor Codex was found on PATH to learn through. {_OTHER_WAYS}")
    latest = sorted((session for _, session in Progress(store).waiting()), key=lambda session: -session.changed)
    hosts = Counter(_cursor_of(store, session).host for session in latest[:_SESSIONS_SAMPLED])
    return HOSTS[max(installed, key=hosts.__getitem__)].headless(settings)


def check_billing(route: Route, settings: LearnSettings) -> None:
    """Raise if a call would be billed to an API key and the user's settings do not allow that."""
    # A key that happens to be in the environment is no choice to pay.
    if route.metered and not settings.api_key:
        raise LearnError(f"A call would go through {route.name}, so none is made. {_API_KEY}")


def agreed_agent(consent: Consent, settings: LearnSettings) -> tuple[Agent, Route]:
    """The agent that the user agreed to, if a call would still go where they were told."""
    agreed, again = f"You agreed to learn through {consent.name}", "Run `memlore setup --learn` to agree anew."
    if consent.agent not in _AGENTS and not settings.command:
        raise LearnError(f"{agreed}, which your settings no longer name. {again}")
    agent = Command(settings.command, settings) if settings.command else HOSTS[consent.agent].headless(settings)
    if (route := agent.route()).account != consent.account:
        now = "another account" if route.name == consent.name else route.name
        raise LearnError(f"{agreed}. A call would now go to {now}, so none is made. {again}")
    if not consent.pays:
        check_billing(route, settings)
    return agent, route


def _choose_agent(
    store: Store, settings: LearnSettings, command: str | None, name: str | None
) -> tuple[Agent, Route, Filter | None]:
    """Return the agent that answers, where its calls go, and a filter for the sessions that it may see."""
    consent = read_consent(store) or Consent(False)
    agent: Agent
    if command:
        agent = Command(command, settings, Path.cwd())
    elif name:
        agent = HOSTS[name].headless(settings)
    elif consent.agreed and not settings.command:
        return (*agreed_agent(consent, settings), None)
    else:
        agent = usual_agent(store, settings)
    route = agent.route()
    if not (consent.pays and consent.account == route.account):
        check_billing(route, settings)
    if name or route.agent not in _AGENTS:
        return agent, route, None
    # Unless the user names an agent, one provider's sessions are not sent to another. Chat logs belong to no host and
    # may go to any. Their messages have no keys.
    return agent, route, cache(lambda each: _cursor_of(store, each).host == route.agent or not opening_of(each).key)


def _background_filter(store: Store, since: str) -> Filter:
    """Return a filter for the sessions that a person held with a known host, and that began after `since`."""

    def is_allowed(session: Session) -> bool:
        cursor = _cursor_of(store, session)
        return bool(cursor.host) and not cursor.scripted and opening_of(session).time >= since

    return cache(is_allowed)


def _cursor_of(store: Store, session: Session) -> SessionCursor:
    return read_cursor(store, opening_of(session).session)


def _ask(store: Store, exchange: Exchange, agent: Agent, route: Route, found: OpenRequest, result: Learned) -> None:
    """Send one request, count its tokens, and store its answer."""
    # Counted beforehand, so that a call which is killed has been paid for too.
    add_tokens(store.home, estimate := tokens_in(found.request.text))
    try:
        try:
            reply = agent.ask(found.request)
        except LearnError as error:
            add_tokens(store.home, 0 if isinstance(error, BadAnswerError) else -estimate)
            raise
        tokens = reply.tokens or estimate + tokens_in(reply.text)
        add_tokens(store.home, tokens - estimate)
        result.tokens += tokens
        exchange.take(parse_answer(reply.text), found.batch.id)
    except BadAnswerError as error:
        raise LearnError(f"{error} {exchange.note_failure(found.batch.id, route.account)}") from error
    note_stop(store, "")


@contextmanager
def _learning_lock(store: Store) -> Iterator[None]:
    """Allow one run at a time in all of this user's projects. A failure is noted, and pauses the background."""
    with as_storage_error(store.home):
        store.make_data_dir()
        lock = take_lock(store.home / ".learn.lock")
    if lock is None:
        raise BusyError("Another `memlore learn` is at work, perhaps in the background. Try again when it is done.")
    try:
        yield
    except MemloreError as error:
        note_stop(store, str(error), _PAUSE_AFTER_QUOTA if isinstance(error, QuotaError) else _PAUSE_AFTER_FAILURE)
        raise
    finally:
        os.close(lock)
