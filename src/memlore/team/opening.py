"""The way into team memory, which can be imported without the extra `team`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlore.errors import TeamError
from memlore.files.store import Store
from memlore.team.failures import NO_DRIVER

if TYPE_CHECKING:
    from memlore.team.facade import Team


def open_team(store: Store | None) -> Team:
    """Reads the user's settings, and makes no connection yet."""
    try:
        import psycopg  # noqa: F401
    except ImportError as error:
        raise TeamError(NO_DRIVER) from error
    from memlore.team.facade import Team

    return Team(store)
