"""What git knows of a checkout's files: which it tracks, and where the others went."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.files.checkout import Checkout
from memlore.files.git import git_output
from memlore.files.store import Store
from memlore.files.writing import overwrite_lightly

# A search waits for these answers, so a vast repository gives fewer marks and no long pause.
_SECONDS = 3.0
_COMMITS = 2000
_COMPARED_FILES = 200
_COMPARED_BYTES = 1 << 20
# Git's own threshold for calling two files one.
_SAME_FILE = 0.5


class Move(NamedTuple):
    """A path that is gone. `new` is empty for a deletion, and `day` for a change that is not committed."""

    old: str
    new: str
    day: str


class _Answers(NamedTuple):
    """Git's answers as lines of text, which are searched as they are: parsing them would take too long.

    Every path has a slash before it, so that the end of a path is found like a whole one.
    """

    state: str
    head: str
    tracked: str
    committed: str
    staged: str


class Renames:
    """Paths are relative to the top of the checkout. Git is asked again only when HEAD or the index has changed."""

    def __init__(self, store: Store, checkout: Checkout) -> None:
        self._checkout = checkout
        self._cache = store.data_dir / "index" / f"paths-{short_hash(str(checkout.root))}.txt"
        self._data_dir = store.data_dir

    def tracked(self, ending: str) -> Iterator[str]:
        """The tracked paths that end in these whole parts."""
        return _lines_with(self._answers.tracked, f"/{ending}\n")

    def moves(self, ending: str) -> list[Move]:
        """The renames and deletions of such paths, the latest first."""
        logs = (self._answers.staged, self._answers.committed)
        return [Move(*line.split("\t")) for log in logs for line in _lines_with(log, f"/{ending}\t", "\t")]

    @cached_property
    def untracked(self) -> list[str]:
        return self._paths("ls-files", "-z", "--others", "--exclude-standard")

    def is_missing(self, tracked: str) -> bool:
        """Whether a tracked file has left the work tree. One outside a sparse checkout has not."""
        return bool(self._paths("--literal-pathspecs", "ls-files", "-z", "--deleted", "--", tracked))

    def moved_copy(self, path: str) -> str:
        """The new file that has most of the lines which `path` had, or an empty string."""
        content = self._git("cat-file", "blob", f":0:{path}") or self._git("cat-file", "blob", f"HEAD:{path}") or ""
        lines = _line_set(content)
        added = self._paths("diff", "--cached", "-z", "--name-only", "--diff-filter=A")
        name, suffix = os.path.basename(path), os.path.splitext(path)[1]
        # Namesakes come first, so they win a tie and are never beyond the limit.
        likely = sorted(
            {*self.untracked, *added}, key=lambda new: (not new.endswith(name), not new.endswith(suffix), new)
        )
        shares = {new: _share(lines, self._checkout.root / new) for new in likely[:_COMPARED_FILES]}
        best = max(shares, key=shares.__getitem__, default="")
        return best if best and shares[best] >= _SAME_FILE else ""

    @cached_property
    def _answers(self) -> _Answers:
        try:
            kept = _Answers(*self._cache.read_bytes().decode().split("\0"))
        except (OSError, TypeError, ValueError):
            kept = _Answers("", "", "", "", "")
        if kept.state == (state := _state(self._checkout)):
            return kept
        head = (self._git("rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
        tracked = "".join(f"/{path}\n" for path in self._paths("ls-files", "-z") if path.isprintable())
        staged = self._changes("diff", "--cached")
        answers = _Answers(state, head, tracked, self._committed(kept, head) if head else "", staged)
        # Only `init` and the catalog make the data folder, with the right mode.
        if self._data_dir.is_dir():
            with suppress(StorageError):
                overwrite_lightly(self._cache, "\0".join(answers))
        return answers

    def _committed(self, kept: _Answers, head: str) -> str:
        if kept.head == head:
            return kept.committed
        # A merge counts as one change, on the day that it reached this branch.
        log = ("log", "--first-parent", "-m", "--no-show-signature", "--format=%cs", f"--max-count={_COMMITS}")
        if kept.head.isalnum() and self._git("merge-base", "--is-ancestor", kept.head, head) is not None:
            return self._changes(*log, f"{kept.head}..{head}") + kept.committed
        return self._changes(*log, head)

    def _changes(self, *command: str) -> str:
        options = ("-z", "--name-status", "--diff-filter=DR", "--no-relative")
        # Exact renames need no file's content, which a partial clone lacks and a vast history has too much of.
        output = self._git(*command, *options, "-M", "--")
        if output is None:
            output = self._git(*command, *options, "-M100%", "--") or ""
        moves = (move for move in _moves_in(output) if (move.old + move.new).isprintable())
        return "".join(f"/{move.old}\t{move.new}\t{move.day}\n" for move in moves)

    def _paths(self, *arguments: str) -> list[str]:
        return (self._git(*arguments) or "").split("\0")[:-1]

    def _git(self, *arguments: str) -> str | None:
        return git_output(self._checkout.root, "-c", "protocol.allow=never", *arguments, timeout=_SECONDS)


def _moves_in(output: str) -> Iterator[Move]:
    fields = iter(output.split("\0"))
    day = ""
    for field in map(str.strip, fields):
        if field.startswith(("D", "R")):
            yield Move(next(fields, ""), next(fields, "") if field[0] == "R" else "", day)
        else:
            day = field


def _lines_with(text: str, needle: str, never_after: str = "\0") -> Iterator[str]:
    position = text.find(needle)
    while position >= 0:
        start, end = text.rfind("\n", 0, position) + 1, text.index("\n", position)
        if never_after not in text[start:position]:
            yield text[start + 1 : end]
        position = text.find(needle, end)


def _state(checkout: Checkout) -> str:
    """A mark that changes with HEAD and the index, read without starting git."""
    own, shared = checkout.root / ".git", checkout.git_folder
    head = ""
    with suppress(OSError, ValueError):
        if own.is_file():
            own = checkout.root / own.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        head = (own / "HEAD").read_text(encoding="utf-8").removeprefix("ref:").strip()
    marks = [head]
    for path in (own / "index", shared / head, shared / "packed-refs", shared / "reftable", own / "reftable"):
        with suppress(OSError, ValueError):
            status = path.stat()
            marks.append(f"{status.st_ino}:{status.st_mtime_ns}:{status.st_size}")
    return short_hash(*marks)


def _line_set(content: str) -> frozenset[str]:
    return frozenset(map(str.strip, content.splitlines())) - {""}


def _share(lines: frozenset[str], path: Path) -> float:
    try:
        if not lines or path.is_symlink() or not path.is_file() or path.stat().st_size > _COMPARED_BYTES:
            return 0.0
        theirs = _line_set(path.read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return 0.0
    return len(lines & theirs) / max(len(lines), len(theirs))
