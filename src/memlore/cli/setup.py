"""The commands that connect agents to memlore."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memlore import result_text
from memlore.cli.console import agrees, progress_display, report, warn, warn_of_skipped
from memlore.cli.learn import set_up_learning
from memlore.cli.options import HOST_NAMES, check_choice, dry_run_option, json_option, project_option, project_top
from memlore.embeddings.client import open_engine
from memlore.embeddings.libraries import missing_libraries
from memlore.embeddings.space import Progress
from memlore.errors import InputError, MemloreError, SemanticError, StorageError
from memlore.index.catalog import space_of
from memlore.lessons.background import read_consent
from memlore.memory import Memory, store_of
from memlore.store.project import Store, find_root, find_store, is_trusted
from memlore.text.excerpts import counted

if TYPE_CHECKING:
    from memlore.hosts.settings import HostSettings
    from memlore.install.connect import Changes

_hosts_argument = click.argument(
    "hosts", nargs=-1, metavar="[HOST]...", help=f"Any of {HOST_NAMES}. Default: those found."
)
_user_option = click.option("--user", is_flag=True, help="In your own settings, for all projects.")

_NONE_FOUND = "No agent was found on this machine. If you have one, name it, as in `memlore install claude-code`."
_NOTHING_YET = "SEARCH: by keyword and by meaning. Memory fills as you and your agents work."
_FIRST_AGENT = "Install a coding agent, and run `memlore setup` again to connect it."
_PLANNED = {"created": "create", "updated": "update", "removed": "remove"}


@click.command()
@_hosts_argument
@_user_option
@click.option("--import/--no-import", "past", default=None, help="Import past sessions. Default: ask, in a terminal.")
@click.option("--learn/--no-learn", default=None, help="Learn in the background. Default: ask once, in a terminal.")
@project_option
@json_option
def setup(
    hosts: Sequence[str], user: bool, past: bool | None, learn: bool | None, project: Path | None, as_json: bool
) -> None:
    """Create the store, connect your agents, fetch the model, and offer to import past sessions and to learn."""
    from memlore.hosts.settings import scope_of
    from memlore.importers.origins import past_transcripts
    from memlore.install.connect import connect, has_only_plugin

    def say(text: str) -> None:
        if not as_json:
            report(None, text, as_json)

    chosen = _chosen(hosts, lambda host: host.is_installed())
    # Like `init`, it makes a named folder the project, unless that folder is in one already.
    root = (
        (find_root(project.expanduser().resolve(), above_submodule=False) or project) if project else project_top(None)
    )
    with progress_display() as progress, Memory.init(root, on_warning=warn, on_progress=progress) as memory:
        say(f"READY: {memory.root / '.memory'}")
        served = [] if hosts else [host for host in chosen if has_only_plugin(host, memory.root)]
        changes = connect([host for host in chosen if host not in served], scope_of(memory.root, user))
        connected = [_files_text(changes, "CONNECTED"), *(f"CONNECTED: {host.name} (by the plugin)" for host in served)]
        say("\n".join(filter(None, connected)) or _NONE_FOUND)
        steps = _steps(changes)
        store = store_of(memory)
        # Indexing alone would fetch nothing for an empty store, and leave the download to the first search.
        if model_ready := _fetch_model(store, progress):
            indexed = memory.index()
            say(result_text.indexed(indexed) if indexed.entries else _NOTHING_YET)
        transcripts = [] if past is False else past_transcripts(store)
        waiting = sum(len(origin.sessions) or not origin.problem for origin in transcripts)
        question = f"Import {counted(waiting, 'past session')} and the git history?"
        imported = memory.import_history() if past or (waiting and not as_json and agrees(question, True)) else None
        warn_of_skipped(imported.skipped if imported else [each.problem for each in transcripts if each.problem])
        if imported is not None:
            say(result_text.imported(imported))
        elif waiting:
            steps.append(f"Run `memlore import` to make {counted(waiting, 'past session')} searchable.")
        learning_steps = set_up_learning(memory, learn, list(hosts) or None, may_ask=not as_json)
        steps += learning_steps if chosen else [_FIRST_AGENT]
        consent = read_consent(store)
        learning = consent.name if consent and consent.agreed else None
        say(f"LEARNING: in the background, through {learning}" if learning else "LEARNING: only when you ask")
        if not model_ready and not missing_libraries():
            steps.append("Run `memlore index` to fetch the model. Until then, search is by keyword only.")
        result = {
            "project": str(memory.root),
            "data_dir": str(memory.data_dir),
            "hosts": changes.hosts,
            "plugins": [host.name for host in served],
            "model_ready": model_ready,
            "imported": imported,
            "learning": learning,
            "next_steps": steps,
        }
    report(result, _steps_text([*steps, "`memlore doctor` checks that everything works."]), as_json)
    _report_problems(changes)


@click.command()
@_hosts_argument
@_user_option
@dry_run_option
@project_option
@json_option
def install(hosts: Sequence[str], user: bool, dry_run: bool, project: Path | None, as_json: bool) -> None:
    """Give agents memlore's hooks, MCP server and skills."""
    from memlore.hosts.settings import scope_of
    from memlore.install.connect import connect

    scope = scope_of(project_top(project), user)
    if not (chosen := _chosen(hosts, lambda host: host.is_installed())):
        raise InputError(_NONE_FOUND)
    changes = connect(chosen, scope, dry_run=dry_run)
    steps = _steps(changes)
    if scope.user or not _was_initialised(scope.root):
        which = "each" if scope.user else "the"
        steps.append(f"Run `memlore init` in {which} project. The hooks do nothing until then.")
    text = _files_text(changes, "CONNECTED")
    report(changes, text if dry_run or not steps else f"{text}\n{_steps_text(steps)}", as_json)
    _report_problems(changes)


