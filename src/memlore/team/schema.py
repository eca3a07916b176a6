"""The version of the team's tables, and the migrations `schema_N.sql` that bring them up to date."""

from __future__ import annotations

from importlib.resources import files

from psycopg import errors, sql

from memlore.errors import TeamError
from memlore.team.server import Connection, find_pgvector

VERSION = 1

# The version is the schema's comment, which only its owner can set and which needs no table without a project.
_STAMP = "memlore team memory, version "
_STATE = """SELECT obj_description(oid, 'pg_namespace'), pg_get_userbyid(nspowner), pg_has_role(nspowner, 'USAGE')
            FROM pg_namespace WHERE nspname = 'memlore'"""
# Any number will do that other programs in the database do not lock.
_MIGRATION_LOCK = 0x6D656D6C6F7265


def migrate(connection: Connection) -> bool:
    """Bring the tables up to date, in the caller's transaction. Return whether anything changed."""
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
