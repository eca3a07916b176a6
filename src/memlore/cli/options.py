"""The options that commands share, and the `Memory` that they name."""

from pathlib import Path
from typing import Annotated

import typer

from memlore.cli.console import opened as opened

Project = Annotated[
    Path | None, typer.Option("--project", metavar="DIR", help="A folder of the project. Default: the current one.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
IndexFolder = Annotated[Path | None, typer.Option("--index", metavar="DIR", help="Keep the index in this folder.")]
Kinds = Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help="Only this kind. Can be repeated.")]
Since = Annotated[
    str | None, typer.Option("--since", metavar="DATE", help="Only from this day on: 2026-03-02, yesterday, 7d.")
]
