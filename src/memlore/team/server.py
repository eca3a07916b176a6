"""The connection to the team's server. It never waits longer than it was told, and its errors hold no password."""

from __future__ import annotations

import math
import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from memlore.errors import ConfigError, TeamError
from memlore.feature_settings import TeamSettings

T = TypeVar("T")
Connection = psycopg.Connection[tuple[Any, ...]]

# Without one of these, libpq would try whatever server runs on this machine.
_NAMING_VARIABLES = ("PGHOST", "PGHOSTADDR", "PGPORT", "PGSERVICE", "PGDATABASE")
# The server stops working for a client that has given up, and frees the locks of one that has vanished.
# Compiling a query takes longer than any of ours runs.
_SETTINGS = """
    SELECT set_config('statement_timeout', %(limit)s, false),
        set_config('idle_in_transaction_session_timeout', %(limit)s, false),
        set_config('default_transaction_isolation', 'read committed', false), set_config('jit', 'off', false)"""
_SEARCH_PATH = """
    SELECT set_config('search_path', concat_ws(', ', 'pg_catalog',
        (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector'), 'pg_temp'), false)"""

# By a cue in libpq's message. The first that fits counts.
_CAUSES = (
    ("password authentication failed", "refused the role's name or password"),
    ("no password supplied", "asks for a password; put it in ~/.pgpass or PGPASSWORD"),
    ("pg_hba.conf", "has no rule in pg_hba.conf that lets this role in from here"),
    ("authentication failed", "refused this role"),
    ("not permitted to log in", "does not let this role log in"),
    ("permission denied for database", "does not let this role into the database"),
    ("certificate", "could not agree on a TLS certificate"),
    ("definition of service", "is not in the service file"),
    ("does not exist", "has no such database or role"),
    ("too many", "has too many connections"),
    ("connection slots", "has too many connections"),
    ("the database system is", "is starting or stopping"),
    ("resolve", "has a host name that cannot be found"),
    ("timeout", "did not answer in time"),
    ("connection refused", "is not running, or not at that port"),
    ("ssl", "could not agree on TLS"),
)


class Server:
    """One connection, made on first use. Each `run` has `seconds`, whatever the network or the server does."""

    def __init__(self, settings: TeamSettings, file: Path, seconds: float) -> None:
        _check_address(settings.url, file)
        self._url = settings.url
        self._name = f"The team's server ({f'[team] in {file}' if settings.url else 'named by the PG variables'})"
        self._seconds = seconds
        self._patience = max(settings.timeout, min(seconds, 10))
        self._connection: Connection | None = None
        self._socket: socket.socket | None = None
        self._is_closed = False
        self._in_use = threading.Lock()

    def run(self, work: Callable[[Connection], T]) -> T:
        """Do `work` as one transaction. It runs in a thread, since not even a name's look-up may outlast the time."""
        outcome: Future[T] = Future()
        threading.Thread(target=self._attempt, args=(work, outcome), daemon=True).start()
        if not wait([outcome], self._seconds).done:
            self.close()
            raise self._too_slow()
        return outcome.result()

    def close(self) -> None:
        self._is_closed = True
        if self._in_use.acquire(blocking=False):
            self._release()
            self._in_use.release()
        elif self._socket:
            # Wakes the thread, which then closes the connection: libpq's objects are not for two threads at once.
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _attempt(self, work: Callable[[Connection], T], outcome: Future[T]) -> None:
        try:
            with self._in_use:
                connection = self._connection or self._connect()
                with connection.transaction():
                    result = work(connection)
            outcome.set_result(result)
        except psycopg.Error as error:
            outcome.set_exception(self._explained(error))
        except Exception as error:
            outcome.set_exception(error)
        if self._is_closed:
            self.close()

    def _connect(self) -> Connection:
        self._connection = connection = psycopg.connect(
            self._url,
            autocommit=True,
            prepare_threshold=None,
            connect_timeout=math.ceil(self._patience),
            client_encoding="UTF8",
            fallback_application_name="memlore",
        )
        self._socket = socket.socket(fileno=socket.dup(connection.fileno()))
        if self._is_closed:
            raise self._too_slow()
        connection.execute(_SETTINGS, {"limit": str(math.ceil(1000 * self._seconds))})
        find_pgvector(connection)
        return connection

    def _release(self) -> None:
        for held in (self._connection, self._socket):
            if held:
                held.close()

    def _explained(self, error: psycopg.Error) -> TeamError:
        if self._connection is None:
            return TeamError(f"{self._name} {_cause_of(error)}.")
        if isinstance(error, psycopg.errors.QueryCanceled):
            return self._too_slow()
        if self._connection.closed:
            return TeamError(f"{self._name} broke off. Run the command again once it is back.")
        return TeamError(f"{self._name} refused: {error.diag.message_primary or type(error).__name__}.")

    def _too_slow(self) -> TeamError:
        return TeamError(f"{self._name} did not answer within {self._seconds:g} s.")


def find_pgvector(connection: Connection) -> None:
    """Let queries name pgvector's types and operators, in whichever schema it was installed."""
    connection.execute(_SEARCH_PATH)


def _check_address(url: str, file: Path) -> None:
    if not url and not any(map(os.environ.get, _NAMING_VARIABLES)):
        raise ConfigError(
            f'No team server is named. Put url = "postgresql://ROLE@HOST/DATABASE" under [team] in {file}, '
            "or set PGHOST and PGDATABASE."
        )
    with suppress(psycopg.Error, UnicodeError):
        parts = conninfo_to_dict(url)
        # A bare @ or / in a password moves the rest of it into these, from where it would reach a name server.
        if not any("@" in str(parts.get(name, "")) for name in ("host", "port", "dbname")):
            return
    raise ConfigError(f"{file}: team.url is not a PostgreSQL address. In a password, write @ as %40 and / as %2F.")


def _cause_of(error: Exception) -> str:
    """Why a connection was not made, as the rest of a sentence about the server."""
    said = str(error).casefold()
    return next((cause for cue, cause in _CAUSES if cue in said), "cannot be reached")
