"""Where a layout would have captured text written into files that git tracks."""

from __future__ import annotations

from collections.abc import Iterator

from memlore.files.git import git_output
from memlore.files.layouts import DAY_NAME
from memlore.files.store import Store


def exposure_warnings(store: Store) -> Iterator[str]:
    days, state = store.extras.days, store.extras.state
    if days and _is_tracked(store, f"{days}/{DAY_NAME}"):
        yield _warning(f"the daily notes in {days}/", "a summary of each session", f"'{days}/????-??-??.md'")
    if state and _is_tracked(store, state):
        yield _warning(state, "your latest session's working state", state)


def _is_tracked(store: Store, pattern: str) -> bool:
    return bool(store.checkout and git_output(store.private_root, "ls-files", "--", pattern))


def _warning(files: str, text: str, pattern: str) -> str:
    return (
        f"git tracks {files}, where memlore writes {text}, so a commit would share it. "
        f"To keep it private, run `git rm --cached {pattern}` and then `memlore init`."
    )
