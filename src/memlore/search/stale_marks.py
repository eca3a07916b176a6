"""Whether a text names a file of the project that has since been renamed or deleted, according to git."""

import datetime
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.git import Checkout, git_output
from memlore.store.project import Store
from memlore.store.writes import overwrite_without_sync
from memlore.text.entities import nodes_of

# A search waits for git, so a vast repository gives fewer marks and no long pause.
_SECONDS = 3.0
_COMMITS = 2000
_COMPARED_FILES = 200
_COMPARED_BYTES = 1 << 20
# Git's own threshold for calling two files one.
_SAME_FILE = 0.5

# Punctuation, spaces and Chinese text end a path. What is left of a URL, a glob or a placeholder stays on it.
_PATH_LIKE = re.compile(r"[\w./\\~$*{}<>:@%+-]+", re.ASCII)
_PLAIN_PATH = re.compile(r"(?:[A-Za-z]:)?[\w./@+-]+", re.ASCII)
_LINE_OR_SYMBOL = re.compile(r"(?<=..):.*")
_EXAMPLE = r"(?:e\.g\.|for example|for instance|such as|\bexample|\blike|例如|比如|示例)[\s,:，：`'\"(]*$"
_NOT_YET_THERE = r"(?:\b(?:create|add|write|generates?|new file|no)|新建|创建|生成)[\s:`'\"]*$"
_REMOVED_BEFORE = (
    r"(?:\b(?:deleted?|removed?|dropped|renamed?|moved|rm|mv|former|old)|删除了?|删掉了?|移除了?)[\s:`'\"]*$"
)
_REMOVED_AFTER = (
    r"[\s`'\"]*(?:(?:was|is|has been|got) (?:deleted|removed|renamed|moved|gone)|no longer exists|已经?被?删)"
)
_CUE_REACH = 24
_MOST_PATHS = 20
# A colleague's commit arrives some days after it was made. A text from later than that knows of the change.
_DAYS_TO_ARRIVE = 7


class _Move(NamedTuple):
    """A path that is gone. `new` is empty for a deletion, and `day` for a change that is not committed."""

    old: str
    new: str
    day: str


class _Mention(NamedTuple):
    """A path in a text, with the words around it."""

    path: str
    before: str
    after: str


class _GitListings(NamedTuple):
    """Git's output as lines of text, which are searched as they are: parsing them would take too long.

    Every path has a slash before it, so that the end of a path is found like a whole one.
    """

    state: str
    head: str
    tracked: str
    committed: str
    staged: str


class Staleness:
    """Finds the renamed and deleted files that texts name. It caches the work tree, so make one for each search."""

    def __init__(self, store: Store) -> None:
        self._root = store.root
        self._top = store.checkout.root if store.checkout else store.root
        self._renames = _Renames(store, store.checkout) if store.checkout else None
        self._moves: dict[str, _Move | None] = {}

    def reason(self, text: str, date: str | None) -> str | None:
        """Why `text`, written on `date`, may be out of date."""
        for mention in self._mentions(text):
            if mention.path not in self._moves:
                self._moves[mention.path] = self._move_of(mention.path)
            move = self._moves[mention.path]
            if move is None or _predates(move.day, date) or self._is_deliberate(mention, move, text):
                continue
            if move.new:
                return f"{mention.path} was renamed to {self._shown(move.new)}"
            return f"{mention.path} was deleted" if self._renames else f"{mention.path} no longer exists"
        return None

    def _mentions(self, text: str) -> Iterator[_Mention]:
        matches = [match for match in _PATH_LIKE.finditer(text) if "." in match[0][:-1] or "file" in match[0]]
        for match in matches[:_MOST_PATHS]:
            if path := self._path_in(match[0]):
                start, end = match.span()
                yield _Mention(path, text[max(start - _CUE_REACH, 0) : start], text[end : end + _CUE_REACH])

    def _path_in(self, word: str) -> str:
        """Return the relative path of a file that `word` spells, or ""."""
        path = _LINE_OR_SYMBOL.sub("", word).replace("\\", "/").removeprefix("**").rstrip(".*").lstrip("@")
        path = path.removeprefix(f"{self._root.as_posix()}/").removeprefix("./")
        if not _PLAIN_PATH.fullmatch(path) or os.path.isabs(path) or ".." in path:
            return ""
        return path if any(node.startswith("file:") for node in nodes_of(path.rpartition("/")[2])) else ""

    def _move_of(self, path: str) -> _Move | None:
        """Return what became of the file that a text calls `path`, or None if it exists or never did."""
        if os.path.lexists(os.path.join(self._root, path)):
            return None
        if self._renames is None:
            folder = os.path.dirname(path)
            return _Move(path, "", "") if folder and (self._root / folder).is_dir() else None
        whole = (self._root / path).relative_to(self._top).as_posix()
        # A path with its folder means that file. A bare name, or the end of a path, means any that fits.
        if "/" in path and (move := self._last_move(self._renames, whole)):
            return move
        tracked = []
        for candidate in self._renames.tracked(path):
            if self._exists(candidate):
                return None
            tracked.append(candidate)
        known = [*tracked, *(move.old for move in self._renames.moves(path))]
        if not known or any(map(self._exists, known)):
            return None
        if any(f"/{new}".endswith(f"/{path}") for new in self._renames.untracked):
            return None
        return self._last_move(self._renames, whole if whole in known else known[0])

    def _last_move(self, renames: "_Renames", path: str) -> _Move | None:
        """Where the file `path` is now, after any number of renames, and the day on which it left."""
        first = step = self._next_move(renames, path)
        seen = {path}
        while step and step.new and step.new not in seen and (following := self._next_move(renames, step.new)):
            seen.add(step.new)
            step = following
        return first and step and first._replace(new=step.new)

    def _next_move(self, renames: "_Renames", path: str) -> _Move | None:
        if self._exists(path):
            return None
        if path in renames.tracked(path):
            return _Move(path, renames.moved_copy(path), "") if renames.is_missing(path) else None
        move = next((move for move in renames.moves(path) if move.old == path), None)
        return move._replace(new=renames.moved_copy(path)) if move and not (move.new or move.day) else move

    def _is_deliberate(self, mention: _Mention, move: _Move, text: str) -> bool:
        """Whether the text only gives an example, or tells of the change itself."""
        cues = (_EXAMPLE, _REMOVED_BEFORE) if self._renames else (_EXAMPLE, _REMOVED_BEFORE, _NOT_YET_THERE)
        if any(re.search(cue, mention.before, re.IGNORECASE) for cue in cues):
            return True
        named = {other.path for other in self._mentions(text)} - {mention.path}
        return bool(re.match(_REMOVED_AFTER, mention.after)) or any(f"/{move.new}".endswith(f"/{n}") for n in named)

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._top, path))

    def _shown(self, path: str) -> str:
        return os.path.relpath(self._top / path, self._root).replace(os.sep, "/")


