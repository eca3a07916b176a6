"""The commands that write and remove curated memory."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from memlore import result_text
from memlore.cli.console import can_ask, opened, read_stdin, report, typed, warn
from memlore.cli.options import (
    NAMING_AN_ENTRY,
    PATH,
    check_choice,
    dry_run_option,
    json_option,
    project_option,
    project_top,
    separated,
)
from memlore.errors import InputError
from memlore.git import find_checkout
from memlore.layouts.registry import LAYOUTS
from memlore.layouts.roles import DEFAULT
from memlore.memory import Memory, store_of
from memlore.results import Remembered
from memlore.search.ids import is_place
from memlore.text.encoding import visible
from memlore.text.excerpts import counted

_NOT_KEPT_OUT = "Nothing was changed. Add --yes to keep the phrase out."


@click.command()
@click.option("--layout", metavar="NAME", help="default, reme, agent-studio or workspace. Default: detected.")
@click.option("--take-over", type=PATH, metavar="DIR", help="Add the memory in an earlier checkout's data folder.")
@project_option
@json_option
def init(layout: str | None, take_over: Path | None, project: Path | None, as_json: bool) -> None:
    """Create the store, or adopt the one that is there."""
    check_choice(layout, "layout", list(LAYOUTS))
    # Outside git nothing says that a store further up is this project's.
    root = project or (project_top(None) if take_over or find_checkout(Path.cwd()) else Path.cwd())
    with Memory.init(root, layout=layout, take_over=take_over, on_warning=warn) as memory:
        layout = store_of(memory).settings.layout
        result = {"project": str(memory.root), "data_dir": str(memory.data_dir), "layout": layout}
        adopted = "" if layout == DEFAULT else f", with the {layout} layout"
        hint = 'Save a fact with `memlore remember "..."`, and find it with `memlore search "..."`.'
        report(result, f"READY: {memory.root / '.memory'}{adopted}\n{hint}", as_json)


@click.command(epilog=NAMING_AN_ENTRY)
@click.argument("text", nargs=-1, metavar="TEXT", help="The fact, or - to read it from standard input.")
@click.option(
    "--to",
    metavar="ROLE",
    help="core, user, project, scratch, decisions, rules, issues, learnings, patterns, gotchas, errors, tools, "
    "plans, pointers, projects or people. Default: the block that fits.",
)
@click.option("--category", metavar="NAME", help="The heading; or the rule's topic, the tool or the page.")
@click.option(
    "--field",
    multiple=True,
    metavar="NAME=VALUE",
    help="A record's field; with its text again, an update. Can be repeated.",
)
@click.option("--private", is_flag=True, help="Keep it out of git.")
@click.option(
    "--replaces",
    multiple=True,
    metavar="ID",
    help="The fact that this one replaces, by id, place or stamp; or none. Can be repeated.",
)
@click.option("--saved", metavar="ID", help="In place of TEXT, with --replaces: a fact that is saved already.")
@click.option("--bring-back", metavar="ID", help="In place of TEXT: undo this fact's replacement, and keep both.")
@project_option
@json_option
def remember(
    text: tuple[str, ...],
    to: str | None,
    category: str | None,
    field: Sequence[str],
    private: bool,
    replaces: Sequence[str],
    saved: str | None,
    bring_back: str | None,
    project: Path | None,
    as_json: bool,
) -> None:
    """Save a fact."""
    if not all("=" in pair for pair in field):
        raise click.BadParameter("give it as NAME=VALUE.", param_hint="--field")
    if bring_back is None and saved is None and not text:
        raise click.BadParameter("give the fact to save.", param_hint="TEXT")
    if bring_back is not None and (text or to or category or field or private or replaces or saved is not None):
        raise click.BadParameter("give it alone: the fact comes back as it was.", param_hint="--bring-back")
    if saved is not None and (text or to or category or field or private or not replaces):
        raise click.BadParameter("give it with --replaces, and with nothing else to save.", param_hint="--saved")
    with opened(project) as memory:
        if bring_back is not None:
            result = memory.bring_back(typed(bring_back))
        elif saved is not None:
            result = memory.settle(typed(saved), separated(replaces))
        else:
            save = partial(
                memory.remember,
                read_stdin() if text == ("-",) else typed(" ".join(text)),
                to=None if to is None else typed(to),
                category=category and typed(category),
                field=[typed(pair) for pair in field],
                private=private,
            )
            result = save(replaces=separated(replaces))
            if result.similar and not as_json and (ended := _ask_about_similar(memory, result)):
                # What replaces a shared fact must be shared, and the user has just agreed to that.
                is_shared = ended != ["none"] and any(memory.show(old).scope != "private" for old in ended)
                moves = is_shared and memory.show(result.id).scope == "private"
                settled = save(replaces=ended, to=None, private=False) if moves else save(replaces=ended)
                result = settled if settled.replaced else replace(result, similar=[])
    command = "memlore remember" + (f" --project {shlex.quote(project.as_posix())}" if project else "")
    said = result_text.remembered(memory, result, command=command, was_saved=saved is not None)
    report(result, said, as_json)
    for warning in result.warnings:
        warn(warning)


@click.command()
@dry_run_option
@click.option(
    "--keep",
    multiple=True,
    metavar="LINES",
    help="Move exactly these lines or ids, such as 5,9, and copy these lessons; or none.",
)
@click.option("--session", metavar="ID", help="The session to name in the archive.")
@project_option
@json_option
def compact(dry_run: bool, keep: Sequence[str], session: str | None, project: Path | None, as_json: bool) -> None:
    """Archive scratch, move its lasting facts to the blocks, and clear it."""
    names = [name for name in separated(keep) if name != "none"] if keep else None
    with opened(project) as memory:
        result = memory.compact(dry_run=dry_run, keep=names, session=session and typed(session))
    report(result, result_text.compaction(result), as_json)
    for warning in result.warnings:
        warn(warning)


@click.command(epilog=NAMING_AN_ENTRY)
@click.argument("ids", nargs=-1, metavar="[ID]...", help="Entries, by id, place or stamp. What they replaced stays.")
@click.option("--text", metavar="PHRASE", help="Forget all that holds this phrase.")
@click.option("--session", metavar="ID", help="Forget all that came from this session.")
@click.option(
    "--keep", metavar="ID", multiple=True, help="An entry that stays though it says the same. Can be repeated."
)
@click.option("--allow", is_flag=True, help="With --text: let capture take that phrase again.")
@dry_run_option
@click.option("--yes", is_flag=True, help="Do not ask.")
@project_option
@json_option
def forget(
    ids: Sequence[str],
    text: str | None,
    session: str | None,
    keep: Sequence[str],
    allow: bool,
    dry_run: bool,
    yes: bool,
    project: Path | None,
    as_json: bool,
) -> None:
    """Remove memories from every file, archive, backup and index."""
    if (bool(ids), text is not None, session is not None).count(True) != 1:
        raise click.BadParameter("give ids, --text or --session, and only one of these.")
    names, text, session = separated(ids), text and typed(text), session and typed(session)
    if allow:
        if text is None:
            raise click.BadParameter("--allow goes with --text.")
        with opened(project) as memory:
            allowed = memory.allow(text, dry_run=dry_run)
        said = "WOULD ALLOW it" if dry_run else "ALLOWED: capture and import take it again"
        report(allowed, f"{said}. Still kept out: {counted(allowed.kept_out, 'phrase')}.", as_json)
        return
    kept = separated(keep)
    # Lines move, so a place may no longer mean the entry that it was printed for.
    is_exact = bool(names) and not any(map(is_place, [*names, *kept]))
    with opened(project) as memory:
        if not (dry_run or yes) and (can_ask() or not is_exact):
            preview = memory.forget(names, text=text, session=session, keep=kept, dry_run=True)
            only_keeps_out = text is not None and not preview.removed
            if only_keeps_out and not can_ask():
                report(preview, f"{result_text.forgotten(preview)}\n{_NOT_KEPT_OUT}", as_json)
                return
            if not can_ask():
                report(preview, result_text.forgotten(preview), as_json)
                raise InputError("This was only a preview, and nothing was removed. Add --yes to forget it.")
            print(visible(result_text.forgotten(preview)), file=sys.stderr)
            if not _confirmed("Keep the phrase out?" if only_keeps_out else "Forget this? There is no undo."):
                raise InputError("Nothing was changed." if only_keeps_out else "Nothing was removed.")
        result = memory.forget(names, text=text, session=session, keep=kept, dry_run=dry_run)
    report(result, result_text.forgotten(result), as_json)


def _ask_about_similar(memory: Memory, result: Remembered) -> list[str] | None:
    """Ask which of the similar facts the new one replaces. Return the value for `replaces`, or None for no answer."""
    if not can_ask():
        return None
    similar = result_text.similar_facts(memory, result)
    is_private = memory.show(result.id).scope == "private"

    def question(old: str) -> str:
        is_published = is_private and memory.show(old).scope != "private"
        return f"Does it replace “{visible(similar[old])}”{', and go into git in its place' * is_published}?"

    try:
        ended = [old for old in similar if click.confirm(question(old), err=True)]
    except click.Abort:
        return None
    return ended or ["none"]


def _confirmed(question: str) -> bool:
    """Ask once. Any answer but yes is a no."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().casefold() in ("y", "yes")
