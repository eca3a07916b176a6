"""The commands that look after the store, and the entry points for other programs."""

from pathlib import Path
from typing import Annotated

import typer

from memlore import wording
from memlore.cli.console import report, warn
from memlore.cli.options import AsJson, IndexFolder, Project, opened
from memlore.files.layouts import STORE_FOLDER


def index(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Start from nothing.")] = False,
    source: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also search the Markdown in this folder, until the next rebuild."),
    ] = None,
    folder: IndexFolder = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Bring the index fully up to date, fetching the model if needed."""
    if source and source.name == STORE_FOLDER and source.is_dir() and not project:
        project, source = source.absolute().parent, None
    with opened(project, folder) as memory:
        result = memory.index(rebuild=rebuild, source=source)
    report(result, wording.indexed(result), as_json)


def status(project: Project = None, as_json: AsJson = False) -> None:
    """Show capacity, counts and where the data is."""
    with opened(project) as memory:
        result = memory.status()
    report(result, wording.status(result), as_json)
    for block in result.blocks.values():
        if block.warning:
            warn(block.warning)


def mcp(project: Project = None) -> None:
    """Serve memory to an agent over MCP, on standard input and output."""
    from memlore.mcp.server import serve

    serve(project)
