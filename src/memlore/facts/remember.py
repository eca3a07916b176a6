"""`remember`: from what a caller said to an entry on disk."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from memlore.entry import Entry, Pairs
from memlore.errors import InputError, NotFoundError, StorageError, Warn
from memlore.facts.conflicts import find_conflicts, note_open, retire_changed
from memlore.facts.drafts import Draft, Request, as_the_layout_has_it, category_for, draft_of, style_of
from memlore.facts.record_updates import Update, add_to_tool, reword_issue, set_in_profile, update_same
from memlore.facts.replacement import Held, check_reach, current_entries, entries_named, remove_entry, retire
from memlore.facts.writer import LASTING_BLOCKS, Saved, save
from memlore.layouts.roles import BLOCKS
from memlore.redaction.redact import Intake
from memlore.search.open_conflicts import open_pairs, settle
from memlore.store.capacity import capacity_of, capacity_warning
from memlore.store.project import LOCK_SECONDS, Store
from memlore.store.reader import ReadOnce, archived_entries, kept_entries, read_all
from memlore.store.spool import OUTBOX, read_json, waiting
from memlore.text.dates import find_date, today
from memlore.text.excerpts import one_line
from memlore.text.words import plain_form

_SUMMARY_LENGTH = 120
_ABOUT_THE_USER = re.compile(r"\b(?:I|[Mm]y|me|[Tt]he user|^User)\b|我(?!们)|用户")
# What memlore itself writes around a category.
_HEADING_FRAME = re.compile(r"^Tool: | \(\d{4}-\d\d-\d\d\)$")

# What was saved, the entries that it replaced, and those that it perhaps should.
_Result = tuple[Saved, list[Entry], list[Entry]]

_CHOICES = {
    ("decisions", "status"): ("Proposed", "Accepted", "Rejected", "Deprecated", "Superseded"),
    ("issues", "status"): ("Open", "In Progress", "Resolved", "Won't Fix"),
    ("issues", "severity"): ("Critical", "High", "Medium", "Low"),
    ("rules", "status"): ("Active", "Inactive"),
}
_DATES = ("date", "learned", "last occurrence", "last updated")


class Outcome(NamedTuple):
    """What `remember` did."""

    saved: Saved
    summary: str
    similar: list[str]
    redacted: list[str]
    warnings: list[str]
    replaced: list[Entry]


def remember(
    store: Store,
    request: Request,
    warn: Warn,
    timeout: float = LOCK_SECONDS,
    *,
    settles: bool = False,
    locked: bool = False,
) -> Outcome:
    """Check, redact, place and save one text. When this returns, the entry is on disk.

    With `settles`, the caller has decided that it ends the facts in `request.replaces` and no other. `locked` says that
    the caller holds the store's lock already.
    """
    intake = Intake()
    draft = draft_of(store, request, intake)
    placed = as_the_layout_has_it(store, draft) if request.to is None else draft
    with nullcontext() if locked else store.lock(timeout):
        if request.replaces:
            saved, replaced, similar = _save_in_place_of_named(store, draft, request, warn)
        elif update := _update(store, placed, request, warn):
            saved, replaced, similar = update.saved, update.replaced, []
        else:
            files = ReadOnce(store, warn)
            found = find_conflicts(store, placed, warn, chosen_category=bool(request.category), files=files)
            changed, related = ([], [*found.sure, *found.similar]) if settles else found
            target, private = draft, request.private
            if changed and request.to is None and not private and _belongs_with(store, placed, changed[0]):
                target, private = _in_place_of(store, draft, request, changed[0]), changed[0][0].scope == "private"
            target = target._replace(ends=tuple(entry.id for _, entry in changed))
            saved = save(store, target, warn, private=private, anywhere=request.to is None, files=files)
            replaced = retire_changed(store, changed, saved, warn)
            similar = [entry for _, entry in (*changed, *_to_settle_with(saved, request, draft, related))]
        if replaced:
            saved = _found_again(saved, warn)
        listed = note_open(store, saved.entry, [entry for entry in similar if entry not in replaced])
        if settles:
            settle(store, [pair for pair in open_pairs(store) if saved.entry.id in pair])
    warnings = intake.notice()
    if saved.entry.fields:
        warnings += field_warnings(saved.entry.role, draft.fields)
    if saved.added and saved.entry.role in BLOCKS:
        warnings += filter(None, [capacity_warning(capacity_of(store, saved.entry.role), saved.neighbours)])
    # A section that holds many facts is no summary of one.
    is_part = saved.entry.fields and saved.entry.role in ("user", "tools") and style_of(store).one_section_each
    summary = one_line(draft.text, _SUMMARY_LENGTH) if is_part else summary_of(saved.entry)
    return Outcome(saved, summary, [] if settles else listed, intake.redacted, warnings, replaced)


def summary_of(entry: Entry) -> str:
    return one_line(entry.statement, _SUMMARY_LENGTH)


def _update(store: Store, draft: Draft, request: Request, warn: Warn) -> Update | None:
    """Change the record that the draft is news of, if there is one."""
    style, private, anywhere = style_of(store), request.private, request.to is None
    if draft.role == "tools" and (update := add_to_tool(store, draft, warn, private=private)):
        return update
    may_be_profile = style.profile and (anywhere or draft.role == "user")
    update = set_in_profile(store, draft, warn, private=private) if may_be_profile else None
    return update or update_same(store, draft, warn, private=private, anywhere=anywhere, counts=True)


def _to_settle_with(saved: Saved, request: Request, draft: Draft, related: Sequence[Held]) -> Sequence[Held]:
    """Settling a personal fact with a shared one would put it into git, so such a pair is not offered."""
    if saved.source.scope == "private" and (request.private or _ABOUT_THE_USER.search(draft.text)):
        return [(source, entry) for source, entry in related if source.scope == "private"]
    return related


def _belongs_with(store: Store, draft: Draft, old: Held) -> bool:
    """News of a private fact stays private, and news of a shared one is shared, unless it is about the user."""
    source, entry = old
    if entry.role not in LASTING_BLOCKS or store.layout[draft.role].in_git == (source.scope != "private"):
        return False
    return (
        source.scope == "private" or not _ABOUT_THE_USER.search(draft.text) or bool(_ABOUT_THE_USER.search(entry.text))
    )


def _save_in_place_of_named(store: Store, draft: Draft, request: Request, warn: Warn) -> _Result:
    current = current_entries(store, warn)
    olds: list[Held] = []
    done: list[Held] = []
    for identity in request.replaces:
        try:
            olds += [held for held in entries_named(current, identity) if held not in olds]
        except NotFoundError:
            if not (successors := _successors(store, current, identity, draft, warn)):
                raise
            done += successors
    private = request.private
    if request.to is None:
        model = next((held for held in olds if held[0].scope != "private"), (olds or done)[0])
        draft, private = _in_place_of(store, draft, request, model), private or model[0].scope == "private"
    check_reach(olds, "private" if private or not store.layout[draft.role].in_git else "project")
    update = update_same(store, draft, warn, private=private, anywhere=False, counts=False)
    if not update and (issue := _issue_to_reword(draft, olds, current, private)):
        update = reword_issue(store, draft, issue, warn)
    if not update and draft.role == "tools" and all(entry.role != "tools" for _, entry in olds):
        update = add_to_tool(store, draft, warn, private=private)
    draft = draft._replace(ends=tuple(entry.id for _, entry in olds))
    saved, revised = update or (save(store, draft, warn, private=private), [])
    check_reach(olds, saved.source.scope)
    olds = [held for held in olds if held[1].id not in (saved.entry.id, *(entry.id for entry in revised))]
    for old in olds:
        retire(store, old, saved.entry)
    _drop_first_copy(store, draft, saved.entry, current)
    return saved, [*revised, *(entry for _, entry in olds)], []


def _issue_to_reword(draft: Draft, olds: Sequence[Held], current: Sequence[Held], private: bool) -> Held | None:
    """People refer to an issue by its number, so the first that is replaced keeps it, unless one says this already."""
    said = (plain_form(entry.statement) for _, entry in current if entry.role == "issues")
    if draft.role != "issues" or plain_form(draft.text) in said:
        return None
    issues = (held for held in olds if held[1].role == "issues" and held[1].fields)
    return next((held for held in issues if (held[0].scope == "private") == private), None)


def _successors(store: Store, current: Sequence[Held], identity: str, draft: Draft, warn: Warn) -> list[Held]:
    """The entry with the draft's text that has replaced `identity` already, as when a command is run again."""
    entries = (entry for _, entry in (*archived_entries(store, warn), *kept_entries(store, warn)))
    ids = {entry.noted("by") for entry in entries if identity and (entry.noted("was") or "").startswith(identity)}
    texts = (plain_form(draft.text), plain_form(draft.bullet_text))
    return [held for held in current if held[1].id in ids and plain_form(held[1].statement) in texts]


