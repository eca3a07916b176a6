"""Pairs of facts of which one may have changed the other. They stay open until someone says whether both hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from memlore.entry import Entry
from memlore.errors import StorageError
from memlore.store.marks import SETTLED, SIMILAR, add_marks, read_marks
from memlore.store.project import Store
from memlore.text.fact_changes import numbered_subject
from memlore.text.words import content_words, plain_form

Pair = tuple[str, str]
"""The ids of the older and of the newer fact."""

PUBLISHING = "A text that replaces a shared fact goes into git, so ask the user first if it is personal."

# Under such a heading, a fact is about that case alone.
_CASES_LISTED = """
    production prod staging development dev local qa test sandbox preview canary frontend backend mobile desktop ios
    android web windows linux macos legacy 生产 测试 开发 预发 本地 前端 后端
"""
_CASES = frozenset(_CASES_LISTED.split())


def open_pairs(store: Store) -> list[Pair]:
    """Return the similar pairs that nobody has settled. Either fact may have gone since the pair was noted."""
    noted = read_marks(store, SIMILAR)
    pairs = (mark.partition(":") for mark in sorted(noted - read_marks(store, SETTLED) if noted else ()))
    return [(old, new) for old, _, new in pairs]


def note_similar(store: Store, new: str, olds: Iterable[str]) -> None:
    """Note that the fact `new` may have changed each of `olds`."""
    # Where the home cannot be written, the fact is saved all the same.
    with suppress(StorageError):
        add_marks(store, SIMILAR, [f"{old}:{new}" for old in olds])


def settle(store: Store, pairs: Iterable[Sequence[str]]) -> None:
    """Note that both facts of each pair hold."""
    with suppress(StorageError):
        add_marks(store, SETTLED, [mark for one, other in pairs for mark in (f"{one}:{other}", f"{other}:{one}")])


def is_settled(store: Store, pair: Pair) -> bool:
    return ":".join(pair) in read_marks(store, SETTLED)


def settle_request(similar: Mapping[str, str], role: str) -> str:
    """Return the text that asks an agent to settle a new fact, given the text of each similar one by its id."""
    facts = " ".join(f"{identity}: “{text}”" for identity, text in similar.items())
    # A fact in `user` cannot end a shared one, so it has to move there.
    same, notice = ("text, without `to`", f" {PUBLISHING}") if role == "user" else (f"text, to `{role}`", "")
    return (
        f"It may change these facts, which were kept. {facts} Settle that now: call memlore's `remember` with the same "
        f"{same}, and as `replaces` the ids of those that no longer hold, or none.{notice}"
    )


def are_about_one_case(entry: Entry, other: str) -> bool:
    """Whether `other` is about the same environment or platform as the headings above `entry`.

    Under "Staging", "The port is 80" is about staging, and a text that does not say so is not.
    """
    headings = () if entry.shape == "record" else entry.headings[1:] or entry.headings
    return _CASES & content_words(" ".join(headings)) <= content_words(f"{entry.text} {other}")


def numbered_pairs(store: Store, entries: Iterable[Entry]) -> list[Pair]:
    """Return the pairs under one heading that give one thing two numbers, as a merge of two branches leaves them."""
    latest: dict[object, Entry] = {}
    pairs = []
    for entry in sorted(entries, key=lambda entry: entry.date or ""):
        # Lines without a date were written by hand, where "Runs on 3.11" and "Runs on 3.12" are a list.
        if subject := numbered_subject(entry.statement, anywhere=bool(entry.date)):
            old = latest.get(key := (subject, entry.heading if entry.shape != "record" else ""))
            latest[key] = entry
            if old and plain_form(old.statement) != plain_form(entry.statement) and not _were_kept(old, entry):
                pairs.append((old.id, entry.id))
    return [pair for pair in pairs if not is_settled(store, pair)]


def conflict_marks(pairs: Iterable[Pair], entries: Mapping[str, Entry]) -> dict[str, str]:
    """For each fact of a pair, the words that tell an agent its date and the other's."""
    others: dict[str, dict[str, None]] = {}
    for old, new in (pair for pair in pairs if all(identity in entries for identity in pair)):
        others.setdefault(old, {})[new] = others.setdefault(new, {})[old] = None

    def named(identity: str) -> str:
        return f"{identity}, {entries[identity].date or 'undated'}"

    return {own: f"{named(own)}; may clash with {' and '.join(map(named, others[own]))}" for own in others}


def _were_kept(one: Entry, other: Entry) -> bool:
    """Whether someone chose to keep the two side by side."""
    return one.noted("beside") == other.id or other.noted("beside") == one.id
