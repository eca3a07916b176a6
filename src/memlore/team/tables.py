"""Read and change one project's rows on the server."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from memlore.errors import TeamError
from memlore.team.planning import Change, Held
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


def held_in(connection: Connection, project: str) -> dict[str, Held]:
    # The tables have no statistics, so the planner may take a large project for a few rows.
    connection.execute("SET LOCAL enable_nestloop = off")
    return {identity: Held(*rest) for identity, *rest in connection.execute(_HELD, {"project": project})}


def texts_of(connection: Connection, project: str, ids: Collection[str]) -> list[tuple[str, str]]:
    query = "SELECT id, text FROM memlore.entries WHERE project = %s AND id = ANY (%s)"
    return connection.execute(query, (project, list(ids))).fetchall()


def apply(
    connection: Connection, project: str, changes: Sequence[Change], records: Sequence[Record], *, findings: bool
) -> set[str]:
    """Make those changes that no one has overtaken, and give their ids. `records` are for the entries that come."""
    _take_turn(connection, project)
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
    _take_turn(connection, project)
    connection.cursor().executemany(_REFRESH, [{**record._asdict(), "project": project} for record in records])


def _take_turn(connection: Connection, project: str) -> None:
    if not connection.execute(
        "SELECT 1 FROM memlore.projects WHERE project = %s FOR NO KEY UPDATE", (project,)
    ).rowcount:
        raise TeamError(f"This role can no longer write to {project}. Ask one of its admins.")