@click.command()
@_hosts_argument
@_user_option
@dry_run_option
@project_option
@json_option
def uninstall(hosts: Sequence[str], user: bool, dry_run: bool, project: Path | None, as_json: bool) -> None:
    """Take memlore out of agents' settings. Your memory stays."""
    from memlore.hosts.settings import scope_of
    from memlore.install.connect import disconnect, is_connected

    scope = scope_of(project_top(project), user)
    chosen = _chosen(hosts, lambda host: host.is_installed() or is_connected(host, scope))
    changes = disconnect(chosen, scope, dry_run=dry_run)
    done = _files_text(changes, "DISCONNECTED")
    kept = "Your memory stays, in .memory/ and in the data folder that `memlore status` names."
    report(changes, f"{done}\n{kept}" if done else "No agent is connected.", as_json)
    _report_problems(changes)


def _was_initialised(root: Path) -> bool:
    """Whether this user has run `init` there. A store that came with a clone is not enough."""
    try:
        return is_trusted(find_store(root))
    except MemloreError:
        return False


def _chosen(names: Sequence[str], is_default: Callable[[HostSettings], bool]) -> list[HostSettings]:
    # Loaded here, so that the other commands do not wait for the settings editors.
    from memlore.hosts.registry import host_settings

    for name in names:
        check_choice(name, "host", list(host_settings()))
    return [host for name, host in host_settings().items() if (name in names if names else is_default(host))]


def _fetch_model(store: Store, progress: Progress) -> bool:
    try:
        with closing(open_engine(store.home)) as engine:
            engine.prepare(space_of(store), progress)
    except SemanticError as error:
        warn(f"Search is by keyword only. {error}")
        return False
    return True


def _files_text(changes: Changes, done: str) -> str:
    lines = []
    for host in changes.hosts:
        actions = {file.action for file in host.files}
        outcome = "INCOMPLETE" if "failed" in actions else done if actions & _PLANNED.keys() else "UNCHANGED"
        lines.append(f"{'DRY RUN' if changes.dry_run else outcome}: {host.host} ({changes.scope})")
        for file in host.files:
            if file.action == "kept":
                lines.append(f"  kept your own {file.path}")
            elif file.action != "unchanged":
                planned = changes.dry_run and file.action in _PLANNED
                lines.append(f"  {'would ' + _PLANNED[file.action] if planned else file.action} {file.path}")
    return "\n".join(lines)


def _steps(changes: Changes) -> list[str]:
    return [f"{host.host}: {step}" for host in changes.hosts for step in host.next_steps]


def _steps_text(steps: list[str]) -> str:
    return "\n".join(["NEXT:", *(f"- {step}" for step in steps)])


def _report_problems(changes: Changes) -> None:
    if changes.errors:
        raise StorageError(" ".join([*changes.errors, *changes.warnings]))
    for warning in changes.warnings:
        warn(warning)
