"""The command that opens the local page."""

from collections.abc import Callable
from typing import Annotated

import typer

from memlore.cli.console import warn
from memlore.cli.options import Project


def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes any free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    project: Project = None,
) -> None:
    """Open a local page to check and correct memory. Ctrl-C ends it."""
    from memlore.hosts.install.checks import check_hosts
    from memlore.web.serving import serve
    from memlore.web.site import Site

    serve(Site(project or ".", warn, check_hosts), port, open_browser=not no_browser)


COMMANDS: dict[str, Callable[..., None]] = {"ui": ui}
