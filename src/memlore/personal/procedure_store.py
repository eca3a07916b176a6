"""Save and delete procedures. What is replaced or deleted is kept nowhere."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.errors import InputError, NotFoundError, StorageError
from memlore.files.document import Document
from memlore.files.writing import edit, naming_failures
from memlore.personal import procedure_edits as edits
from memlore.personal.gist import says_the_opposite, says_the_same
from memlore.personal.lock import holding
from memlore.personal.procedures import Item, Procedure, read_procedure, read_procedures
from memlore.personal.refusals import admit
from memlore.personal.topics import closest_topic, new_procedure, topic_path
from memlore.system import make_private_folder, sync_folder

# MemoraX Code skips a larger file.
MAX_BYTES = 16 * 1024
_MARKER = r"(?m)^(?:\d{1,3}[.)]|[-*+]) +"


class Request(NamedTuple):
    """What to save. Empty texts are left to be chosen."""

    steps: Sequence[str]
    exceptions: Sequence[str]
    topic: str
    use_when: str
    title: str
    replaces: str


class Outcome(NamedTuple):
    """The topic after a change, with the texts that came and went."""

    status: str
    procedure: Procedure
    added: Sequence[str] = ()
    removed: Sequence[str] = ()


def find(folder: Path, topic: str) -> Procedure:
    existing = _readable(folder)
    path = topic_path(folder, topic, existing)
    if not path.exists():
        names = ", ".join(each.topic for each in existing) or "none"
        raise NotFoundError(f"There is no procedure {topic!r} in {folder}. The topics: {names}.")
    return read_procedure(path)


def save(folder: Path, request: Request) -> Outcome:
    request = _admitted(request)
    # The lock lies beside the folder, which holds nothing but topics.
    with holding(folder):
        existing = _readable(folder)
        path, replaced = _target(folder, request, existing)
        old = read_procedure(path) if path.exists() or path.is_symlink() else None
        texts = [*request.steps, *request.exceptions]
        if not old and not texts:
            raise InputError(f"There is no procedure {path.stem!r} yet. Give it at least one step.")
        start = old or new_procedure(path, " ".join(texts), request.title, request.use_when)
        outcome = _merged(start, request, replaced)
        if old and outcome.procedure.document == old.document:
            return outcome._replace(status="duplicate")
        if len(outcome.procedure.document.encode()) > MAX_BYTES:
            raise InputError(
                f"Not saved: with it, {path} exceeds {MAX_BYTES} bytes. Shorten it or start another topic."
            )
        _write(outcome.procedure, old)
        return outcome if old else outcome._replace(status="created")


def delete(folder: Path, topic: str, section: str | None, step: str | None) -> Outcome:
    # Looked for before the lock is taken, so that a wrong name creates no folder.
    find(folder, topic)
    with holding(folder):
        old = find(folder, topic)
        heading = None if section is None else edits.find_section(old, section)
        if step is not None:
            _, item = edits.only_match([(old, each) for each in edits.matching_items(old, step, heading)], step)
            outcome = Outcome("deleted", edits.without_item(old, item), removed=[item.text])
        elif heading:
            outcome = Outcome("deleted", edits.without_section(old, heading), removed=[heading.text])
        else:
            with naming_failures(old.path):
                old.path.unlink()
                old.path.with_name(f".{old.path.name}.tmp").unlink(missing_ok=True)
            sync_folder(folder)
            return Outcome("deleted", old)
        _write(outcome.procedure, old)
        return outcome


def _readable(folder: Path) -> list[Procedure]:
    # A bad file stops only a change to that file.
    return read_procedures(folder, lambda _: None)


def _admitted(request: Request) -> Request:
    steps, exceptions = (
        [item for text in texts for item in _items(admit(text))] for texts in (request.steps, request.exceptions)
    )
    topic, use_when, title = (
        " ".join(admit(text).split()) for text in (request.topic, request.use_when, request.title)
    )
    if not steps and not exceptions and (request.replaces or not (topic and use_when)):
        raise InputError("There is nothing to save. Give a rule or an exception.")
    use_when = re.sub(r"(?i)^use when\b[:：]? *", "", use_when)
    return Request(steps, exceptions, topic, use_when, title, request.replaces.strip())


def _items(text: str) -> list[str]:
    """A text that is a list is its items; any other is one."""
    parts = re.split(_MARKER, text) if re.match(_MARKER, text) else [text]
    return [part.strip() for part in parts if part.strip()]


def _target(folder: Path, request: Request, existing: Sequence[Procedure]) -> tuple[Path, Item | None]:
    """The file to change, and the item in it that the request replaces."""
    named = topic_path(folder, request.topic, existing) if request.topic else None
    if request.replaces:
        if request.replaces.isdecimal() and not named:
            raise InputError("A step's number needs its topic. Give the topic, or the step's text.")
        searched = [each for each in existing if named in (None, each.path)]
        matches = [(each, item) for each in searched for item in edits.matching_items(each, request.replaces)]
        procedure, item = edits.only_match(matches, request.replaces)
        return procedure.path, item
    if named:
        return named, None
    texts = [*request.steps, *request.exceptions]
    for each in () if request.use_when else existing:
        if any(says_the_same(texts[0], item.text) or says_the_opposite(texts[0], item.text) for item in each.items):
            return each.path, None
    return closest_topic(folder, " ".join(texts), request.use_when, existing), None


def _merged(procedure: Procedure, request: Request, replaced: Item | None) -> Outcome:
    added: list[str] = []
    removed: list[str] = []
    for text, exception in [*((step, False) for step in request.steps), *((each, True) for each in request.exceptions)]:
        if replaced and not request.exceptions:
            exception = replaced.is_exception
        # Steps that come together are a sequence, which may well run the tests twice.
        siblings = [item for item in procedure.items if item.is_exception == exception and item.text not in added]
        known = any(says_the_same(text, item.text) for item in siblings if item != replaced)
        old = replaced or next((item for item in siblings if says_the_opposite(text, item.text)), None)
        if old:
            in_place = not known and old.is_exception == exception
            procedure = (
                edits.with_item_replaced(procedure, old, text) if in_place else edits.without_item(procedure, old)
            )
            removed.append(old.text)
        if not known and not (old and old.is_exception == exception):
            procedure = edits.with_item(procedure, text, exception=exception)
        added += [] if known else [text]
        replaced = None
    if request.use_when and (request.topic or request.replaces or not procedure.use_when):
        procedure = edits.with_use_when(procedure, request.use_when)
    return Outcome("replaced" if removed else "added" if added else "updated", procedure, added, removed)


def _write(new: Procedure, old: Procedure | None) -> None:
    def change(found: Document) -> Document:
        if found != (old.document if old else Document()):
            raise StorageError(f"{new.path} was edited just now, so nothing was changed. Try again.")
        return new.document

    with naming_failures(new.path):
        make_private_folder(new.path.parent)
        edit(new.path, change)
        if not old:
            new.path.chmod(0o600)
