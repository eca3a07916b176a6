"""The public surface, read from the code. `make reference` runs this file to write docs/reference.md."""

from pathlib import Path

import typer.main

from memlore.cli.app import app

REFERENCE = Path(__file__).parent.parent / "docs/reference.md"
EVERYWHERE = ("--project", "--json")


def commands(group=None, prefix=""):
    """Each command that help lists, by its full name."""
    group = group or typer.main.get_command(app)
    found = {}
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            found.update(commands(command, f"{prefix}{name} "))
        elif not command.hidden:
            found[prefix + name] = command
    return found


def flags(command):
    return [name for param in command.params for name in (*param.opts, *param.secondary_opts) if name.startswith("-")]


def reference():
    lines = [
        "# Command reference",
        "",
        "`make reference` writes this page from the commands' own help. [Commands](commands.md) has what they share.",
    ]
    for name, command in commands().items():
        arguments = [param for param in command.params if not param.opts[0].startswith("-")]
        options = [param for param in command.params if param not in arguments and param.opts[0] not in EVERYWHERE]
        usage = " ".join(["memlore", name, *map(_label, arguments), *(["[OPTIONS]"] if options else [])])
        lines += ["", f"## {name}", "", f"`{usage}`", "", " ".join(command.help.split())]
        rows = [
            f"| `{_label(param)}` | {param.help} |" for param in (*arguments, *options) if getattr(param, "help", "")
        ]
        lines += ["", "| | |", "|---|---|", *rows] if rows else []
    return "\n".join(lines) + "\n"


def _label(param):
    if not param.opts[0].startswith("-"):
        return param.metavar or param.name.upper()
    value = [] if param.is_flag else [param.metavar or param.opts[0].lstrip("-").upper()]
    return " ".join([", ".join((*param.opts, *param.secondary_opts)), *value])


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
