"""Whether a text names a file of the project that has since been renamed or deleted."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from datetime import date as Day
from typing import NamedTuple

from memlore.files.store import Store
from memlore.recall.renames import Move, Renames
from memlore.text.nodes import nodes_of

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


class _Mention(NamedTuple):
    path: str
    before: str
    after: str


class Staleness:
    """Make one for each search: it keeps what it has seen of the work tree."""

    def __init__(self, store: Store) -> None:
        self._root = store.root
        self._top = store.checkout.root if store.checkout else store.root
        self._renames = Renames(store, store.checkout) if store.checkout else None
        self._fates: dict[str, Move | None] = {}

    def reason(self, text: str, date: str | None) -> str | None:
        """Why `text`, written on `date`, may be out of date."""
        for mention in self._mentions(text):
            if mention.path not in self._fates:
                self._fates[mention.path] = self._fate(mention.path)
            move = self._fates[mention.path]
            if move is None or _predates(move.day, date) or self._is_told(mention, move, text):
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
        path = _LINE_OR_SYMBOL.sub("", word).replace("\\", "/").removeprefix("**").rstrip(".*").lstrip("@")
        path = path.removeprefix(f"{self._root.as_posix()}/").removeprefix("./")
        if not _PLAIN_PATH.fullmatch(path) or os.path.isabs(path) or ".." in path:
            return ""
        return path if any(node.startswith("file:") for node in nodes_of(path.rpartition("/")[2])) else ""

    def _fate(self, path: str) -> Move | None:
        if os.path.lexists(os.path.join(self._root, path)):
            return None
        if self._renames is None:
            folder = os.path.dirname(path)
            return Move(path, "", "") if folder and (self._root / folder).is_dir() else None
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

    def _last_move(self, renames: Renames, path: str) -> Move | None:
        """Where the file `path` is now, after any number of renames, and the day on which it left."""
        first = step = self._next_move(renames, path)
        seen = {path}
        while step and step.new and step.new not in seen and (following := self._next_move(renames, step.new)):
            seen.add(step.new)
            step = following
        return first and step and first._replace(new=step.new)

    def _next_move(self, renames: Renames, path: str) -> Move | None:
        if self._exists(path):
            return None
        if path in renames.tracked(path):
            return Move(path, renames.moved_copy(path), "") if renames.is_missing(path) else None
        move = next((move for move in renames.moves(path) if move.old == path), None)
        return move._replace(new=renames.moved_copy(path)) if move and not (move.new or move.day) else move

    def _is_told(self, mention: _Mention, move: Move, text: str) -> bool:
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


def _predates(changed: str, written: str | None) -> bool:
    try:
        return (Day.fromisoformat(written or "") - Day.fromisoformat(changed)).days > _DAYS_TO_ARRIVE
    except ValueError:
        return False