def _in_place_of(store: Store, draft: Draft, request: Request, old: Held) -> Draft:
    """The draft in the role of `old`, and under its heading unless the caller named another."""
    source, entry = old
    place = store.layout[entry.role]
    if request.category:
        category = draft.category
    elif place.is_folder:
        category = source.path.stem
    elif entry.field("rule") and place.heading in entry.headings[:-2]:
        category = entry.headings[-2]
    elif entry.heading != place.heading and len(entry.headings) > 1:
        category = _HEADING_FRAME.sub("", entry.heading)
    else:
        category = category_for(entry.role, draft.text)
    return draft._replace(role=entry.role, category=category)


def _found_again(saved: Saved, warn: Warn) -> Saved:
    """The entry with the line that it has after the replaced entries were removed."""
    entries = [entry for _, entry in read_all([saved.source], warn)]
    entry = next((entry for entry in entries if entry.id == saved.entry.id), saved.entry)
    return saved._replace(entry=entry, neighbours=entries)


def _drop_first_copy(store: Store, draft: Draft, saved: Entry, current: Sequence[Held]) -> None:
    """A text that is saved again to say what it replaces moves to that fact's place, and must not be there twice."""
    asked = {each for pair in open_pairs(store) if set(pair) & set(draft.ends) for each in pair} - {saved.id}
    copies = [
        held for held in current if held[1].id in asked and plain_form(held[1].statement) == plain_form(draft.text)
    ]
    # A record says more than its text.
    ids = {entry.id for _, entry in copies if not entry.fields or entry.role == "rules"}
    for source in {source for source, _ in copies}:
        remove_entry(store, source, lambda entry: entry.id in ids)


