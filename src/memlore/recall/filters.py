"""A caller's filters, checked and turned into a scope of the catalog."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from memlore.entry import KINDS
from memlore.errors import UsageError
from memlore.files.layouts import READ_ONLY_ROLES, role_named
from memlore.files.store import Store
from memlore.index.following import view_of
from memlore.index.lookup import Scope
from memlore.text.dates import day_named, find_date

# More than any store holds, and still a number that SQLite takes.
_NO_LIMIT = 10**9


def scope_for(
    store: Store,
    *,
    role: str | None = None,
    kind: str | Sequence[str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    as_of: str | date | None = None,
) -> Scope:
    """The entries of `store` that pass every filter given."""
    kinds = tuple(_kind(name) for name in ([kind] if isinstance(kind, str) else kind or ()))
    return Scope(view_of(store.root), kinds, _roles(store, role), _day(since), _day(until), as_of=_day(as_of))


def check_limit(limit: int) -> int:
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise UsageError(f"The limit must be a whole number from 1, not {limit!r}.")
    return min(limit, _NO_LIMIT)


def _kind(name: str) -> str:
    for kind in (name.casefold(), name.casefold().removesuffix("s")):
        if kind in KINDS:
            return kind
    raise UsageError(f"There is no kind {name!r}. The kinds are {', '.join(KINDS)}.")


def _roles(store: Store, name: str | None) -> tuple[str, ...]:
    if name is None:
        return ()
    role = role_named(name, (*store.layout, *READ_ONLY_ROLES))
    place = store.layout.get(role)
    if place is None or place.heading:
        return (role,)
    # A file's role takes in the roles of its sections.
    return tuple(other for other, sharing in store.layout.items() if sharing.path == place.path)


def _day(value: str | date | None) -> str | None:
    if value is None or isinstance(value, date):
        return None if value is None else value.isoformat()[:10]
    if day := day_named(value) or find_date(value):
        return day
    raise UsageError(f"{value!r} is not a date. Give one such as 2026-03-02, yesterday, 7d or 2w.")
