"""The way into team memory, and its errors in words that hold no password. It imports without the extra `team`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlore.errors import TeamError
from memlore.store.project import Store

if TYPE_CHECKING:
    from memlore.team.team import Team


NO_DRIVER = "Team memory needs the extra `team`. Install it with `pip install 'memlore[team]'`."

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


def open_team(store: Store | None) -> Team:
    """Reads the user's settings, and makes no connection yet."""
    try:
        import psycopg  # noqa: F401
    except ImportError as error:
        raise TeamError(NO_DRIVER) from error
    from memlore.team.team import Team

    return Team(store)


def cause_of(error: Exception) -> str:
    """Why a connection was not made, as the rest of a sentence about the server."""
    said = str(error).casefold()
    return next((cause for cue, cause in _CAUSES if cue in said), "cannot be reached")