def save_deferred(store: Store, warn: Warn, timeout: float) -> None:
    """Saving twice saves once, so an item leaves the outbox only after it is on disk."""
    for path in waiting(store.data_dir / OUTBOX):
        # Read under the lock: meanwhile another process may have saved the item, and `forget` removed it.
        with store.lock(timeout):
            try:
                if isinstance(item := read_json(path), dict):
                    _save(store, {name: str(value) for name, value in item.items()}, warn)
            except InputError as error:
                warn(f"A fact from a prompt was not saved. {error}")
            except StorageError as error:
                warn(f"A note waits to be saved. {error}")
                continue
            path.unlink(missing_ok=True)


def _save(store: Store, item: dict[str, str], warn: Warn) -> None:
    text = item.get("text", "")
    # An earlier release may have left a captured note waiting, and that must not reach a file in git.
    if "heading" in item:
        noted = (("session", item.get("session", "")),)
        save(store, Draft("scratch", text, item["heading"], today(), "agent", (), noted), warn, anywhere=True)
    else:
        remember(store, Request(text), warn, locked=True)


def field_warnings(role: str, fields: Pairs) -> Iterator[str]:
    for name, value in fields:
        if wanted := _wanted(role, name.casefold(), value):
            yield f"{name} is {one_line(value, 60)!r}, which is not {wanted}. Save the text again to set it."


def _wanted(role: str, name: str, value: str) -> str:
    """What the value should be, or nothing when it is that. More may follow a choice: "Superseded by ADR-012"."""
    if choices := _CHOICES.get((role, name)):
        plain = value.casefold().replace("’", "'").lstrip("*_` ")
        rests = (plain[len(choice) :] for choice in choices if plain.startswith(choice.casefold()))
        return "" if any(not rest[:1].isalnum() for rest in rests) else f"one of {', '.join(choices)}"
    if name in _DATES and not find_date(value):
        return "a date such as 2026-03-02"
    return "a number" if (role, name) == ("errors", "occurrences") and not value[:1].isdecimal() else ""
