"""One project's store: the folders that it spans, its settings and its lock."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memlore.entry import short_hash
from memlore.errors import ConfigError, InputError, NoStoreError, StorageError, as_storage_error
from memlore.git import Checkout, find_checkout
from memlore.layouts.registry import LAYOUTS, layout_named
from memlore.layouts.roles import PRIVATE_FOLDER, REPLACED_FOLDER, STORE_FOLDER, Extras, Layout
from memlore.settings import ProjectSettings, UserSettings, parse_project_settings, parse_user_settings
from memlore.store.tracked_files import is_tracked_private
from memlore.system import data_home, locked, make_private_folder
from memlore.text.document import read_document

# A write holds the lock for milliseconds, so only a stopped process holds it this long.
LOCK_SECONDS = 30.0

_DATA_NAME = re.compile(r"[\w.-]+-[0-9a-f]{12}")
_LONGEST_KEY = 1000
# What a Markdown file's link may lead to: notes, or rules such as `.cursorrules`, but not `.env` or a script.
_NOTE_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")


class Store(NamedTuple):
    """`root` holds the files in git, `private_root` the ignored ones, and `data_dir` what is captured or derived."""

    root: Path
    private_root: Path
    data_dir: Path
    home: Path
    settings: ProjectSettings
    checkout: Checkout | None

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
            return self.private_root / place.path
        if private:
            return self.private_root / PRIVATE_FOLDER / place.path.removeprefix(STORE_FOLDER + "/").lstrip(".")
        return self.root / place.path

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
        """Hold the store's lock. It is in the project, so that it works where the home is not writable."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self._lock_in(self.private_root, timeout))
            except OSError:
                # A sandbox may confine writes to one worktree.
                with as_storage_error(self.root / STORE_FOLDER):
                    stack.enter_context(self._lock_in(self.root, timeout))
            yield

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


def find_store(path: str | os.PathLike[str]) -> Store:
    """The store of the project that holds the folder `path`."""
    folder = existing_folder(path)
    if (root := find_root(folder)) is None:
        raise NoStoreError(f"There is no memory store in {folder} or above it. Run `memlore init` in the project.")
    return store_at(root)


def find_root(folder: Path) -> Path | None:
    """The nearest folder at or above `folder` that has a store, looking no further than its checkout."""
    checkout = find_checkout(folder)
    for candidate in (folder, *folder.parents):
        # A worktree on a branch from before `init` has no store folder of its own.
        if any((root / STORE_FOLDER).is_dir() for root in (candidate, _in_main_worktree(candidate, checkout))):
            return candidate
        if checkout and candidate == checkout.root:
            break
    return None


def store_at(root: Path) -> Store:
    """The store of the project whose top folder is `root`. No folder is created."""
    checkout = find_checkout(root)
    home = data_home()
    private_root = _in_main_worktree(root, checkout)
    name = recorded_data_name(root, checkout) or data_name(private_root, short_hash(str(private_root)))
    store = Store(root, private_root, home / "projects" / name, home, ProjectSettings(), checkout)
    path = root / STORE_FOLDER / "config.toml"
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
    token = read_document(store.data_dir / "trust").text
    proofs = (proof for proof in trust_proofs(store) if not proof.is_symlink())
    return bool(token) and any(read_document(proof).text == token for proof in proofs)


def trust_proofs(store: Store) -> list[Path]:
    """The files that may hold the project's copy of the token. `init` writes the first."""
    # The second place serves a project outside git, also after a later `git init`.
    in_git = [key_file(store.root, store.checkout).with_suffix(".trust")] if store.checkout else []
    return [*in_git, store.confined(store.private_root / STORE_FOLDER) / ".trust"]


def data_name(root: Path, key: str) -> str:
    """The name of a project's data folder."""
    name = re.sub(r"[^\w.-]+", "-", root.name)[:40].strip(".-")
    return f"{name or 'project'}-{key}"


def key_file(root: Path, checkout: Checkout) -> Path:
    """The file in the git folder that names the data folder. A repository can hold several projects."""
    return checkout.git_folder / "memlore" / f"key-{short_hash(root.relative_to(checkout.root).as_posix())}"


def recorded_data_name(root: Path, checkout: Checkout | None) -> str | None:
    """The data folder's name as `init` recorded it in the git folder. A copy of a project has none of its own yet."""
    name = read_document(key_file(root, checkout)).text.strip() if checkout else ""
    return (
        name if checkout and _DATA_NAME.fullmatch(name) and claim_data_folder(name, key_file(root, checkout)) else None
    )


def claim_data_folder(name: str, key: Path) -> bool:
    """Record that the data folder `name` belongs to the key file `key`. False if another that exists has it.

    So a project that was moved keeps its data, and one that was copied does not.
    """
    note = data_home() / "projects" / name / "owner"
    with suppress(OSError, ValueError):
        if (owner := note.read_bytes()) == os.fsencode(key):
            return True
        with open(owner, "rb") as other:
            if other.read(_LONGEST_KEY).strip() == name.encode() and not os.path.samefile(owner, key):
                return False
    with suppress(OSError):
        note.write_bytes(os.fsencode(key))
    return True


def _readable(path: Path) -> str:
    # Under an ASCII locale, Python holds the bytes of other characters as lone surrogates.
    return path.as_posix().encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _in_main_worktree(folder: Path, checkout: Checkout | None) -> Path:
    return checkout.main / folder.relative_to(checkout.root) if checkout else folder
