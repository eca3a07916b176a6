"""The verbs for team memory."""

from __future__ import annotations

from typing import NamedTuple

from memlore.index.lookup import Scope
from memlore.memory.opened import Opened
from memlore.recall.outside import Outsider
from memlore.recall.query import Query


class TeamCandidate(NamedTuple):
    """An entry of the team's. Its row has the scope `team` and a path within its own project."""

    outsider: Outsider
    project: str
    author: str


class Sharing(Opened):
    def _team_candidates(self, query: Query, scope: Scope, mode: str, limit: int) -> list[TeamCandidate]:
        """When the server cannot be reached in time, warn and give none."""
        raise NotImplementedError
