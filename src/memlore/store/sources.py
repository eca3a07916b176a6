"""Which files hold a store's memory, and in what role."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memlore.entry import ARCHIVE, CONVERSATIONS, DAILY, DOCUMENTS, FINDINGS, FOUND, LESSONS, Source
from memlore.errors import StorageError, Warn
from memlore.hosts.registry import INSTRUCTION_FILES
from memlore.layouts import default, roles
from memlore.layouts.roles import STORE_FOLDER, found_source
from memlore.store.nested_instructions import nested_instruction_files
from memlore.store.project import Store, path_in
from memlore.store.rule_files import imported_files, rule_files
from memlore.store.tracked_files import is_tracked_private
from memlore.system import changed_ns

_CAPTURED_FOLDERS = (
    (roles.OLD_DAYS_FOLDER, DAILY, "summary"),
    (roles.REPLACED_FOLDER, ARCHIVE, "fact"),
    (CONVERSATIONS, CONVERSATIONS, "message"),
    (FINDINGS, FINDINGS, "learning"),
    (DAILY, DAILY, "summary"),
    (DOCUMENTS, DOCUMENTS, "fact"),
)
# When two names lead to one file, results show the first. So the names in the top folder come first.
_FOUND_FILES = sorted(
    (name for name in (*INSTRUCTION_FILES, *roles.FOUND_FILES) if name not in roles.FOUND_PRIVATE_FILES),
    key=lambda name: "/" in name,
)
_LESSON_FILES = (roles.RETIRED_LESSONS_FILE, roles.LESSONS_FILE)


def project_sources(store: Store, warn: Warn) -> list[Source]:
    """Every file of memory in the project: memlore's own, archives, and what others keep there."""
    root, private_root = store.root, store.private_root
    found = [source for role in store.layout for source in role_sources(store, role, warn)]
    for folder, scope in (
        (store.archive_folder(private=False), "project"),
        (path_in(private_root, roles.SCRATCH_ARCHIVES), "private"),
    ):
        found += [Source(path, ARCHIVE, "fact", scope) for path in _project_files(store, folder, warn)]
    if store.settings.layout != roles.DEFAULT:
        found += _daily_notes(store, warn) + _default_layout_files(store, warn)
    for names, scope in ((_FOUND_FILES, "project"), (roles.FOUND_PRIVATE_FILES, "private")):
        paths = (path for name in names for path in project_file(store, path_in(root, name), warn))
        found += [found_source(path, scope) for path in paths]
    for nested in nested_instruction_files(store):
        scope = "private" if nested.name in roles.FOUND_PRIVATE_FILES else "project"
        found += [found_source(path, scope) for path in project_file(store, nested, warn)]
    for folder, scope in (
        (path_in(private_root, roles.PRIVATE_FOLDER), "private"),
        *((path_in(root, name), "project") for name in (roles.STORE_FOLDER, *roles.FOUND_FOLDERS)),
    ):
        found += [found_source(path, scope) for path in _project_files(store, folder, warn)]
    found += _rule_sources(root, found)
    found += _host_sources(store)
    # The first role wins, and a link to a file that is listed already (CLAUDE.md to AGENTS.md) is the same file.
    unique: dict[str, Source] = {}
    for source in dict.fromkeys(found):
        is_foreign = source.scope == "private" and is_tracked_private(source.path, private_root, store.checkout)
        unique.setdefault(os.path.realpath(source.path), found_source(source.path, "project") if is_foreign else source)
    return list(unique.values())


def captured_sources(store: Store) -> list[Source]:
    """Every file of memory in the user's data folder."""
    found = [
        Source(path, role, kind, "private")
        for folder, role, kind in _CAPTURED_FOLDERS
        for path in memory_files(store.data_dir / folder)
    ]
    return found + lesson_sources(store)


