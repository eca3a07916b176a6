"""Open team memory, or say that the PostgreSQL driver is missing. This module imports without that driver."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlore.errors import TeamError
from memlore.store.project import Store

if TYPE_CHECKING:
    from memlore.team.team import Team


_NO_DRIVER = "Team memory needs the extra `team`. Install it with `pip install '.[team]'` in memlore's folder."


def open_team(store: Store | None) -> Team:
    """Return the team as the user's settings name it. No connection is made yet."""
    try:
        import psycopg  # noqa: F401
    except ImportError as error:
        raise TeamError(_NO_DRIVER) from error
    from memlore.team.team import Team

    return Team(store)
