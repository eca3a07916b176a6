"""The commands of forgetting, and git's merge driver, which keeps what one branch forgot from coming back."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from memlore.cli.console import report, typed
from memlore.cli.options import AsJson, Project, opened
from memlore.errors import InputError
from memlore.text.controls import visible
from memlore.upkeep.forgetting.report import described


def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The entries to forget.")] = None,
    text: Annotated[str | None, typer.Option(metavar="PHRASE", help="Forget all that holds this phrase.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Forget all that came from this session.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Remove memories from every file, archive, backup and index."""
    if (bool(ids), text is not None, session is not None).count(True) != 1:
        raise typer.BadParameter("give ids, --text or --session, and only one of these.")
    text, session = text and typed(text), session and typed(session)
    can_ask = sys.stdin.isatty() and sys.stderr.isatty()
    with opened(project) as memory:
        if not (dry_run or yes) and (can_ask or not ids):
            preview = memory.forget(ids or (), text=text, session=session, dry_run=True)
            if not can_ask:
                report(preview, described(preview), as_json)
                raise InputError("This was only a preview, and nothing was removed. Add --yes to forget it.")
            print(visible(described(preview)), file=sys.stderr)
            if not _agrees():
                raise InputError("Nothing was removed.")
        result = memory.forget(ids or (), text=text, session=session, dry_run=dry_run)
    report(result, described(result), as_json)


def _agrees() -> bool:
    print("Forget this? There is no undo. [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().casefold() in ("y", "yes")


def merge_driver(
    base: Path,
    ours: Path,
    theirs: Path,
    name: Annotated[str, typer.Argument(help="The file's path in the repository.")] = "",
) -> None:
    """Merge three versions of a memory file into the second. Git calls this."""
    from memlore.files.merging.driver import merge_files

    if not merge_files(base, ours, theirs, Path(name or ours)):
        raise typer.Exit(1)


COMMANDS: dict[str, Callable[..., None]] = {"forget": forget, "merge-driver": merge_driver}
