"""The options that commands share, and the checks of their values."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from memlore.cli.console import typed
from memlore.errors import UsageError
from memlore.git import find_checkout
from memlore.hosts.registry import HOSTS
from memlore.search.ids import is_place
from memlore.store.boundaries import is_home
from memlore.store.project import existing_folder, find_root

PATH = click.Path(path_type=Path)

project_option = click.option(
    "--project", type=PATH, metavar="DIR", help="A folder of the project. Default: the current one."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would be done, and change nothing.")
index_option = click.option("--index", "index_folder", type=PATH, metavar="DIR", help="Keep the index in this folder.")
kind_option = click.option("--kind", multiple=True, metavar="KIND", help="Only this kind. Can be repeated.")
since_option = click.option("--since", metavar="DATE", help="Only from this day on: 2026-03-02, yesterday, 7d.")
until_option = click.option("--until", metavar="DATE", help="Only up to and including this day.")

NAMING_AN_ENTRY = (
    "An entry's ID is its id or the start of it, its place such as project.md:L42, or its stamp from `show --json`."
)
HOST_NAMES = ", ".join(HOSTS)


def separated(values: Sequence[str]) -> list[str]:
    """Split ids or lines that were given with commas or spaces between them. A place may have spaces of its own."""
    if not all(value.strip(", ") for value in values):
        raise UsageError("An id or a line is empty. Nothing was changed.")
    parts = (part.strip() for value in values for part in typed(value).split(","))
    return [name for part in parts for name in ([part] if is_place(part) else part.split())]


def check_choice(value: str | None, noun: str, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"There is no {noun} {value!r}. Give one of {', '.join(choices)}.")


def project_top(project: Path | None) -> Path:
    """The top folder of the project, which may have no store yet."""
    folder = existing_folder(project or ".")
    checkout = find_checkout(folder)
    # A repository in the home folder holds its settings, and not the projects below it.
    return find_root(folder, above_submodule=False) or (
        checkout.root if checkout and not is_home(checkout.root) else folder
    )
