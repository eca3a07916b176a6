"""The table of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from memlore import __version__
from memlore.cli import (
    capturing,
    connecting,
    demo,
    entry_points,
    finding,
    forgetting,
    learning,
    maintaining,
    personal,
    saving,
    service,
    team,
)

COMMANDS: dict[str, Callable[..., None]] = {
    "setup": connecting.setup,
    "init": saving.init,
    "install": connecting.install,
    "uninstall": connecting.uninstall,
    "learn": learning.learn,
    "remember": saving.remember,
    "search": finding.search,
    "list": finding.list_entries,
    "show": finding.show,
    "forget": forgetting.forget,
    "compact": saving.compact,
    "context": finding.context,
    "state": capturing.state,
    "capture": capturing.capture,
    "import": capturing.import_files,
    "offload": capturing.offload,
    "judge": personal.judge,
    "index": service.index,
    "status": service.status,
    "doctor": service.doctor,
    "review": maintaining.review,
    "maintain": maintaining.maintain,
    "backup": maintaining.backup,
    "restore": maintaining.restore,
    "plan": maintaining.plan,
    "hook": entry_points.hook,
    "mcp": entry_points.mcp,
    "ui": entry_points.ui,
    "demo": demo.demo,
    "worker": service.worker,
    "merge-driver": entry_points.merge_driver,
}
_INTERNAL = ("worker", "merge-driver")

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    # Without a `short_help`, the list of commands cuts each line off.
    app.command(_name, hidden=_name in _INTERNAL, short_help=_command.__doc__)(_command)
app.add_typer(personal.profile_app, name="profile")
app.add_typer(personal.procedure_app, name="procedure")
app.add_typer(team.team_app, name="team")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"memlore {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Persistent memory for AI coding agents, kept in Markdown."""
