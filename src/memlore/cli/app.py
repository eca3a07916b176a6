"""The table of commands."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from memlore import __version__
from memlore.cli import capture, demo, facts, learn, maintenance, personal, search, servers, setup, team

# In the order of `--help`, the everyday ones first.
_GROUPS: dict[str, dict[str, Callable[..., None] | typer.Typer]] = {
    "Every day": {
        "search": search.search,
        "remember": facts.remember,
        "show": search.show,
        "list": search.list_entries,
        "forget": facts.forget,
        "learn": learn.learn,
        "status": maintenance.status,
        "ui": servers.ui,
    },
    "Set up": {
        "setup": setup.setup,
        "demo": demo.demo,
        "init": facts.init,
        "install": setup.install,
        "uninstall": setup.uninstall,
        "import": capture.import_files,
        "doctor": maintenance.doctor,
    },
    "Keep memory in order": {
        "review": maintenance.review,
        "compact": facts.compact,
        "plan": maintenance.plan,
        "backup": maintenance.backup,
        "restore": maintenance.restore,
        "maintain": maintenance.maintain,
        "index": maintenance.index,
    },
    "Sessions": {"context": search.context, "state": capture.state, "capture": capture.capture},
    "Beyond one project": {"profile": personal.profile_app, "procedure": personal.procedure_app, "team": team.team_app},
}
# Hosts, agents and git call these, so `--help` leaves them out.
_FOR_PROGRAMS: dict[str, Callable[..., None]] = {
    "hook": servers.hook,
    "mcp": servers.mcp,
    "offload": capture.offload,
    "judge": personal.judge,
    "worker": maintenance.worker,
    "merge-driver": servers.merge_driver,
}


class _GroupedHelp(TyperGroup):
    """Typer groups commands only in its boxed help, which agents would have to read too."""

    def format_commands(self, ctx: object, formatter: Any) -> None:
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].help or "") for name in names])


app = typer.Typer(
    cls=_GroupedHelp,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _commands in (*_GROUPS.values(), _FOR_PROGRAMS):
    for _name, _command in _commands.items():
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_name)
        else:
            app.command(_name, hidden=_name in _FOR_PROGRAMS)(_command)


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