def curated_sources(store: Store, warn: Warn) -> list[Source]:
    """The files of the layout's roles, each once."""
    return list({source.path: source for role in store.layout for source in role_sources(store, role, warn)}.values())


def role_sources(store: Store, role: str, warn: Warn) -> list[Source]:
    """The files that a role has now, shared and private."""
    place = store.layout[role]
    found = []
    for private in (False, True) if place.in_git else (True,):
        path = store.path_of(role, private=private)
        paths = _project_files(store, path, warn) if place.is_folder else project_file(store, path, warn)
        found += [
            source_for(store, role, file, private=private)
            for file in paths
            if not private or _is_untracked(store, file, warn)
        ]
    for name in place.other_files:
        found += [Source(file, role, place.kind, "project") for file in project_file(store, store.root / name, warn)]
    return found


def source_for(store: Store, role: str, path: Path, *, private: bool) -> Source:
    """The file `path` of a role in the layout. Roles that share a file get the same source."""
    sharing = [(name, place) for name, place in store.layout.items() if place.path == store.layout[role].path]
    owner, place = next(pair for pair in sharing if pair[1].takes_the_rest or not pair[1].heading)
    sections = tuple(
        (heading, name, other.kind)
        for name, other in sharing
        for heading in (other.heading, *other.other_headings)
        if heading
    )
    return Source(path, owner, place.kind, "private" if private or not place.in_git else "project", sections)


def lesson_sources(store: Store) -> list[Source]:
    """The files of retired and of current lessons, as far as they exist."""
    paths = (store.data_dir / name for name in _LESSON_FILES)
    return [Source(path, LESSONS, "learning", "private") for path in paths if path.exists()]


def captured_stamp(store: Store, settled_ns: int) -> str:
    """A value that changes whenever a file of `captured_sources` does, at a third of the cost of listing them.

    It is empty if a file was changed after `settled_ns`, since that one could change again within the same tick.
    """
    waiting = [os.path.join(store.data_dir, folder) for folder, _, _ in _CAPTURED_FOLDERS]
    states = [_state(source.path, source.path.stat()) for source in lesson_sources(store)]
    if any(changed > settled_ns for *_, changed in states):
        return ""
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as listing:
            for item in listing:
                # A folder's own time tells of files that were renamed.
                *_, changed = state = _state(item.path, item.stat(follow_symlinks=False))
                if changed > settled_ns or item.is_symlink():
                    return ""
                states.append(state)
                waiting += [item.path] if item.is_dir() else ()
    return f"{len(states)} {hash(frozenset(states))}"


