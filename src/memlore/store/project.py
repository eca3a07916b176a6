"""One project's store: the folders that it spans, its settings and its lock."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memlore.errors import ConfigError, InputError, MemloreError, NoStoreError, StorageError, as_storage_error
from memlore.git import Checkout, find_checkout, superproject_of
from memlore.layouts.registry import LAYOUTS, layout_named
from memlore.layouts.roles import PRIVATE_FOLDER, REPLACED_FOLDER, SETTINGS_FILE, STORE_FOLDER, Extras, Layout
from memlore.settings import ProjectSettings, UserSettings, parse_project_settings, parse_user_settings
from memlore.store import private_copy
from memlore.store.data_folder import OWNER, PROJECTS, TOKEN, find_data_folder, key_file, line_in
from memlore.store.tracked_files import is_tracked, is_tracked_private
from memlore.store.writes import overwrite
from memlore.system import data_home, locked, make_private_folder
from memlore.text.document import read_document

# A write holds the lock for milliseconds, so only a stopped process holds it this long.
LOCK_SECONDS = 30.0

# A hook may wait this long for the files that a clean took.
_RESTORE_SECONDS = 1.0
# What a Markdown file's link may lead to: notes, or rules such as `.cursorrules`, but not `.env` or a script.
_NOTE_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")


class Store(NamedTuple):
    """`root` holds the files in git, `private_root` the ignored ones, and `data_dir` what is captured or derived.

    `folder` is where the caller works.
    """

    root: Path
    private_root: Path
    data_dir: Path
    home: Path
    settings: ProjectSettings
    checkout: Checkout | None
    folder: Path

    @property
    def layout(self) -> Layout:
        return layout_named(self.settings.layout).PLACES

    @property
    def extras(self) -> Extras:
        return layout_named(self.settings.layout).EXTRAS

    def path_of(self, role: str, *, private: bool = False) -> Path:
        """A role's file or folder. With `private`, a role that is in git gives its counterpart that git ignores."""
        place = self.layout[role]
        if not place.in_git:
            return path_in(self.private_root, place.path)
        if private:
            return path_in(self.private_root, PRIVATE_FOLDER, place.path.removeprefix(STORE_FOLDER + "/").lstrip("."))
        return path_in(self.root, place.path)

    def archive_folder(self, private: bool) -> Path:
        """Where replaced facts go. Private ones leave the project."""
        return self.data_dir / REPLACED_FOLDER if private else self.root / self.extras.archive

    def confined(self, path: Path) -> Path:
        """The real path at which memlore may write `path`: as `followed`, but a private file in git is refused too."""
        real = self.followed(path)
        if is_tracked_private(path, self.private_root, self.checkout):
            raise StorageError(
                f"{path} is private, but git tracks it or a link to it. memlore does not write to it or take it for "
                "your words. If it is yours, untrack it with `git rm --cached`; if not, remove it with `git rm`."
            )
        return real

    def followed(self, path: Path) -> Path:
        """`path` with its links resolved. A link that leaves the project, or enters `.git`, is refused."""
        real = Path(os.path.realpath(path))
        roots = (root for root in (self.private_root, self.root) if real.is_relative_to(root))
        if all(".git" in map(str.lower, real.relative_to(root).parts) for root in roots):
            raise StorageError(f"{path} is a link to a place outside the project, which memlore does not follow.")
        if path.name.lower().endswith(".md") and not real.name.lower().endswith(_NOTE_SUFFIXES):
            raise StorageError(f"{path} is a link to {real.name}, which is not Markdown. memlore does not follow it.")
        return real

    def shown(self, path: Path) -> str:
        """`path` as results give it: relative to the project when it is inside."""
        return _readable(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def label(self, path: Path) -> str:
        """The shortest name that a person still recognises `path` by, such as `project.md`."""
        for base in (self.root / STORE_FOLDER, self.private_root / STORE_FOLDER, self.data_dir, self.root):
            if path.is_relative_to(base):
                return _readable(path.relative_to(base))
        return _readable(path)

    def user_settings(self) -> UserSettings:
        path = self.home / "config.toml"
        return parse_user_settings(read_document(path).text, path)

    def make_data_dir(self) -> Path:
        with as_storage_error(self.data_dir):
            make_private_folder(self.data_dir)
        return self.data_dir

    @contextmanager
    def lock(self, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold the store's lock. It is in the project, so that it works where the home is not writable.

        The holder finds the private files in place, also after `git clean`, and what it writes to them is copied.
        """
        with ExitStack() as stack:
            try:
                stack.enter_context(self._lock_in(self.private_root, timeout))
            except OSError:
                # A sandbox may confine writes to one worktree.
                with as_storage_error(self.root / STORE_FOLDER):
                    stack.enter_context(self._lock_in(self.root, timeout))
            if keeps_copy := _keeps_copy(self):
                with suppress(StorageError, OSError):
                    _secure_trust(self)
                    if private_copy.was_cleaned(self):
                        private_copy.undo_clean(self)
            try:
                yield
            finally:
                # Where the home cannot be written, the next hook or command makes up for it.
                with suppress(StorageError, OSError):
                    if keeps_copy:
                        private_copy.update_copy(self)

    @contextmanager
    def capture_lock(self, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold the lock on what is captured, so that hooks and the project's writers never wait for each other.

        Whoever needs both takes the store's lock first.
        """
        with ExitStack() as stack:
            with as_storage_error(self.data_dir):
                stack.enter_context(locked(self.make_data_dir() / ".lock", timeout, patient=timeout >= LOCK_SECONDS))
            yield

    @contextmanager
    def _lock_in(self, root: Path, timeout: float) -> Iterator[None]:
        folder = self.confined(root / STORE_FOLDER)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / ".lock", timeout, patient=timeout >= LOCK_SECONDS):
            yield


@lru_cache(maxsize=512)
def path_in(folder: Path, *names: str) -> Path:
    """`names` joined to `folder`. Every search looks at the same places, and making a path takes longer than a look."""
    return folder.joinpath(*names)


def find_store(path: str | os.PathLike[str]) -> Store:
    """The store of the project that holds the folder `path`."""
    folder = existing_folder(path)
    if (root := find_root(folder)) is None:
        above = next((parent for parent in folder.parents if (parent / SETTINGS_FILE).is_file()), None)
        other = (
            f" The store in {above} is not known to be this project's. To use it, pass it as --project."
            if above
            else ""
        )
        raise NoStoreError(
            f"There is no memory store in {folder} or above it. Run `memlore init` in the project, "
            f"or `memlore setup`, which also connects your agents.{other}"
        )
    return sync_private_files(store_at(root)._replace(folder=folder))


def data_folder_of(path: str) -> Path | None:
    """The data folder of the project that holds the folder `path`, if there is one. It reads no settings."""
    if (root := find_root(existing_folder(path))) is None:
        return None
    checkout = find_checkout(root)
    return find_data_folder(data_home(), root, _in_main_worktree(root, checkout), checkout)


def find_root(folder: Path, *, above_submodule: bool = True) -> Path | None:
    """The nearest folder at or above `folder` that has a store, unless `folder` is no part of that project.

    The search ends at the top of a checkout, but goes on above a submodule.
    """
    checkout = find_checkout(folder)
    for candidate in (folder, *folder.parents):
        if _has_store(candidate, checkout):
            if candidate == folder:
                return candidate
            from memlore.store.boundaries import is_separate

            return None if is_separate(folder, candidate, in_git=bool(checkout)) else candidate
        if (
            checkout
            and candidate == checkout.root
            and not (above_submodule and (checkout := superproject_of(checkout)))
        ):
            break
    return None


def store_in_use_at(store: Store, folder: str) -> Store:
    """The store of a session that has gone on to `folder`: in a subfolder, or in another worktree of its project."""
    real = Path(os.path.realpath(folder)) if os.path.isdir(folder) else store.folder
    if real == store.folder:
        return store
    checkout, own = find_checkout(real), store.checkout
    while checkout and own and checkout.git_folder != own.git_folder:
        checkout = superproject_of(checkout)
    if checkout and own and checkout.root != own.root:
        root = checkout.root / store.root.relative_to(own.root)
        return store_at(root)._replace(folder=real if real.is_relative_to(root) else root) if root.is_dir() else store
    return store._replace(folder=real) if find_root(real) == store.root else store


def sharing_notice(store: Store) -> str:
    """What to tell someone who works below a store, where nothing shows that the two folders are one project."""
    if store.checkout or store.folder == store.root:
        return ""
    from memlore.store.boundaries import is_project_top

    advice = f"If {store.folder} is a project of its own, run `memlore init` there."
    return "" if is_project_top(store.root) else f"This is the memory of {store.root} and all below it. {advice}"


def sync_private_files(store: Store) -> Store:
    """Bring back the private files after `git clean`, or else bring their copy up to date with what was edited."""
    with suppress(MemloreError, OSError):
        if _keeps_copy(store) and ((cleaned := private_copy.was_cleaned(store)) or private_copy.is_behind(store)):
            # Taking the lock does both, so there is no need to wait for a process that is about to make the copy.
            with store.lock(_RESTORE_SECONDS if cleaned else 0):
                return store_at(store.root)._replace(folder=store.folder)
    return store


def store_at(root: Path) -> Store:
    """The store of the project whose top folder is `root`. No folder is created."""
    checkout = find_checkout(root)
    home = data_home()
    private_root = _in_main_worktree(root, checkout)
    data_dir = find_data_folder(home, root, private_root, checkout)
    store = Store(root, private_root, data_dir, home, ProjectSettings(), checkout, root)
    path = root / SETTINGS_FILE
    settings = parse_project_settings(read_document(store.confined(path)).text, path)
    if settings.layout not in LAYOUTS:
        raise ConfigError(f"{path}: there is no layout {settings.layout!r}. The layouts are {', '.join(LAYOUTS)}.")
    return store._replace(settings=settings)


def existing_folder(path: str | os.PathLike[str]) -> Path:
    """`path` as an absolute folder with its links resolved."""
    folder = os.path.expanduser(path)
    if not os.path.isdir(folder or "."):
        raise InputError(f"{os.path.abspath(folder)} is not a folder.")
    return Path(os.path.realpath(folder))


def is_trusted(store: Store) -> bool:
    """Whether this user ran `init` here. The proof is a random token, which a clone cannot know."""
    token = line_in(store.data_dir / TOKEN)
    return bool(token) and any(line_in(proof) == token for proof in trust_proofs(store))


def trust_proofs(store: Store) -> list[Path]:
    """The files that may hold the project's copy of the token. `init` writes the first."""
    # The second place serves a project outside git, also after a later `git init`.
    in_git = [key_file(store.root, store.checkout).with_suffix(".trust")] if store.checkout else []
    return [*in_git, store.confined(store.private_root / STORE_FOLDER) / ".trust"]


def record_trust(store: Store, token: str) -> None:
    """Put the data folder's token, and in git also its name, into the project. The caller holds the lock."""
    if (proof := trust_proofs(store)[0]).is_symlink():
        with as_storage_error(proof):
            proof.unlink()
    overwrite(proof, f"{token}\n")
    if store.checkout:
        overwrite(proof := key_file(store.root, store.checkout), f"{store.data_dir.name}\n")
    with as_storage_error(store.data_dir):
        (store.data_dir / OWNER).write_bytes(os.fsencode(proof))


def _secure_trust(store: Store) -> None:
    """Move the proof out of a clean's reach, for a project that came into git after `init`."""
    if line_in(trust_proofs(store)[0]) != (token := line_in(store.data_dir / TOKEN)):
        record_trust(store, token)


def _keeps_copy(store: Store) -> bool:
    return store.checkout is not None and is_trusted(store)


def _has_store(root: Path, checkout: Checkout | None) -> bool:
    # A worktree on a branch from before `init` has no store folder of its own.
    if any((each / STORE_FOLDER).is_dir() for each in (root, _in_main_worktree(root, checkout))):
        return True
    # A clean takes the whole folder while nothing in it is committed.
    name = line_in(key_file(root, checkout)) if checkout else ""
    has_copy = bool(name) and (data_home() / PROJECTS / name / private_copy.PRIVATE_COPY).is_dir()
    return has_copy and not is_tracked(SETTINGS_FILE, root)


def _readable(path: Path) -> str:
    # Under an ASCII locale, Python holds the bytes of other characters as lone surrogates.
    return path.as_posix().encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _in_main_worktree(folder: Path, checkout: Checkout | None) -> Path:
    return checkout.main / folder.relative_to(checkout.root) if checkout else folder
