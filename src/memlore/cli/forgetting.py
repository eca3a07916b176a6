"""`memlore forget`, which shows what would go and asks."""

import sys
from typing import Annotated

import typer

from memlore import wording
from memlore.cli.console import report, typed
from memlore.cli.opening import opened
from memlore.cli.options import AsJson, DryRun, Project, separated
from memlore.errors import InputError
from memlore.memory.naming import is_place
from memlore.text.controls import visible
from memlore.text.excerpts import counted

_NOT_KEPT_OUT = "Nothing was changed. Add --yes to keep the phrase out."


def forget(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Entries, by id or place. The versions that they replaced go too."),
    ] = None,
    text: Annotated[str | None, typer.Option(metavar="PHRASE", help="Forget all that holds this phrase.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Forget all that came from this session.")] = None,
    allow: Annotated[bool, typer.Option("--allow", help="With --text: let capture take that phrase again.")] = False,
    dry_run: DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Remove memories from every file, archive, backup and index."""
    if (bool(ids), text is not None, session is not None).count(True) != 1:
        raise typer.BadParameter("give ids, --text or --session, and only one of these.")
    names, text, session = separated(ids), text and typed(text), session and typed(session)
    if allow:
        if text is None:
            raise typer.BadParameter("--allow goes with --text.")
        with opened(project) as memory:
            allowed = memory.allow(text, dry_run=dry_run)
        said = "WOULD ALLOW it" if dry_run else "ALLOWED: capture and import take it again"
        report(allowed, f"{said}. Still kept out: {counted(allowed.kept_out, 'phrase')}.", as_json)
        return
    can_ask = sys.stdin.isatty() and sys.stderr.isatty()
    # Lines move, so a place may no longer mean the entry that it was printed for.
    is_exact = bool(names) and not any(map(is_place, names))
    with opened(project) as memory:
        if not (dry_run or yes) and (can_ask or not is_exact):
            preview = memory.forget(names, text=text, session=session, dry_run=True)
            only_keeps_out = text is not None and not preview.removed
            if only_keeps_out and not can_ask:
                report(preview, f"{wording.forgotten(preview)}\n{_NOT_KEPT_OUT}", as_json)
                return
            if not can_ask:
                report(preview, wording.forgotten(preview), as_json)
                raise InputError("This was only a preview, and nothing was removed. Add --yes to forget it.")
            print(visible(wording.forgotten(preview)), file=sys.stderr)
            if not _agrees("Keep the phrase out?" if only_keeps_out else "Forget this? There is no undo."):
                raise InputError("Nothing was changed." if only_keeps_out else "Nothing was removed.")
        result = memory.forget(names, text=text, session=session, dry_run=dry_run)
    report(result, wording.forgotten(result), as_json)


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().casefold() in ("y", "yes")
