"""The commands that keep a store in order."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memlore.cli import upkeep_wording as wording
from memlore.cli.console import report, typed
from memlore.cli.opening import opened
from memlore.cli.options import AsJson, DryRun, Project, separated
from memlore.files.logs import log_fault
from memlore.memory import Memory
from memlore.system import data_home, give_way

if TYPE_CHECKING:
    from memlore.upkeep.triggers import HostLink


def review(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Items, for --apply or --dismiss.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Do what these items propose. Nothing is deleted.")] = False,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Never list these items again.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="List every item, not the first of each kind.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """List duplicates, conflicts, stale and unused entries, and findings worth promoting."""
    named = separated(ids)
    if (apply and dismiss) or bool(named) != (apply or dismiss):
        raise typer.BadParameter("give the ids of items with either --apply or --dismiss.")
    with opened(project) as memory:
        result = memory.review(apply=named if apply else (), dismiss=named if dismiss else ())
    report(result, wording.review(result, everything), as_json)


def maintain(
    dry_run: DryRun = False,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Back up, archive, promote and compact. Hooks start this about once a day."""
    if background:
        _maintain_unseen(project or Path.cwd())
        return
    with opened(project) as memory:
        result = memory.maintain(dry_run=dry_run)
    report(result, wording.maintenance(result), as_json)
    raise typer.Exit(1 if result.faults else 0)


def _maintain_unseen(project: Path) -> None:
    """Nobody reads this process's output, so all that goes wrong is logged for `doctor`."""

    def fault(message: str) -> None:
        log_fault(data_home(), str(project), f"maintain: {message}")

    try:
        give_way()
        with Memory.open(project, on_warning=fault) as memory:
            memory.maintain()
    except Exception as error:
        fault(f"{type(error).__name__}: {error}")
        raise typer.Exit(1) from error


def backup(
    listing: Annotated[bool, typer.Option("--list", help="List the backups, and take none.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Write the store's files to a zip file in the data folder."""
    with opened(project) as memory:
        if listing:
            backups = memory.backups()
            report({"backups": backups}, wording.backups(backups), as_json)
        else:
            result = memory.backup()
            report(result, wording.backed_up(result), as_json)


def restore(
    backup: Annotated[
        str | None,
        typer.Argument(
            metavar="[BACKUP]", help="A backup's name or date, or a zip file. Default: the latest that fits."
        ),
    ] = None,
    file: Annotated[str | None, typer.Option(metavar="NAME", help="Only this file, such as project.md.")] = None,
    day: Annotated[str | None, typer.Option(metavar="DATE", help="Only this day's summary.")] = None,
    dry_run: DryRun = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Put files back from a backup, and keep what they overwrite."""
    if file is not None and day is not None:
        raise typer.BadParameter("give --file or --day, not both.")
    with opened(project) as memory:
        result = memory.restore(backup, file=file and typed(file), day=day, dry_run=dry_run)
    report(result, wording.restored(result), as_json)


def plan(project: Project = None, as_json: AsJson = False) -> None:
    """Show what each tier holds and costs, what to move, and what is switched on."""
    with opened(project) as memory:
        result = memory.plan(_host_links(memory.root))
    report(result, wording.plan(result), as_json)


def _host_links(root: Path) -> list[HostLink]:
    """The hosts that are connected for the project at `root`, by their settings. No program is run."""
    from memlore.hosts.install.activity import active_parts
    from memlore.hosts.install.host import HOOKS, SERVER
    from memlore.hosts.install.known import HOSTS
    from memlore.upkeep.triggers import HostLink

    parts = {name: active_parts(host, root) for name, host in HOSTS.items()}
    return [HostLink(name, HOOKS in kinds, SERVER in kinds) for name, kinds in parts.items() if kinds is not None]
