"""How far a checkout has got with each entry: from git, and from earlier pushes. It keeps hashes and no words.

An entry's step counts how often it has come or gone: 1 once it is written, 2 once it is removed, 3 if it comes back.
A checkout that is behind, or on another branch, has a lower step than one that has seen the change.
"""

from __future__ import annotations

import io
import json
import os
import subprocess
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memlore.entry import Source, short_hash
from memlore.errors import StorageError
from memlore.git import git_command
from memlore.index.catalog import VERSION
from memlore.store.project import Store
from memlore.store.spool import read_json
from memlore.store.writes import overwrite, overwrite_without_sync
from memlore.team.shared_entries import shared_entries, shared_places, shared_source
from memlore.text.document import decode

Steps = dict[str, int]

# Years of commits take git seconds.
_GIT_SECONDS = 300.0
_VERSIONS_PER_READ = 200


class PushState(NamedTuple):
    """What earlier pushes sent.

    `birth` identifies the project on the server, and `phrases` has the digests of the forgotten phrases that were
    applied there.
    """

    birth: str
    steps: dict[str, int]
    phrases: list[str]


def curated_state_path(store: Store, project: str) -> Path:
    """Return the file for this worktree's state. The main worktree's does not depend on its path, so it can move."""
    worktree = "" if store.root == store.private_root else str(store.root)
    return store.data_dir / "team" / f"curated-{short_hash(project, worktree)}"


def findings_state_path(store: Store, project: str, role: str) -> Path:
    return store.data_dir / "team" / f"findings-{short_hash(project, role)}"


def read_state(path: Path) -> PushState:
    """Read a state. A missing or damaged one is empty, which removes nothing from the server."""
    match read_json(path):
        case [str(birth), dict(steps), list(phrases)] if all(type(step) is int for step in steps.values()):
            return PushState(birth, steps, list(map(str, phrases)))
    return PushState("", {}, [])


def write_state(path: Path, state: PushState) -> None:
    if (state.steps or state.phrases) and state != read_state(path):
        overwrite(path, json.dumps(state))


def stepped(before: Mapping[str, int], present: Set[str]) -> Steps:
    """Return the steps that follow `before` when exactly the ids in `present` exist."""
    return dict.fromkeys(present, 1) | {key: step + (step % 2 != (key in present)) for key, step in before.items()}


class History:
    """Reads each entry's step from git. Outside git there are none. Each version of a file is parsed only once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache = store.data_dir / "team" / f"versions-{store.settings.layout}-{VERSION}"
        cached = read_json(self._cache)
        self._ids: dict[str, str] = cached if isinstance(cached, dict) else {}
        self._cached = len(self._ids)

    def at_head(self) -> Steps:
        last = deque(self._walk("HEAD"), maxlen=1)
        return last[0] if last else {}

    def furthest(self) -> Steps:
        """The highest steps on any branch, remote, stash or worktree."""
        highest: Steps = {}
        for steps in self._walk("--all"):
            highest = _highest([highest, steps])
        return highest

    def keep(self) -> None:
        if len(self._ids) > self._cached:
            overwrite_without_sync(self._cache, json.dumps(self._ids))

    def _walk(self, start: str) -> Iterator[Steps]:
        """The steps at each commit that changed a shared file, parents first."""
        if self._store.checkout is None:
            return
        reach = ("--ignore-missing", start, "--simplify-merges", "--", *shared_places(self._store))
        listed = self._git("rev-list", "--parents", "--topo-order", "--reverse", *reach).decode()
        commits = [line.split() for line in listed.splitlines()]
        versions = self._versions([commit for commit, *_ in commits])
        children = Counter(parent for _, *parents in commits for parent in parents)
        reached: dict[str, Steps] = {}
        for commit, *parents in commits:
            present = {identity for version in versions[commit] for identity in self._ids[version].split()}
            reached[commit] = stepped(_highest(reached.get(parent, {}) for parent in parents), present)
            yield reached[commit]
            for parent in parents:
                children[parent] -= 1
                if not children[parent]:
                    reached.pop(parent, None)

    def _versions(self, commits: list[str]) -> dict[str, list[str]]:
        """For each commit, the keys of its shared files in the cache."""
        sources = self._sources(commits)
        asked = [(commit, name) for commit in commits for name in sources]
        answers = self._git("cat-file", "--batch-check", lines=(f"{commit}:./{name}" for commit, name in asked))
        versions: dict[str, list[str]] = {commit: [] for commit in commits}
        unread = {}
        for (commit, name), answer in zip(asked, answers.splitlines(), strict=True):
            if not answer.endswith(b" missing") and answer.split()[1] == b"blob":
                blob, source = answer.split()[0].decode(), sources[name]
                versions[commit].append(version := f"{blob} {source.role}")
                if version not in self._ids:
                    unread[version] = (blob, source)
        waiting = list(unread.items())
        for start in range(0, len(waiting), _VERSIONS_PER_READ):
            some = waiting[start : start + _VERSIONS_PER_READ]
            stream = io.BytesIO(self._git("cat-file", "--batch", lines=(blob for _, (blob, _) in some)))
            for version, (_, source) in some:
                size = int(stream.readline().split()[2])
                self._ids[version] = " ".join(_ids_in(stream.read(size + 1)[:size], source))
        return versions

    def _sources(self, commits: list[str]) -> dict[str, Source]:
        """Every shared file that one of the commits has."""
        store = self._store
        options = ("--stdin", "-r", "-m", "-z", "--root", "--relative", "--name-only", "--no-commit-id", "--no-renames")
        names = os.fsdecode(self._git("diff-tree", *options, "--", *shared_places(store), lines=commits)).split("\0")
        found = {name: shared_source(store, store.root / name) for name in set(names) if "\n" not in name}
        return {name: source for name, source in found.items() if source}

    def _git(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        given = os.fsencode("".join(f"{line}\n" for line in lines))
        command = git_command(self._store.root, *arguments)
        try:
            return subprocess.run(command, input=given, capture_output=True, timeout=_GIT_SECONDS, check=True).stdout
        except (OSError, subprocess.SubprocessError) as error:
            # Without it, a checkout that is behind would look like one that has removed entries.
            advice = "Nothing was pushed. See that `git log` works there."
            raise StorageError(f"git cannot read the history of {self._store.root}. {advice}") from error


def _ids_in(data: bytes, source: Source) -> list[str]:
    with suppress(StorageError):
        return [entry.id for entry in shared_entries(decode(data, source.path), source)]
    return []


def _highest(several: Iterable[Steps]) -> Steps:
    highest: Steps = {}
    for steps in several:
        highest = (
            highest | {key: step for key, step in steps.items() if step > highest.get(key, 0)} if highest else steps
        )
    return highest
