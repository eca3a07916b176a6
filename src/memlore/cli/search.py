"""The commands that read memory."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from memlore import result_text
from memlore.cli.console import opened, report, report_wrapped, typed
from memlore.cli.options import (
    NAMING_AN_ENTRY,
    index_option,
    json_option,
    kind_option,
    project_option,
    since_option,
    until_option,
)
from memlore.hosts.registry import is_agents_shell


@click.command()
@click.argument("words", nargs=-1, metavar="QUERY", help="Words or a question.")
@click.option("--query", metavar="TEXT", help="The query, as an option.")
@click.option(
    "--limit", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="The most hits to show."
)
@click.option(
    "--mode",
    type=click.Choice(["hybrid", "keyword", "vector", "graph"]),
    default="hybrid",
    show_default=True,
    help="keyword, vector (by meaning), graph (by relation), or hybrid: all three.",
)
@kind_option
@since_option
@until_option
@click.option("--file", metavar="PATH", help="Only what names this file or changed it.")
@click.option("--session", metavar="ID", help="Only what came from this session.")
@click.option("--as-of", metavar="DATE", help="Answer with what was known on this day.")
@click.option("--deep", is_flag=True, help="Also ask the cross-encoder, which takes seconds.")
@click.option("--explain", is_flag=True, help="Show what each signal added to a hit's rank.")
@click.option("--team", is_flag=True, help="Also search the team's memory.")
@click.option("--all-projects", is_flag=True, help="Also search your other projects.")
@index_option
@project_option
@json_option
def search(
    words: Sequence[str],
    query: str | None,
    limit: int,
    mode: str,
    kind: Sequence[str],
    since: str | None,
    until: str | None,
    file: str | None,
    session: str | None,
    as_of: str | None,
    deep: bool,
    explain: bool,
    team: bool,
    all_projects: bool,
    index_folder: Path | None,
    project: Path | None,
    as_json: bool,
) -> None:
    """Find entries by keyword, meaning and relation."""
    if (query is None) == (not words):
        raise click.BadParameter("give the query once, as an argument or with --query.")
    text = typed(" ".join(words) if words else query or "")
    if all_projects and is_agents_shell(os.environ):
        from memlore.search.other_projects import check_agent_may_search_all

        check_agent_may_search_all()
    with opened(project, index_folder) as memory:
        hits = memory.search(
            text, limit, mode=mode, kind=kind or None, since=since, until=until, as_of=as_of,
            file=file and typed(file), session=session and typed(session), deep=deep, explain=explain, team=team,
            all_projects=all_projects,
        )  # fmt: skip
    found = result_text.results(memory, text, hits, spread=sys.stdout.isatty())
    report_wrapped({"query": text, "hits": hits}, found, as_json)


@click.command()
@click.option("--sessions", is_flag=True, help="List sessions by day, with task and outcome.")
@click.option("--file", metavar="PATH", help="List this file's commits, sessions, decisions and traps.")
@click.option("--role", metavar="ROLE", help="Only this role, such as user or decisions.")
@kind_option
@since_option
@until_option
@click.option("--limit", type=click.IntRange(1), metavar="N", help="The most entries to show.")
@project_option
@json_option
def list_entries(
    sessions: bool,
    file: str | None,
    role: str | None,
    kind: Sequence[str],
    since: str | None,
    until: str | None,
    limit: int | None,
    project: Path | None,
    as_json: bool,
) -> None:
    """List entries, sessions or a file's history."""
    with opened(project) as memory:
        data, text = result_text.listed(
            memory, by_session=sessions, file=file and typed(file), role=role, kind=kind or None, since=since,
            until=until, limit=limit,
        )  # fmt: skip
    report_wrapped(data, text, as_json)


@click.command(epilog=NAMING_AN_ENTRY)
@click.argument("identity", metavar="ID", help="An entry by id, place or stamp; a session, a commit or a review item.")
@click.option("--team", is_flag=True, help="Also look in the team's memory.")
@project_option
@json_option
def show(identity: str, team: bool, project: Path | None, as_json: bool) -> None:
    """Show an entry in full, a session in brief, or a commit."""
    from memlore.search.details_excerpt import excerpt_of
    from memlore.search.other_projects import agents_may_search_all

    name = typed(identity)
    with opened(project) as memory:
        entry = memory.show(name, team=team, all_projects=not is_agents_shell(os.environ) or agents_may_search_all())
    report(entry, result_text.details(excerpt_of(entry, name)), as_json)


@click.command()
@project_option
@json_option
def context(project: Path | None, as_json: bool) -> None:
    """Print what an agent gets at its start, as XML."""
    with opened(project) as memory:
        xml = memory.context()
    report({"context": xml, "bytes": len(xml.encode())}, xml, as_json)
