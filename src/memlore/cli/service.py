"""The commands that look after the store."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from memlore import wording
from memlore.cli.console import fail, report, warn
from memlore.cli.opening import opened
from memlore.cli.options import AsJson, IndexFolder, Project
from memlore.errors import ConfigError, StorageError
from memlore.files.layouts import STORE_FOLDER
from memlore.reports import Check
from memlore.semantic.client import stop_worker, worker_pid
from memlore.system import data_home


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
    try:
        with opened(project, folder) as memory:
            result = memory.index(rebuild=rebuild, source=source)
    except KeyboardInterrupt:
        fail("Interrupted, so the index may be incomplete. No memory is lost. Run `memlore index` to go on.", as_json)
        raise typer.Exit(130) from None
    report(result, wording.indexed(result), as_json)


def status(project: Project = None, as_json: AsJson = False) -> None:
    """Show capacity, counts and where the data is."""
    with opened(project) as memory:
        result = memory.status()
    report(result, wording.status(result), as_json)
    for block in result.blocks.values():
        if block.warning:
            warn(block.warning)


def doctor(project: Project = None, as_json: AsJson = False) -> None:
    """Find and name faults, and say how to mend them. Exits 1 if there is one."""
    from memlore.hosts.install.checks import check_hosts

    try:
        with opened(project) as memory:
            checks = memory.doctor() + check_hosts(memory.root)
    except (ConfigError, StorageError) as error:
        checks = [Check("settings", "fault", str(error))]
    healthy = all(check.status != "fault" for check in checks)
    report({"ok": healthy, "checks": checks}, wording.checks(checks), as_json)
    raise typer.Exit(0 if healthy else 1)


def worker(action: Literal["status", "stop"], project: Project = None, as_json: AsJson = False) -> None:
    """Show or stop the process that keeps the model warm."""
    del project  # One worker serves all of a user's projects.
    pid = worker_pid(data_home())
    if pid and action == "stop" and stop_worker(data_home()):
        report({"running": False, "pid": pid}, f"STOPPED: worker {pid}", as_json)
    else:
        report(
            {"running": bool(pid), "pid": pid}, f"RUNNING: worker {pid}" if pid else "No worker is running.", as_json
        )
