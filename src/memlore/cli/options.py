"""The options that commands share, and the checks of their values."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from memlore.cli.console import typed
from memlore.errors import UsageError
from memlore.git import find_checkout
from memlore.hosts.registry import HOSTS
from memlore.search.ids import is_place
from memlore.store.boundaries import is_home
from memlore.store.project import existing_folder, find_root

Project = Annotated[
    Path | None, typer.Option("--project", metavar="DIR", help="A folder of the project. Default: the current one.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be done, and change nothing.")]
IndexFolder = Annotated[Path | None, typer.Option("--index", metavar="DIR", help="Keep the index in this folder.")]
Kinds = Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help="Only this kind. Can be repeated.")]
Since = Annotated[
    str | None, typer.Option("--since", metavar="DATE", help="Only from this day on: 2026-03-02, yesterday, 7d.")
]


HOST_NAMES = ", ".join(HOSTS)


def separated(values: Sequence[str] | None) -> list[str]:
    """Split ids or lines that were given with commas or spaces between them. A place may have spaces of its own."""
    if not all(value.strip(", ") for value in values or ()):
        raise UsageError("An id or a line is empty. Nothing was changed.")
    parts = (part.strip() for value in values or () for part in typed(value).split(","))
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
