"""Write one entry to its file, unless it is there already. The caller holds the store's lock."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.entry import Entry, Source
from memlore.errors import StorageError, Warn
from memlore.facts.drafts import Draft, add_draft, as_the_layout_has_it, file_name, given_fields, style_of
from memlore.layouts.agent_studio import holding_list
from memlore.layouts.roles import BLOCKS
from memlore.store.gitignore import keep_private_files_ignored
from memlore.store.project import Store
from memlore.store.reader import ReadOnce, parse
from memlore.store.sources import memory_files, source_for
from memlore.store.writes import edit
from memlore.text.document import Document, read_document
from memlore.text.words import plain_form

LASTING_BLOCKS = tuple(block for block in BLOCKS if block != "scratch")


class Saved(NamedTuple):
    """Where an entry is. `neighbours` are all the entries of its file, and `others` those it was compared with."""

    source: Source
    entry: Entry
    added: bool
    neighbours: Sequence[Entry]
    others: Sequence[Entry]


def save(
    store: Store,
    draft: Draft,
    warn: Warn,
    *,
    private: bool = False,
    anywhere: bool = False,
    files: ReadOnce | None = None,
) -> Saved:
    """Save `draft`. An equal entry in its role is a duplicate; with `anywhere`, one in any lasting block is too."""
    draft = as_the_layout_has_it(store, draft) if anywhere else draft
    target = _target(store, draft, private)
    roles = dict.fromkeys((draft.role, *LASTING_BLOCKS))
    elsewhere = (files or ReadOnce(store, warn)).files_of(roles, without=target.path)
    here = parse(read_document(store.confined(target.path)), target)
    known = [*((target, entry) for entry in here), *elsewhere]
    others = [entry for _, entry in known]
    for source, entry in known:
        if (entry.role == draft.role or (anywhere and entry.role in (*roles, "rules"))) and _is_equal(
            store, draft, entry, source.path == target.path
        ):
            return Saved(source, entry, False, (), others)
    if target.scope == "private":
        keep_private_files_ignored(store)
    entry, entries = _write(store, draft, target)
    return Saved(target, entry, True, entries, others)


def _target(store: Store, draft: Draft, private: bool) -> Source:
    path = store.path_of(draft.role, private=private)
    if store.layout[draft.role].is_folder:
        path /= file_name(draft.category)
    return source_for(store, draft.role, path, private=private)


def _is_equal(store: Store, draft: Draft, entry: Entry, same_file: bool) -> bool:
    if entry.retired or entry.done:
        return False
    if draft.role not in style_of(store).forms:
        # "Prefers e-mail" on Ana's page says nothing about Ben.
        comparable = same_file or not store.layout[draft.role].is_folder
        return comparable and plain_form(entry.statement) == plain_form(draft.bullet_text)
    if draft.role == "tools" and plain_form(entry.heading) != plain_form(f"Tool: {draft.category}"):
        return False
    # A record with a field that the old one lacks has something new to say.
    form = style_of(store).forms[draft.role]
    given = given_fields(form, draft)
    fields = ((name.casefold(), value) for name, value in given.items() if name not in ("Title", form.main))
    return plain_form(entry.statement) == plain_form(given[form.main]) and all(
        plain_form(entry.field(name)) == plain_form(value) for name, value in fields
    )


def _write(store: Store, draft: Draft, target: Source) -> tuple[Entry, list[Entry]]:
    written: list[tuple[Entry, list[Entry]]] = []

    def change(document: Document) -> Document:
        changed, line = add_draft(store, document, draft, target, lambda: sharing_numbers(store, draft.role, target))
        entries = parse(changed, target)
        entry = next((entry for entry in entries if entry.line == line), None)
        if entry is None:
            raise StorageError(
                f"{target.path} has an unclosed <private> tag, key or code block that would hide the new entry. "
                "Close it and try again."
            )
        written.append((entry, entries))
        return changed

    with holding_list(path := store.confined(target.path)):
        edit(path, change)
    return written[-1]


def sharing_numbers(store: Store, role: str, target: Source) -> list[Document]:
    """A number is never given twice: not in the private twin, and not after its record was archived."""
    twins = [store.path_of(role, private=private) for private in (False, True)]
    archives = [store.archive_folder(private) for private in (False, True)]
    # Agent Studio also keeps an `issues-archive.md` beside its `issues.md`.
    nearby = [*twins[0].parent.glob("*.md"), *(path for folder in archives for path in memory_files(folder))]
    archived = [path for path in nearby if path.name.startswith((target.path.stem, role))]
    paths = dict.fromkeys((*twins, *archived))
    return [document for path in paths if path != target.path and (document := _readable(store, path))]


def _readable(store: Store, path: Path) -> Document | None:
    try:
        return read_document(path if path.is_relative_to(store.data_dir) else store.confined(path))
    except StorageError:
        return None
