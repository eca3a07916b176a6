"""Commits as git has them now, imported or not. They are redacted, and what was forgotten stays out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memlore.capture.exclusions import Exclusions
from memlore.errors import Warn
from memlore.git import git_output
from memlore.importers.commits import commits_of
from memlore.importers.conversations import is_withheld
from memlore.lessons.sessions import utc
from memlore.redaction.redact import redact
from memlore.search.details import Details, composed_details
from memlore.store.blocklist import read_blocklist
from memlore.store.project import Store
from memlore.text.dates import day_of

HASH = r"[0-9a-f]{7,64}"

_LOG = (
    "--literal-pathspecs", "log", "-z", "-M", "--name-status", "--no-show-signature", "--encoding=UTF-8",
    "--format=%x1e%H%x1f%an%x1f%aI%x1f%B%x1f",
)  # fmt: skip
_FILES_NAMED = 30
_MESSAGE = 3000
# A command line on Windows has room for some 750.
_HASHES_AT_ONCE = 500


class Change(NamedTuple):
    """What a commit did to one file: git's letter for it, and the file's paths before and after."""

    status: str
    old: str
    new: str


class Commit(NamedTuple):
    """A commit as git prints it, not yet redacted. Its paths start at the top of the checkout."""

    hash: str
    author: str
    time: str
    message: str
    changes: list[Change]

    @property
    def day(self) -> str:
        return day_of(self.time)

    @property
    def moment(self) -> str:
        return utc(self.time)


def commits_to(store: Store, path: str, warn: Warn) -> list[Commit]:
    """The commits that changed the file at the project's `path`, under any of its names, the latest first."""
    if store.checkout is None or Path(path).is_absolute():
        return []
    top = store.checkout.root
    name = (store.root / path).relative_to(top).as_posix()
    staged = git_output(top, "diff", "--cached", "--name-status", "-z", "-M", "--diff-filter=R") or ""
    name = next((change.old for change in _changes(staged) if change.new == name), name)
    printed = git_output(top, *_LOG, "--follow", "--", name)
    if printed is None and git_output(top, "rev-parse", "--verify", "--quiet", "HEAD"):
        warn(f"git did not give the commits of {path}. Run `git log --follow` on it to see why.")
    found = []
    for commit in _commits(printed or ""):
        found.append(commit)
        # Git also follows a copy to its original, which is another file.
        if any(change.status == "C" for change in commit.changes):
            break
    return found


def not_forgotten(store: Store, commits: list[Commit]) -> list[Commit]:
    """The commits that an import would take whole."""
    blocklist = read_blocklist(store)
    if not (blocklist.phrases or blocklist.entries or blocklist.sessions):
        return commits
    hashes, is_excluded = [commit.hash for commit in commits], Exclusions.of(store).cover_path
    withheld = {
        message.ref
        for start in range(0, len(hashes), _HASHES_AT_ONCE)
        for month, message in commits_of(store.root, "", is_excluded, hashes[start : start + _HASHES_AT_ONCE])
        if is_withheld(blocklist, month, message)
    }
    # An import passes over a commit that changed none of the project's files.
    return [each for each in commits if each.hash not in withheld and not blocklist.covers_text(each.message)]


def subject_of(commit: Commit) -> str:
    return _safe(commit.message).partition("\n")[0]


def commit_details(store: Store, name: str) -> Details | None:
    """The commit whose hash begins with `name`, with its message and files."""
    if store.checkout is None or not re.fullmatch(HASH, name):
        return None
    printed = git_output(store.root, *_LOG, "--relative", "-1", f"{name}^{{commit}}", "--")
    for commit in not_forgotten(store, list(_commits(printed or ""))):
        exclusions, blocklist = Exclusions.of(store), read_blocklist(store)
        paths = (change.new for change in commit.changes)
        files = [path for path in paths if not (exclusions.cover_path(path) or blocklist.covers_text(path))]
        more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
        lines = [_safe(_text(commit))[:_MESSAGE], ""]
        lines += [_safe(f"Files: {', '.join(files[:_FILES_NAMED])}{more}")] if files else []
        lines.append(f"By {_safe(commit.author)}, {commit.day}. `git show {commit.hash[:12]}` has the changes.")
        return composed_details(commit.hash[:12], "commit", "\n".join(lines), date=commit.day, ref=commit.hash)
    return None


def _safe(text: str) -> str:
    return redact(text, personal=True).text


def _text(commit: Commit) -> str:
    return f"Commit {commit.hash[:7]}: {commit.message}"


def _commits(printed: str) -> Iterator[Commit]:
    for found in re.finditer(r"\x1e([0-9a-f]+)\x1f([^\x1f]*)\x1f([^\x1f]*)\x1f([^\0]*)\x1f\0([^\x1e]*)", printed):
        yield Commit(found[1], found[2], found[3], found[4].strip(), list(_changes(found[5])))


def _changes(printed: str) -> Iterator[Change]:
    fields = iter(printed.lstrip("\n").split("\0"))
    for status in filter(None, fields):
        old = next(fields, "")
        yield Change(status[0], old, next(fields, "") if status[0] in "RC" else old)
