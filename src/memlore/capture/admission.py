"""The door that events come in by: what must stay out is dropped, and the rest is redacted and condensed."""

import posixpath
import time
from collections.abc import Sequence
from typing import NamedTuple

from memlore.capture.command_line import steps_of
from memlore.capture.condensing import PROSE, condensed
from memlore.capture.exclusions import exclusions_of
from memlore.capture.own_text import is_own_call, without_own_text
from memlore.capture.prompts import is_host_command
from memlore.entry import short_hash
from memlore.files.store import Store
from memlore.files.tool_cache import CACHED_FROM, cache_output, safe_output
from memlore.files.withheld import OUTPUTS_FILE, WithheldFile, withhold
from memlore.files.working_state import state_folder
from memlore.files.writing import append
from memlore.text.dates import local_time
from memlore.transcripts import events as types
from memlore.transcripts.events import Event

WITHHELD = "withheld"
"""Stands in for an event that was kept out, so that it is known when a transcript brings it again."""

# The same prose of this length twice in a session is one message that arrived twice. A shorter one may be meant.
_DISTINCT_FROM = 60
# Far more than is kept of a message. A text's words take ten times its own room.
_COMPARED_LENGTH = 200_000


class Admitted(NamedTuple):
    """An event that is safe to store.

    `identity` is the same whether it came from a hook or a transcript. When it is not `unique`, the session may truly
    have several such events. `cached` names the file with its full output.
    """

    identity: str
    unique: bool
    event: Event
    cached: str = ""


class Admission:
    """Admits events to one store. With `live`, they are happening now, and their long outputs are cached."""

    def __init__(self, store: Store, *, live: bool) -> None:
        self._store = store
        self._live = live
        self._withheld_file = WithheldFile(store)
        self._withheld = self._withheld_file.now()
        self._roots = [f"{root.as_posix()}/" for root in (store.root, store.private_root)]
        self._first_folders: dict[str, str] = {}
        self.exclusions = exclusions_of(store)

    def covers(self, session: str) -> bool:
        """Whether nothing at all may be captured of a session."""
        self._withheld = self._withheld_file.now()
        return self._withheld.covers_session(session) or self.exclusions.cover_project

    def keep_out(self, session: str) -> None:
        """Capture nothing more of a session, also not in a later import."""
        withhold(self._store, "session", short_hash(session))
        self._withheld = self._withheld_file.now()

    def admit(self, event: Event) -> Admitted | None:
        """The event as it may be stored, or None when it is of no use."""
        if is_own_call(event) or (event.agent and event.type in (types.PROMPT, types.REPLY, types.TURN_END)):
            return None
        if event.type in PROSE:
            event = event._replace(text=without_own_text(event.text).strip())
            if not (event.text or event.name) or (event.type == types.PROMPT and is_host_command(event.text)):
                return None
        said = " ".join(event.text[:_COMPARED_LENGTH].split()) if not event.call else ""
        name = event.name if event.type in (types.TASK, types.SKILL) else ""
        identity = short_hash(event.type, event.call, *(() if event.call else (said, name, *event.files)))
        unique = bool(event.call) or (event.type in PROSE and len(said) >= _DISTINCT_FROM)
        files = tuple(self._relative(path, event) for path in event.files)
        if self._is_kept_out(event, files):
            return Admitted(identity, unique, Event(WITHHELD, ""))
        cached = self._cache(event)
        kept = condensed(event._replace(files=files, cwd=self._folder(event)))
        return self.without_forgotten(Admitted(identity, unique, kept, cached)) if kept else None

    def without_forgotten(self, item: Admitted) -> Admitted:
        """`item` without what has been forgotten. One that waited for the lock may have missed a `forget`."""
        event, withheld = item.event, self._withheld
        names = (event.name, event.agent, event.speaker, event.cwd, *event.files)
        if not withheld.covers_text(event.text, event.output, *names):
            return item
        text = withheld.rest_of(event.text)
        if (event.text and not text) or withheld.covers_text(*names):
            return Admitted(item.identity, item.unique, Event(WITHHELD, ""))
        return item._replace(event=event._replace(text=text, output=withheld.rest_of(event.output)))

    def _is_kept_out(self, event: Event, files: Sequence[str]) -> bool:
        if self._withheld.pauses:
            when = local_time(event.time)
            if (when or self._live) and self._withheld.covers_time(when.timestamp() if when else time.time()):
                return True
        if event.type in (types.COMMAND, types.TOOL) and self.exclusions.cover_command(event.text):
            return True
        return any(map(self.exclusions.cover_path, files))

    def _relative(self, path: str, event: Event) -> str:
        # A transcript from another machine has its own root, which is where its session began.
        first = self._first_folders.setdefault(event.session, event.cwd.rstrip("/") + "/") if event.cwd else ""
        root = next((root for root in (*self._roots, first) if len(root) > 1 and path.startswith(root)), "")
        return path.removeprefix(root)

    def _folder(self, event: Event) -> str:
        """Where a command did its work, relative to the project. It is empty for one that was simply run there."""
        if event.type != types.COMMAND or not event.cwd:
            return ""
        folder, moved = event.cwd.rstrip("/"), False
        for step in steps_of(event.text) if event.text.startswith("cd ") else ():
            if step.program != "cd":
                break
            target, moved = "".join(step.operands[:1]), True
            # A hook tells where the shell is after the command, and a transcript where it was before.
            if not folder.endswith(f"/{posixpath.normpath(target)}"):
                folder = posixpath.normpath(target if target[:1] in "~$" else posixpath.join(folder, target))
        return self._relative(f"{folder}/", event).rstrip("/") or ("." if moved else "")

    def _cache(self, event: Event) -> str:
        if not self._live or event.type not in (types.COMMAND, types.TOOL) or len(event.output) <= CACHED_FROM:
            return ""
        name = cache_output(self._store, self._withheld.rest_of(safe_output(event.output), by_line=True)).stem
        # Not every output gets a line in the conversation, and `forget --session` has to find them all.
        append(state_folder(self._store, event.session) / OUTPUTS_FILE, f"{name}\n", sync=False)
        return name
