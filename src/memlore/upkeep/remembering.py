"""`remember`: from what a caller said to an entry on disk."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from memlore.entry import Entry
from memlore.errors import NotFoundError
from memlore.files.capacity import capacity_of, capacity_warning
from memlore.files.intake import Intake
from memlore.files.layouts import BLOCKS
from memlore.files.reading import read_all
from memlore.files.sources import Warn
from memlore.files.store import LOCK_SECONDS, Store
from memlore.recall.clashes import open_pairs, settle
from memlore.recall.history import archived_entries, kept_entries
from memlore.text.excerpts import one_line
from memlore.text.words import plain_form
from memlore.upkeep.drafting import Request, category_for, draft_of
from memlore.upkeep.drafts import Draft, as_the_layout_has_it, style_of
from memlore.upkeep.field_checks import field_warnings
from memlore.upkeep.replacing import Held, check_reach, current_entries, entries_named, remove_entry, retire
from memlore.upkeep.rivals import Rivals, note_open, replace_rivals, rivals_of
from memlore.upkeep.saving import LASTING_BLOCKS, Saved, save
from memlore.upkeep.updating import Update, add_to_tool, reword_issue, set_in_profile, update_same

_SUMMARY_LENGTH = 120
_ABOUT_THE_USER = re.compile(r"\b(?:I|[Mm]y|me|[Tt]he user|^User)\b|我(?!们)|用户")
# What memlore itself writes around a category.
_HEADING_FRAME = re.compile(r"^Tool: | \(\d{4}-\d\d-\d\d\)$")

# What was saved, the entries that it replaced, and those that it perhaps should.
_Result = tuple[Saved, list[Entry], list[Entry]]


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
            rivals = rivals_of(store, placed, warn, chosen_category=bool(request.category))
            rivals = Rivals([], [*rivals.sure, *rivals.similar]) if settles else rivals
            saved, replaced, similar = _save_in_place_of_rivals(store, draft, placed, request, rivals, warn)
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


def _save_in_place_of_rivals(
    store: Store, draft: Draft, placed: Draft, request: Request, rivals: Rivals, warn: Warn
) -> _Result:
    sure, similar = rivals
    private = request.private
    if sure and request.to is None and not private and _belongs_with(store, placed, sure[0]):
        draft, private = _in_place_of(store, draft, request, sure[0]), sure[0][0].scope == "private"
    draft = draft._replace(ends=tuple(entry.id for _, entry in sure))
    saved = save(store, draft, warn, private=private, anywhere=request.to is None)
    # Settling a pair with a shared fact would put this one into git.
    if saved.source.scope == "private" and (request.private or _ABOUT_THE_USER.search(draft.text)):
        similar = [(source, entry) for source, entry in similar if source.scope == "private"]
    return saved, replace_rivals(store, sure, saved, warn), [entry for _, entry in (*sure, *similar)]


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
    """An entry moves up when one above it leaves."""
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