def _state(path: str | Path, status: os.stat_result) -> tuple[int, int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns, changed_ns(path, status)


def memory_files(folder: Path) -> Iterator[Path]:
    """The Markdown files and record lists below `folder`, without hidden ones and without entering links."""
    waiting = [folder]
    while waiting:
        parent = waiting.pop()
        names, folders = _listing(parent)
        yield from map(parent.joinpath, names)
        waiting += map(parent.joinpath, reversed(folders))


def project_file(store: Store, path: Path, warn: Warn) -> list[Path]:
    """`path` alone in a list, or nothing if it is missing or leads out of the project."""
    if not os.path.lexists(path):
        return []
    try:
        store.followed(path)
    except StorageError as error:
        warn(str(error))
        return []
    return [path]


def is_editable(store: Store, source: Source) -> bool:
    """Whether memlore may edit the file."""
    folders = (store.root / STORE_FOLDER, store.private_root / STORE_FOLDER)
    if any(source.path == store.root / name for place in store.layout.values() for name in place.other_files):
        return False
    return (
        source.role != FOUND or source.path == shared_state_path(store) or any(map(source.path.is_relative_to, folders))
    )


def shared_state_path(store: Store) -> Path | None:
    """The file in the project that shows the latest working state, if the layout has one."""
    return store.private_root / store.extras.state if store.extras.state else None


def daily_path(store: Store, day: str) -> Path:
    """The file that a day's summaries go to. Past days in the project are a record, which an import leaves alone."""
    from memlore.text.dates import today

    if store.extras.days and day >= today():
        from memlore.store.gitignore import writable_day

        if path := writable_day(store, day):
            return path
    return store.data_dir / DAILY / f"{day}.md"


def day_sources(store: Store, day: str, warn: Warn) -> list[Source]:
    """The files that tell of a day: in the data folder, and in the project where the layout has daily notes."""
    paths = [store.data_dir / DAILY / f"{day}.md"]
    if store.extras.days:
        paths += project_file(store, store.private_root / store.extras.days / f"{day}.md", warn)
    return [Source(path, DAILY, "summary", "private") for path in paths]


def _listing(folder: Path) -> tuple[list[str], list[str]]:
    """The names of a folder's memory files, and of the folders to enter."""
    names, folders = [], []
    with suppress(OSError), os.scandir(folder) as listing:
        for item in listing:
            name = item.name
            if name.startswith(".") or name == "node_modules":
                continue
            if item.is_dir(follow_symlinks=False):
                folders.append(name)
            elif name[-3:].lower() == ".md" or name in roles.RECORD_LISTS:
                names.append(name)
    return sorted(names), sorted(folders)


def _host_sources(store: Store) -> Iterator[Source]:
    """The files of the hosts' own memory."""
    from memlore.hosts.codex.memory import files_about
    from memlore.store.host_memory import belongs_to, host_folders, shared_roots

    for folder in host_folders(store):
        if folder.is_shared:
            roots = shared_roots(store)
            paths = files_about(folder.path, belongs_to(roots))
            yield from (found_source(path, "private")._replace(roots=roots) for path in paths)
        else:
            # A folder that the project names may be a clone's, with links that lead anywhere.
            own = (path for path in memory_files(folder.path) if not (folder.named_in and path.is_symlink()))
            yield from (found_source(path, "private") for path in own)


def _rule_sources(root: Path, found: list[Source]) -> list[Source]:
    """The rule files, and what they and the instruction files among `found` import. An import has its file's scope."""
    rules = [found_source(path, "project") for path in rule_files(root)]
    importing = [source for source in found if source.path.name in INSTRUCTION_FILES] + rules
    return rules + [
        found_source(path, scope)
        for scope in ("project", "private")
        for path in imported_files(root, [source.path for source in importing if source.scope == scope])
    ]


def _daily_notes(store: Store, warn: Warn) -> list[Source]:
    """The daily notes in the project. A worktree may have some of its own besides those of the main checkout."""
    folders = dict.fromkeys(root / store.extras.days for root in (store.root, store.private_root) if store.extras.days)
    return [
        Source(path, DAILY, "summary", "private")
        for folder in folders
        for path in _project_files(store, folder, warn)
        if path.parent == folder and path.match(roles.DAY_NAME)
    ]


def _default_layout_files(store: Store, warn: Warn) -> list[Source]:
    """The archive and the private files that the default layout left in a project which now has another."""
    archive = store.root / default.EXTRAS.archive
    found = [Source(path, ARCHIVE, "fact", "project") for path in _project_files(store, archive, warn)]
    for place in default.PLACES.values():
        if not place.in_git:
            paths = (_project_files if place.is_folder else project_file)(store, store.private_root / place.path, warn)
            found += [found_source(path, "private") for path in paths]
    return found


def _is_untracked(store: Store, path: Path, warn: Warn) -> bool:
    """Whether git leaves a private file alone. One that it tracks is only searched, like any other found file."""
    try:
        store.confined(path)
    except StorageError as error:
        warn(str(error))
        return False
    return True


def _project_files(store: Store, folder: Path, warn: Warn) -> list[Path]:
    if not project_file(store, folder, warn):
        return []
    return [path for path in memory_files(folder) if not path.is_symlink() or project_file(store, path, warn)]
