"""Decide what a push changes, and write that. The higher step wins, so the order of members' pushes does not matter."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from typing import NamedTuple

from memlore.errors import TeamError
from memlore.team.records import Record
from memlore.team.server import Connection

_COLUMNS = ", ".join(name for name in Record._fields if name != "lead")
_CHANGES = "unnest(%(ids)s::text[], %(steps)s::integer[], %(overs)s::integer[]) c (id, step, beyond)"
_STEP = f"""
    INSERT INTO memlore.steps AS s (project, id, step, is_finding)
    SELECT %(project)s, id, step, %(findings)s FROM {_CHANGES}
    ON CONFLICT (project, id) DO UPDATE SET step = excluded.step, author = session_user
    WHERE s.step <= (SELECT beyond FROM {_CHANGES} WHERE c.id = s.id)
    RETURNING id, step"""
_INSERT = f"""
    INSERT INTO memlore.entries (project, {_COLUMNS})
    SELECT %s, {_COLUMNS} FROM json_populate_recordset(NULL::memlore.entries, %s::json) ON CONFLICT DO NOTHING"""
_HELD = """
    SELECT id, step, coalesce(e.author, s.author) = session_user, is_finding, e.path, coalesce(e.line, 0), e.lacks
    FROM memlore.steps s LEFT JOIN (
        SELECT id, min(author) FILTER (WHERE piece = 0) AS author, min(path) AS path, min(line) AS line,
            bool_or(embedding IS NULL) AS lacks
        FROM memlore.entries WHERE project = %(project)s GROUP BY id
    ) e USING (id) WHERE s.project = %(project)s"""
_REFRESH = """UPDATE memlore.entries SET path = %(path)s, line = %(line)s,
                  embedding = coalesce(embedding, %(embedding)s::halfvec)
              WHERE project = %(project)s AND id = %(id)s AND piece = %(piece)s AND author = session_user
                  AND ((path, line) <> (%(path)s, %(line)s) OR embedding IS NULL AND %(embedding)s::text IS NOT NULL)"""


class ServerEntry(NamedTuple):
    """What the server has of an entry. `is_mine` says that the caller published it, or removed it."""

    step: int
    is_mine: bool
    is_finding: bool = False
    path: str | None = None
    line: int = 0
    lacks_vector: bool = False


class Change(NamedTuple):
    """Take an entry to `step`, unless someone has taken it beyond `over` in the meantime."""

    id: str
    step: int
    over: int


class LocalState(NamedTuple):
    """What this side knows, by id."""

    steps: Mapping[str, int]
    """From the files and their history: odd for what is there now."""
    noted: Mapping[str, int]
    """From earlier pushes."""
    furthest: Callable[[], Mapping[str, int]] = dict
    """The highest steps on any branch."""
    forgotten: Set[str] = frozenset()
    """Not here, and the user has just forgotten what they say."""
    barred: Set[str] = frozenset()
    """The user forgot them, and only an old commit has brought them back."""
    restored: Set[str] = frozenset()
    """The user wants them published although they were removed."""


class Plan(NamedTuple):
    """What a push is to change. `noted` has the steps to keep in the push state afterwards."""

    changes: list[Change]
    held_back: list[str]
    noted: dict[str, int]


_UNKNOWN = ServerEntry(0, is_mine=True)


def plan(here: LocalState, server: Mapping[str, ServerEntry]) -> Plan:
    """Compare this checkout's steps with the server's, and return the changes to make. See `push_state` for steps."""
    changes, held_back, noted = [], [], {}
    for identity in sorted({*here.steps, *here.noted, *here.forgotten}):
        held = server.get(identity, _UNKNOWN)
        step, overrules = _claim(here, identity, held)
        noted[identity] = step if overrules else max(step, here.noted.get(identity, 0))
        if overrules or step > held.step:
            changes.append(Change(identity, step, max(held.step, step - 1)))
        elif step % 2 and not held.step % 2:
            held_back.append(identity)
        elif (held.path is None) == held.step % 2 and held.step and step % 2 == held.step % 2:
            # Someone changed the step by hand and not the rows.
            changes.append(Change(identity, held.step, held.step))
    return Plan(changes, held_back, noted)


def _claim(here: LocalState, identity: str, held: ServerEntry) -> tuple[int, bool]:
    """Return this checkout's step for an entry, and whether it counts even against a higher one on the server."""
    step, last = here.steps.get(identity, 0), here.noted.get(identity, 0)
    if identity in here.forgotten or (identity in here.restored and not held.step % 2):
        return max(step, held.step + 1), False
    # Between two pushes an entry can come and go without a commit, or a commit can be amended. Unlike after a switch
    # of branches, no branch then has a higher step. This is a guess, so it applies only to this member's own changes.
    if step < last and step % 2 != last % 2 and held.is_mine and here.furthest().get(identity, 0) <= step:
        if last % 2:
            return last + 1, False
        # Back to the step that history gives, so that a later removal by a colleague is the higher one.
        return step, held.step in (0, last) and identity not in here.barred
    return step, False


def server_entries(connection: Connection, project: str) -> dict[str, ServerEntry]:
    """Return what the server has of each of the project's entries, by id."""
    # The tables have no statistics, so the planner may take a large project for a few rows.
    connection.execute("SET LOCAL enable_nestloop = off")
    return {identity: ServerEntry(*rest) for identity, *rest in connection.execute(_HELD, {"project": project})}


def texts_of(connection: Connection, project: str, ids: Collection[str]) -> list[tuple[str, str]]:
    query = "SELECT id, text FROM memlore.entries WHERE project = %s AND id = ANY (%s)"
    return connection.execute(query, (project, list(ids))).fetchall()


def apply(
    connection: Connection, project: str, changes: Sequence[Change], records: Sequence[Record], *, findings: bool
) -> set[str]:
    """Make the changes that no other push has overtaken, and return their ids. `records` are the added entries."""
    _lock_project(connection, project)
    ids, steps, overs = map(list, zip(*changes, strict=True))
    values = {"project": project, "ids": ids, "steps": steps, "overs": overs, "findings": findings}
    made: dict[str, int] = dict(connection.execute(_STEP, values).fetchall())
    if gone := [identity for identity, step in made.items() if not step % 2]:
        connection.execute("DELETE FROM memlore.entries WHERE project = %s AND id = ANY (%s)", (project, gone))
    if rows := [record._asdict() for record in records if record.id in made]:
        connection.execute(_INSERT, (project, json.dumps(rows, ensure_ascii=False)))
    return set(made)


def refresh(connection: Connection, project: str, records: Sequence[Record]) -> None:
    """Give the caller's own rows their present places, and vectors where they have none."""
    _lock_project(connection, project)
    connection.cursor().executemany(_REFRESH, [{**record._asdict(), "project": project} for record in records])


def _lock_project(connection: Connection, project: str) -> None:
    if not connection.execute(
        "SELECT 1 FROM memlore.projects WHERE project = %s FOR NO KEY UPDATE", (project,)
    ).rowcount:
        raise TeamError(f"This role can no longer write to {project}. Ask one of its admins.")
