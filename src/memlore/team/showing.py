"""One of the team's entries in full."""

from __future__ import annotations

import re
from itertools import pairwise

from memlore.errors import InputError, NotFoundError
from memlore.team.schema import check_version
from memlore.team.searching import COLUMNS, TeamCandidate, candidate_of
from memlore.team.server import Connection

_ID = re.compile(r"([0-9a-f]{4,12})(?:\.\d+)?")
_PLACE = re.compile(r"\[?(.+):L?(\d{1,9})(?: by .+?)?\]?")
_BY_ID = "id >= %(name)s AND id < %(name)s || 'g'"
_BY_PLACE = r"project || '/' || regexp_replace(path, '^\.memory/', '') = %(name)s AND line = %(line)s"


def find_entry(connection: Connection, name: str) -> TeamCandidate:
    """An id may be cut short. Of one that several projects hold, the first project's entry is given."""
    check_version(connection)
    keys = _keys(connection, name.strip())
    if not keys:
        raise NotFoundError(f"No entry of yours or of the team's is {name!r}. `memlore search --team` finds them.")
    if len(ids := sorted({identity for _, identity in keys})) > 1:
        raise InputError(f"{name!r} fits several of the team's entries: {', '.join(ids[:5])}. Give one of these ids.")
    query = f"SELECT {COLUMNS} FROM memlore.entries WHERE project = %s AND id = %s ORDER BY piece"
    pieces = [candidate_of(values) for values in connection.execute(query, keys[0])]
    if not pieces:
        raise NotFoundError(f"The team's entry {ids[0]} has just been removed.")
    first, rows = pieces[0], [piece.outsider.row for piece in pieces]
    text = rows[0].text
    for before, row in pairwise(rows):
        text += ("\n" * min(row.line - before.line - before.text.count("\n"), 2) or " ") + row.text
    return first._replace(outsider=first.outsider._replace(row=rows[0]._replace(text=text)))


def _keys(connection: Connection, name: str) -> list[tuple[str, str]]:
    if found := _ID.fullmatch(name.casefold()):
        condition, line = _BY_ID, 0
    elif found := _PLACE.fullmatch(name):
        condition, line = _BY_PLACE, int(found[2])
    else:
        return []
    query = f"SELECT DISTINCT project, id FROM memlore.entries WHERE {condition} ORDER BY 1, 2"
    return connection.execute(query, {"name": found[1], "line": line}).fetchall()
