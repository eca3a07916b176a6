"""A repository's history as conversations, one for each month."""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from memlore.errors import StorageError
from memlore.git import git_command, git_output
from memlore.store.conversations import Message

_FORMAT = "%x1e%H%x1f%an%x1f%aI%x1f%B%x1f"
_FILES_NAMED = 12
_TRAILERS = ("Co-authored-by:", "Co-Authored-By:", "Signed-off-by:", "Change-Id:")


def head_of(folder: Path) -> str:
    """The current commit, or nothing when there is none."""
    return (git_output(folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def commits_of(
    folder: Path, after: str, is_excluded: Callable[[str], bool], only: Sequence[str] = ()
) -> Iterator[tuple[str, Message]]:
    """The commits that touch `folder` and are not ancestors of `after`, oldest first, with their month's name.

    With `only`, they are those that have these hashes.
    """
    known = [f"^{after}"] if after and git_output(folder, "cat-file", "-e", after) is not None else []
    log = ["log", "--reverse", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--encoding=UTF-8"]
    command = git_command(
        folder, *log, f"--format={_FORMAT}", *(("--no-walk", *only) if only else ("HEAD", *known)), "--", "."
    )
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8", errors="replace"
    ) as process:
        for record in _records(process.stdout or ()):
            commit, author, time, *rest = [*record.split("\x1f"), "", "", ""]
            said = [line for line in rest[0].strip().split("\n") if not line.startswith(_TRAILERS)]
            files = [path for path in rest[1].split("\n") if path and not is_excluded(path)]
            more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
            named = f"\nFiles: {', '.join(files[:_FILES_NAMED])}{more}" if files else ""
            text = f"Commit {commit[:7]}: " + "\n".join(said).strip() + named
            yield f"git: {time[:7]}", Message("file", text, author, time, commit)
    if process.returncode:
        raise StorageError(f"git cannot read the history of {folder}. Run `git log` there to see why.")


def _records(lines: Iterable[str]) -> Iterator[str]:
    record: list[str] = []
    for line in lines:
        if line.startswith("\x1e") and record:
            yield "".join(record)
            record = []
        record.append(line.removeprefix("\x1e"))
    if record:
        yield "".join(record)
