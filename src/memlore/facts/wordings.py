"""What an entry said before an edit, kept as hashes, so that `forget` finds its copies."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from memlore.errors import StorageError
from memlore.store.blocklist import phrase_in, phrase_line
from memlore.store.marks import EDITED, add_marks, read_marks
from memlore.store.project import Store
from memlore.text.phrase_hashes import Phrase, phrase_of
from memlore.text.words import split_terms


class Wording(NamedTuple):
    """What the entry with this `id` says, and in how many words."""

    id: str
    phrase: Phrase
    words: int


def wording_of(identity: str, text: str) -> Wording:
    return Wording(identity, phrase_of(text), len(split_terms(text)[0]))


def note_edit(store: Store, old_id: str, old_text: str, new_id: str) -> None:
    """Note that `new_id` is the new wording of an entry. Where the home cannot be written, nothing happens."""
    old = wording_of(old_id, old_text)
    mark = ":".join([new_id, old.id, str(old.words), phrase_line(old.phrase).replace(" ", ",")])
    with suppress(StorageError):
        add_marks(store, EDITED, [mark] if new_id != old_id else [])


def wordings_before(store: Store) -> dict[str, list[Wording]]:
    """For each id that an edit has given, the wordings that it took the place of."""
    found: dict[str, list[Wording]] = {}
    for mark in sorted(read_marks(store, EDITED)):
        # A write may have been cut off.
        with suppress(ValueError):
            new_id, old_id, words, phrase = mark.split(":")
            found.setdefault(new_id, []).append(Wording(old_id, phrase_in(phrase.replace(",", " ")), int(words)))
    return found
