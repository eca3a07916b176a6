"""The commands that read memory."""

import os
from typing import Annotated, Literal

import typer

from memlore import result_text
from memlore.cli.console import opened, report, typed
from memlore.cli.options import AsJson, IndexFolder, Kinds, Project, Since
from memlore.hosts.registry import is_agents_shell

Until = Annotated[str | None, typer.Option("--until", metavar="DATE", help="Only up to and including this day.")]


def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="Words or a question.")] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="The query, as an option.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most hits to show.")] = 5,
    mode: Annotated[
        Literal["hybrid", "keyword", "vector", "graph"],
        typer.Option(help="keyword, vector (by meaning), graph (by relation), or hybrid: all three."),
    ] = "hybrid",
    kind: Kinds = None,
    since: Since = None,
    until: Until = None,
    file: Annotated[str | None, typer.Option(metavar="PATH", help="Only what names this file or changed it.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only what came from this session.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Answer with what was known on this day.")] = None,
    deep: Annotated[bool, typer.Option("--deep", help="Also ask the cross-encoder, which takes seconds.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show what each signal added to a hit's rank.")] = False,
    team: Annotated[bool, typer.Option("--team", help="Also search the team's memory.")] = False,
    all_projects: Annotated[bool, typer.Option("--all-projects", help="Also search your other projects.")] = False,
    index: IndexFolder = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Find entries by keyword, meaning and relation."""
    if (query is None) == (not words):
        raise typer.BadParameter("give the query once, as an argument or with --query.")
    text = typed(" ".join(words) if words else query or "")
    if all_projects and is_agents_shell(os.environ):
        from memlore.search.other_projects import check_agent_may_search_all

        check_agent_may_search_all()
    with opened(project, index) as memory:
        hits = memory.search(
            text, limit, mode=mode, kind=kind, since=since, until=until, as_of=as_of, file=file and typed(file),
            session=session and typed(session), deep=deep, explain=explain, team=team, all_projects=all_projects,
        )  # fmt: skip
    report({"query": text, "hits": hits}, result_text.results(memory, text, hits), as_json)


def list_entries(
    sessions: Annotated[bool, typer.Option("--sessions", help="List sessions by day, with task and outcome.")] = False,
    file: Annotated[
        str | None, typer.Option(metavar="PATH", help="List this file's commits, sessions, decisions and traps.")
    ] = None,
    role: Annotated[str | None, typer.Option(metavar="ROLE", help="Only this role, such as user or decisions.")] = None,
    kind: Kinds = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most entries to show.")] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """List entries, sessions or a file's history."""
    with opened(project) as memory:
        data, text = result_text.listed(
            memory, by_session=sessions, file=file and typed(file), role=role, kind=kind, since=since, until=until,
            limit=limit,
        )  # fmt: skip
    report(data, text, as_json)


def show(
    identity: Annotated[
        str, typer.Argument(metavar="ID", help="An id, the start of one, or a place such as project.md:L42.")
    ],
    team: Annotated[bool, typer.Option("--team", help="Also look in the team's memory.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Show an entry in full, a session in brief, or a commit."""
    from memlore.search.details_excerpt import excerpt_of
    from memlore.search.other_projects import agents_may_search_all

    name = typed(identity)
    with opened(project) as memory:
        entry = memory.show(name, team=team, all_projects=not is_agents_shell(os.environ) or agents_may_search_all())
    report(entry, result_text.details(excerpt_of(entry, name)), as_json)


def context(project: Project = None, as_json: AsJson = False) -> None:
    """Print what an agent gets at its start, as XML."""
    with opened(project) as memory:
        xml = memory.context()
    report({"context": xml, "bytes": len(xml.encode())}, xml, as_json)
