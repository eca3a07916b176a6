"""Tick a plan off."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.entry import Entry
from memlore.errors import InputError
from memlore.files.document import Document
from memlore.files.reading import parse, read_role
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.files.writing import edit
from memlore.text.excerpts import one_line
from memlore.text.words import plain_form
from memlore.upkeep.editing import BULLET_MARKS


def tick_plan(store: Store, name: str, warn: Warn) -> str | None:
    """Mark as done the open plan with this id or these words, and give its text. None when there is no such plan."""
    with store.lock():
        plans = [pair for pair in read_role(store, "plans", warn) if pair[1].shape == "bullet" and not pair[1].done]
        chosen = _named([entry for _, entry in plans], name)
        if chosen is None:
            return None
        source = next(source for source, entry in plans if entry == chosen)

        def tick(document: Document) -> Document:
            for entry in parse(document, source):
                if entry.id == chosen.id and not entry.done:
                    line = BULLET_MARKS.sub(r"\1[x] ", document.lines[entry.line - 1], count=1)
                    return document.splice(entry.line - 1, entry.line, [line])
            return document

        edit(store.confined(source.path), tick)
    return chosen.text


def _named(plans: Sequence[Entry], name: str) -> Entry | None:
    wanted = plain_form(name)
    exact = [plan for plan in plans if wanted in (plan.id, plain_form(plan.text))]
    matches = exact[:1] or [plan for plan in plans if wanted in plain_form(plan.text)]
    if len(matches) > 1:
        listed = "; ".join(f"{plan.id} {one_line(plan.text, 50)}" for plan in matches[:5])
        raise InputError(f"{name!r} fits several plans: {listed}. Give an id.")
    return matches[0] if matches else None
