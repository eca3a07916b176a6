"""The copies that are not memlore's to change. Each is named only where it is, or may be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from memlore.entry import CAPTURED_ROLES, CONVERSATIONS, DOCUMENTS, Source
from memlore.errors import StorageError
from memlore.forget.report import Copy
from memlore.forget.selection import unmarked_copies
from memlore.forget.target import Target
from memlore.git import git_output, worktrees_of
from memlore.layouts.roles import STORE_FOLDER
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.sources import is_own, project_sources
from memlore.text.document import read_document
from memlore.text.phrase_hashes import spans_of

_IN_HISTORY = "Rewrite it with a tool such as git filter-repo, in every clone."
_PATCHES = ("--unified=0", "--no-color", "--no-ext-diff", "--no-textconv")


def copies_elsewhere(
    store: Store, target: Target, changed: Sequence[Source], others: Sequence[Source], *, has_transcripts: bool
) -> list[Copy]:
    """`changed` are the files that lose something, and `others` all that search reads in and for the project."""
    found = [*unmarked_copies(store, target), *_in_files(store, target, others)]
    found += [*_in_worktrees(store, target, others), *_in_git(store, target, changed)]
    roles = {source.role for source in changed}
    if has_transcripts or CONVERSATIONS in roles:
        advice = "may hold it, as may any chat log or mail that you imported. Delete them where they are."
        found.append(Copy("Your agents' own transcripts", advice))
    if DOCUMENTS in roles:
        found.append(Copy("The originals of imported documents", "may hold it. Edit them yourself."))
    return found


def _in_files(store: Store, target: Target, sources: Sequence[Source]) -> Iterator[Copy]:
    for source in sources:
        with suppress(StorageError):
            document, shown = read_document(source.path), store.shown(source.path)
            if not is_own(store, source):
                if spans_of(document.raw, target.verbatim):
                    yield Copy(shown, "holds it, and memlore only reads that file. Edit it yourself.")
            elif target.quotes and source.role not in CAPTURED_ROLES:
                lines = document.lines
                for entry in parse(document, source):
                    if spans_of(entry.text, target.quotes) and not target.takes(entry, lines):
                        advice = f"says this and more, so it stays. `memlore forget {entry.id}` removes it."
                        yield Copy(f"{shown}:L{entry.line}", advice)


def _in_worktrees(store: Store, target: Target, ours: Sequence[Source]) -> Iterator[Copy]:
    known = {source.path for source in ours}
    for root in worktrees_of(store.root, store.checkout):
        if root != store.root and root.is_dir():
            theirs = project_sources(store._replace(root=root), lambda _: None)
            if any(_holds(source, target) for source in theirs if source.path not in known):
                yield Copy(f"The worktree {root}", "holds it. Merge this change there, or run `memlore forget` there.")


def _holds(source: Source, target: Target) -> bool:
    with suppress(StorageError):
        document = read_document(source.path)
        lines = document.lines
        return target.is_in(document.raw) or any(target.takes(entry, lines) for entry in parse(document, source))
    return False


def _in_git(store: Store, target: Target, changed: Sequence[Source]) -> Iterator[Copy]:
    if not store.checkout:
        return
    places = [place.path for place in store.layout.values() if place.in_git]
    paths = ["--", STORE_FOLDER, *places]
    history = git_output(store.root, "log", "--all", "--format=%B", "--patch", *_PATCHES, *paths)
    is_shared = any(source.scope == "project" for source in changed)
    # Commits are imported as conversations named `git: 2026-03`.
    is_committed = any(source.role == CONVERSATIONS and source.path.name.startswith("git-") for source in changed)
    if is_committed or _is_added_in(history or "", target):
        yield Copy("Git history", f"holds it. {_IN_HISTORY}")
    elif history is None and is_shared:
        yield Copy("Git history", f"may hold it. {_IN_HISTORY}")
    elif _is_added_in(git_output(store.root, "diff", "--cached", *_PATCHES, *paths) or "", target):
        yield Copy("Git's staging area", "holds it. Run `git add` again before you commit.")


def _is_added_in(patches: str, target: Target) -> bool:
    text = "\n".join(line.removeprefix("+") for line in patches.split("\n") if not line.startswith("+++"))
    return target.is_in(text) or bool(spans_of(text, target.facts))