class _Renames:
    """What git knows of a checkout's paths, relative to its top. It is cached until HEAD or the index changes."""

    def __init__(self, store: Store, checkout: Checkout) -> None:
        self._checkout = checkout
        self._cache = store.data_dir / "index" / f"paths-{short_hash(str(checkout.root))}.txt"
        self._data_dir = store.data_dir

    def tracked(self, ending: str) -> Iterator[str]:
        """The tracked paths that end in these whole parts."""
        return _lines_with(self._listings.tracked, f"/{ending}\n")

    def moves(self, ending: str) -> list[_Move]:
        """The renames and deletions of such paths, the latest first."""
        logs = (self._listings.staged, self._listings.committed)
        return [_Move(*line.split("\t")) for log in logs for line in _lines_with(log, f"/{ending}\t", "\t")]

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
        # Files of the same name come first, so they win a tie and are never beyond the limit.
        likely = sorted(
            {*self.untracked, *added}, key=lambda new: (not new.endswith(name), not new.endswith(suffix), new)
        )
        shares = {new: _shared_lines(lines, self._checkout.root / new) for new in likely[:_COMPARED_FILES]}
        best = max(shares, key=shares.__getitem__, default="")
        return best if best and shares[best] >= _SAME_FILE else ""

    @cached_property
    def _listings(self) -> _GitListings:
        try:
            kept = _GitListings(*self._cache.read_bytes().decode().split("\0"))
        except (OSError, TypeError, ValueError):
            kept = _GitListings("", "", "", "", "")
        if kept.state == (state := _state(self._checkout)):
            return kept
        head = (self._git("rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
        tracked = "".join(f"/{path}\n" for path in self._paths("ls-files", "-z") if path.isprintable())
        staged = self._changes("diff", "--cached")
        listings = _GitListings(state, head, tracked, self._committed(kept, head) if head else "", staged)
        # Only `init` and the catalog make the data folder, with the right mode.
        if self._data_dir.is_dir():
            with suppress(StorageError):
                overwrite_without_sync(self._cache, "\0".join(listings))
        return listings

    def _committed(self, kept: _GitListings, head: str) -> str:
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


def _moves_in(output: str) -> Iterator[_Move]:
    fields = iter(output.split("\0"))
    day = ""
    for field in map(str.strip, fields):
        if field.startswith(("D", "R")):
            yield _Move(next(fields, ""), next(fields, "") if field[0] == "R" else "", day)
        else:
            day = field


def _lines_with(text: str, needle: str, never_after: str = "\0") -> Iterator[str]:
    """Yield the lines that hold `needle`, without their first character. Skip those with `never_after` before it."""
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


def _shared_lines(lines: frozenset[str], path: Path) -> float:
    """Return the share of lines that the file at `path` has in common with `lines`."""
    try:
        if not lines or path.is_symlink() or not path.is_file() or path.stat().st_size > _COMPARED_BYTES:
            return 0.0
        theirs = _line_set(path.read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return 0.0
    return len(lines & theirs) / max(len(lines), len(theirs))


def _predates(changed: str, written: str | None) -> bool:
    """Whether a file changed so long before a text was written that its writer knew of it."""
    try:
        age = datetime.date.fromisoformat(written or "") - datetime.date.fromisoformat(changed)
    except ValueError:
        return False
    return age.days > _DAYS_TO_ARRIVE
