"""The commands that look after a store."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memlore import result_text
from memlore.cli import maintenance_text
from memlore.cli.console import fail, opened, report, report_wrapped, typed, warn
from memlore.cli.options import PATH, dry_run_option, index_option, json_option, project_option, separated
from memlore.embeddings.client import stop_worker, worker_pid
from memlore.errors import ConfigError, StorageError
from memlore.layouts.roles import STORE_FOLDER
from memlore.memory import Memory
from memlore.results import Check
from memlore.store.logs import log_fault
from memlore.system import data_home
from memlore.system.processes import lower_priority

if TYPE_CHECKING:
    from memlore.maintenance.plan import HostLink


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...", help="Items, for --apply or --dismiss; or a lesson to promote.")
@click.option("--apply", is_flag=True, help="Do what these items propose. Nothing is deleted.")
@click.option("--dismiss", is_flag=True, help="Never list these items again.")
@click.option("--reverse", is_flag=True, help="With --apply: in a conflict, keep the first entry.")
@click.option("--all", "everything", is_flag=True, help="List every item, not the first of each kind.")
@project_option
@json_option
def review(
    ids: Sequence[str], apply: bool, dismiss: bool, reverse: bool, everything: bool, project: Path | None, as_json: bool
) -> None:
    """List duplicates, conflicts, stale and unused entries, and lessons and findings worth sharing."""
    named = separated(ids)
    if (apply and dismiss) or bool(named) != (apply or dismiss):
        raise click.BadParameter("give the ids of items with either --apply or --dismiss.")
    if reverse and not apply:
        raise click.BadParameter("--reverse goes with --apply.")
    with opened(project) as memory:
        result = memory.review(apply=named if apply else (), dismiss=named if dismiss else (), reverse=reverse)
    report_wrapped(result, maintenance_text.review(result, everything), as_json)


@click.command()
@dry_run_option
@click.option("--background", is_flag=True, hidden=True)
@project_option
@json_option
def maintain(dry_run: bool, background: bool, project: Path | None, as_json: bool) -> None:
    """Back up, archive, promote and compact. Hooks start this about once a day."""
    if background:
        _background_maintain(project or Path.cwd())
        return
    with opened(project) as memory:
        result = memory.maintain(dry_run=dry_run)
    report(result, maintenance_text.maintenance(result), as_json)
    sys.exit(1 if result.faults else 0)


@click.command()
@click.option("--list", "listing", is_flag=True, help="List the backups, and take none.")
@project_option
@json_option
def backup(listing: bool, project: Path | None, as_json: bool) -> None:
    """Write the store's files to a zip file in the data folder."""
    with opened(project) as memory:
        if listing:
            backups = memory.backups()
            report({"backups": backups}, maintenance_text.backups(backups), as_json)
        else:
            result = memory.backup()
            report(result, maintenance_text.backed_up(result), as_json)


@click.command()
@click.argument(
    "backup",
    required=False,
    metavar="[BACKUP]",
    help="A backup's name or date, or a zip file. Default: the latest that fits.",
)
@click.option("--file", metavar="NAME", help="Only this file, such as project.md.")
@click.option("--day", metavar="DATE", help="Only this day's summary.")
@dry_run_option
@project_option
@json_option
def restore(
    backup: str | None, file: str | None, day: str | None, dry_run: bool, project: Path | None, as_json: bool
) -> None:
    """Put files back from a backup, and keep what they overwrite."""
    if file is not None and day is not None:
        raise click.BadParameter("give --file or --day, not both.")
    with opened(project) as memory:
        result = memory.restore(backup, file=file and typed(file), day=day, dry_run=dry_run)
    report(result, maintenance_text.restored(result), as_json)


@click.command()
@project_option
@json_option
def plan(project: Path | None, as_json: bool) -> None:
    """Show what each tier holds and costs, what to move, and what is switched on."""
    with opened(project) as memory:
        result = memory.plan(_host_links(memory.root))
    report(result, maintenance_text.plan(result), as_json)


@click.command()
@click.option("--rebuild", is_flag=True, help="Start from nothing.")
@click.option(
    "--source", type=PATH, metavar="DIR", help="Also search the Markdown in this folder, until the next rebuild."
)
@index_option
@project_option
@json_option
def index(rebuild: bool, source: Path | None, index_folder: Path | None, project: Path | None, as_json: bool) -> None:
    """Bring the index fully up to date, fetching the model if needed."""
    if source and source.name == STORE_FOLDER and source.is_dir() and not project:
        project, source = source.absolute().parent, None
    try:
        with opened(project, index_folder) as memory:
            result = memory.index(rebuild=rebuild, source=source)
    except KeyboardInterrupt:
        fail("Interrupted, so the index may be incomplete. No memory is lost. Run `memlore index` to go on.", as_json)
        sys.exit(130)
    report(result, result_text.indexed(result), as_json)


@click.command()
@project_option
@json_option
def status(project: Path | None, as_json: bool) -> None:
    """Show capacity, counts and where the data is."""
    with opened(project) as memory:
        result = memory.status()
    report(result, result_text.status(result), as_json)
    for block in result.blocks.values():
        if block.warning:
            warn(block.warning)


@click.command()
@project_option
@json_option
def doctor(project: Path | None, as_json: bool) -> None:
    """Find and name faults, and say how to mend them. Exits 1 if there is one."""
    from memlore.install.checks import check_hosts

    try:
        with opened(project) as memory:
            checks = memory.doctor() + check_hosts(memory.root)
    except (ConfigError, StorageError) as error:
        checks = [Check("settings", "fault", str(error))]
    healthy = all(check.status != "fault" for check in checks)
    report({"ok": healthy, "checks": checks}, result_text.checks(checks), as_json)
    sys.exit(0 if healthy else 1)


@click.command()
@click.argument("action", type=click.Choice(["status", "stop"]))
@project_option
@json_option
def worker(action: str, project: Path | None, as_json: bool) -> None:
    """Show or stop the process that keeps the model warm."""
    del project  # One worker serves all of a user's projects.
    pid = worker_pid(data_home())
    if pid and action == "stop" and stop_worker(data_home()):
        report({"running": False, "pid": pid}, f"STOPPED: worker {pid}", as_json)
    else:
        report(
            {"running": bool(pid), "pid": pid}, f"RUNNING: worker {pid}" if pid else "No worker is running.", as_json
        )


def _background_maintain(project: Path) -> None:
    """Maintain in a process whose output nobody reads, so all that goes wrong is logged for `doctor`."""

    def fault(message: str) -> None:
        log_fault(data_home(), str(project), f"maintain: {message}")

    try:
        lower_priority()
        with Memory.open(project, on_warning=fault) as memory:
            memory.maintain()
    except Exception as error:
        fault(f"{type(error).__name__}: {error}")
        sys.exit(1)


def _host_links(root: Path) -> list[HostLink]:
    """The hosts that are connected for the project at `root`, by their settings. No program is run."""
    from memlore.hosts.registry import host_settings
    from memlore.hosts.settings import HOOKS, SERVER
    from memlore.install.checks import active_parts
    from memlore.maintenance.plan import HostLink

    parts = {name: active_parts(host, root) for name, host in host_settings().items()}
    return [HostLink(name, HOOKS in kinds, SERVER in kinds) for name, kinds in parts.items() if kinds is not None]
