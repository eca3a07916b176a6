"""The team's server: the connection, which never waits longer than it was told, and the migrations `schema_N.sql`."""

from __future__ import annotations

import math
import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, TypeVar

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict

from memlore.errors import ConfigError, TeamError
from memlore.settings import TeamSettings
from memlore.team.extra import cause_of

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

VERSION = 1

# The version is the schema's comment, which only its owner can set and which needs no table without a project.
_STAMP = "memlore team memory, version "
_STATE = """SELECT obj_description(oid, 'pg_namespace'), pg_get_userbyid(nspowner), pg_has_role(nspowner, 'USAGE')
            FROM pg_namespace WHERE nspname = 'memlore'"""
# Any number will do that other programs in the database do not lock.
_MIGRATION_LOCK = 0x6D656D6C6F7265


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
            return TeamError(f"{self._name} {cause_of(error)}.")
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


def migrate(connection: Connection) -> bool:
    """Says whether anything changed. The caller's transaction makes it all or nothing."""
    connection.execute("SELECT pg_advisory_xact_lock(%s)", (_MIGRATION_LOCK,))
    version, owner, is_owner = _state(connection)
    if version == VERSION:
        return False
    if not owner:
        _install_pgvector(connection)
    elif is_owner:
        connection.execute(sql.SQL("SET LOCAL ROLE {}").format(sql.Identifier(owner)))
    else:
        raise TeamError(f"Only the role {owner} can bring the team's tables up to date.")
    for number in range(version + 1, VERSION + 1):
        connection.execute(files("memlore.team").joinpath(f"schema_{number}.sql").read_bytes())
    connection.execute(sql.SQL("COMMENT ON SCHEMA memlore IS {}").format(f"{_STAMP}{VERSION}"))
    return True


def check_version(connection: Connection) -> None:
    version, owner, _ = _state(connection)
    if not owner:
        raise TeamError("The database has no team memory yet. Its owner sets it up with `memlore team init`.")
    if version < VERSION:
        raise TeamError(f"The team's tables are from an older memlore. The role {owner} must run `memlore team init`.")


def owns_tables(connection: Connection) -> bool:
    return _state(connection)[2]


def _state(connection: Connection) -> tuple[int, str, bool]:
    """The version, the owner's name, and whether the caller has the owner's rights."""
    comment, owner, is_owner = connection.execute(_STATE).fetchone() or (f"{_STAMP}0", "", False)
    number = (comment or "").removeprefix(_STAMP)
    if not number.isdecimal():
        raise TeamError("The database has a schema `memlore` that memlore did not make. Use another database.")
    if int(number) > VERSION:
        raise TeamError(f"The team's tables have version {number}, and this memlore knows {VERSION}. Upgrade memlore.")
    return int(number), owner, is_owner


def _install_pgvector(connection: Connection) -> None:
    if not connection.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").fetchone():
        raise TeamError("The server lacks pgvector. Install version 0.7 or later there.")
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
    except errors.InsufficientPrivilege:
        raise TeamError("A superuser must first run `CREATE EXTENSION vector` in this database.") from None
    find_pgvector(connection)
    if connection.execute("SELECT to_regtype('halfvec')").fetchone() == (None,):
        raise TeamError("The server's pgvector is too old. Install 0.7 or later; run `ALTER EXTENSION vector UPDATE`.")
