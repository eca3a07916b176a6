"""Projects and their members. The server's policies decide; the checks here only make for clearer errors."""

from __future__ import annotations

from typing import NamedTuple

from memlore.errors import InputError, TeamError
from memlore.team.project_name import Name
from memlore.team.results import LEVELS, Member, Project
from memlore.team.schema import check_version, owns_tables
from memlore.team.server import Connection

_OWN_LEVELS = """SELECT project, max(level)::text FROM memlore.members
                WHERE pg_has_role(session_user, member::oid, 'USAGE') GROUP BY 1 ORDER BY 1"""


class Access(NamedTuple):
    """A project that the caller may act on, and the caller's role."""

    project: str
    birth: str
    role: str


def create_project(connection: Connection, name: Name) -> bool:
    """Add the project with the caller as its admin. Return False if it exists already."""
    if _find(connection, name):
        return False
    if not owns_tables(connection):
        raise TeamError(f"Only the owner of the team's tables can add a project. Ask them to add you to {name.text}.")
    connection.execute(
        "INSERT INTO memlore.projects(project, repository) VALUES (%s, %s)", (name.text, name.repository)
    )
    connection.execute(
        "INSERT INTO memlore.members SELECT %s, oid, 'admin' FROM pg_roles WHERE rolname = session_user", (name.text,)
    )
    return True


def require_access(connection: Connection, name: Name, level: str) -> Access:
    """Return the project if the caller has `level` there, or raise. A hidden project counts as absent."""
    check_version(connection)
    found, levels = _find(connection, name), _own_levels(connection)
    has = levels.get(name.text)
    if found and (has in LEVELS[LEVELS.index(level) :] or (level == "admin" and owns_tables(connection))):
        return found
    role = caller(connection)
    if has:
        advice = f"An admin can run `memlore team grant {role} {level}`."
        raise TeamError(f"The role {role} is a {has} of {name.text}, and this needs the level {level}. {advice}")
    others = f" If the team calls it otherwise, give --name once: {', '.join(list(levels)[:10])}." if levels else ""
    raise TeamError(
        f"The role {role} is in no project {name.text}. `memlore team init` adds a project, "
        f"and `memlore team grant` a member.{others}"
    )


def grant(connection: Connection, name: Name, role: str, level: str) -> Member:
    project = require_access(connection, name, "admin").project
    connection.execute(
        """INSERT INTO memlore.members VALUES (%s, %s::oid, %s)
           ON CONFLICT (project, member) DO UPDATE SET level = excluded.level""",
        (project, _oid_of(connection, role), level),
    )
    return Member(project, role, level)


def revoke(connection: Connection, name: Name, role: str) -> Member:
    project = require_access(connection, name, "admin").project
    oid = _oid_of(connection, role)
    # Asked first, since one who leaves a project can no longer see its members.
    through_groups = """SELECT max(level)::text FROM memlore.members WHERE project = %(project)s
                        AND member::oid <> %(oid)s::oid AND pg_has_role(%(oid)s::oid, member::oid, 'USAGE')"""
    values = {"project": project, "oid": oid}
    [(left,)] = connection.execute(through_groups, values)
    removal = "DELETE FROM memlore.members WHERE project = %(project)s AND member::oid = %(oid)s::oid"
    if not connection.execute(removal, values).rowcount and not left:
        raise InputError(f"The role {role} is no member of {project}. `memlore team status` lists the members.")
    return Member(project, role, left)


def projects_of_caller(connection: Connection) -> list[Project]:
    check_version(connection)
    members: dict[str, list[Member]] = {}
    listed = "SELECT project, rolname, level::text FROM memlore.members JOIN pg_roles ON oid = member ORDER BY 1, 2"
    for project, role, level in connection.execute(listed):
        members.setdefault(project, []).append(Member(project, role, level))
    models: dict[str, str] = dict(connection.execute("SELECT project, model FROM memlore.projects").fetchall())
    counted = "SELECT project, count(*) FROM memlore.entries WHERE piece = 0 GROUP BY 1"
    sizes: dict[str, int] = dict(connection.execute(counted).fetchall())
    return [
        Project(project, level, models.get(project), sizes.get(project, 0), members.get(project, []))
        for project, level in _own_levels(connection).items()
    ]


def caller(connection: Connection) -> str:
    [(role,)] = connection.execute("SELECT session_user")
    return str(role)


def _own_levels(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(_OWN_LEVELS).fetchall())


def _find(connection: Connection, name: Name) -> Access | None:
    query = "SELECT birth::text, repository, session_user FROM memlore.projects WHERE project = %s"
    for birth, repository, role in connection.execute(query, (name.text,)):
        if not name.is_chosen and repository and name.repository and repository != name.repository:
            raise TeamError(
                f"The team's project {name.text} is another repository: its first commit differs. "
                f"Give this one its own --name, or `--name {name.text}` if they are the same after all."
            )
        return Access(name.text, birth, role)
    return None


def _oid_of(connection: Connection, role: str) -> int:
    for (oid,) in connection.execute("SELECT oid FROM pg_roles WHERE rolname::text = %s", (role,)):
        return int(oid)
    raise InputError(f"The server has no role {role!r}. Create it first, with `createuser --pwprompt`.")
