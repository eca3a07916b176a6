"""The door that events come in by: excluded paths and memlore's own text are dropped, and the rest is redacted."""

from __future__ import annotations

import os
import posixpath
import re
import time
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from memlore import events as types
from memlore.capture.commands import error_signature, has_failed, is_trivial, outcome_line, programs
from memlore.capture.prompts import is_host_command
from memlore.capture.shell_syntax import steps_of
from memlore.entry import short_hash
from memlore.errors import ConfigError
from memlore.events import COMMAND, SKILL, TOOL, Event
from memlore.redaction.redact import CUT_MARGIN, redact, safe_start
from memlore.store.blocklist import OUTPUTS_FILE, WithheldFile, withhold
from memlore.store.project import Store
from memlore.store.tool_cache import CACHED_FROM, cache_output, safe_output
from memlore.store.working_state import state_folder
from memlore.store.writes import append
from memlore.text.dates import find_date, local_time
from memlore.text.encoding import storable

# What `forget --session` and `state --session` take.
_LONGEST_ID = 200
_PLAIN_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.,+Z-]{2,30})?"

PROSE = (types.PROMPT, types.REPLY, types.REPORT, types.PLAN, types.TASK, types.SKILL, types.QUESTION)

# Past this a message is a pasted file or log.
_PROSE_LENGTH = 40_000
_COMMAND_LENGTH = 12_000
_DOCUMENT_LENGTH = 20_000
_EXCERPT_LENGTH = 300
_DOCUMENT_SUFFIXES = (".md", ".mdx", ".rst", ".adoc")
# An outcome is found in this much of each end of a command's output.
_OUTPUT_ENDS = 20_000

WITHHELD = "withheld"
"""Stands in for an event that was kept out, so that it is known when a transcript brings it again."""

# The same prose of this length twice in a session is one message that arrived twice. A shorter one may be meant.
_DISTINCT_FROM = 60
# Far more than is kept of a message. A text's words take ten times its own room.
_COMPARED_LENGTH = 200_000

# Files that hold nothing but secrets. Redaction would have to know every one of their formats.
ALWAYS = (".env", ".env.local", ".env.*.local", ".env.prod*", "*.pem", "*.p12", "id_rsa", "id_ed25519", ".netrc")
_WORD = re.compile(r"""[^\s'"`=<>|;&(),]{1,400}""")
# Longer than any path that someone types. Reading a pattern takes time by the square of its length.
_LONGEST_PATTERN = 1000

# Everything that memlore injects is one such element. Gemini CLI escapes its angle brackets.
_ELEMENTS = (("<memory project=", "</memory>"), ("&lt;memory project=", "&lt;/memory&gt;"))
_RESULT_STARTS = (
    'RESULTS for "',
    "ADDED to ",
    "DUPLICATE in ",
    "ARCHIVED: scratch.md",
    "WOULD FORGET ",
    "FORGOT ",
    "STATE of session ",
)
_RESULT_LINE = (
    r'(?m)^(?:RESULTS for ".*":|\d+\. \[[^\]\n]+:L\d+\] .*\(score: [\d.]+.*|Nothing in memory matches\.'
    r"|(?:ADDED to|DUPLICATE in) [a-z]+: .*|(?:REPLACED|SIMILAR, and kept): .*|  To undo, and keep both: .*"
    r"|  If (?:it no longer holds|all of them hold), save .*"
    r"|Its history (?:would go|went) with it: .*|ARCHIVED: scratch\.md .*"
    r"|MIGRATED: \d+ facts to .*|CLEARED: scratch\.md|   STALE: .*"
    r"|(?:WOULD FORGET|FORGOT) \d+ places? in .*|  \[[^\]\n]+:L\d+\] .*)$\n?"
)
_SKILLS = ("memory-search", "memory-compact", "memory-learn")


def tidied(text: str) -> str:
    """`text` without blanks at its ends, or at those of its lines."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def safe_id(name: str) -> str:
    """A session's or a message's id. One that cannot stay as it is gets a hash, which keeps it apart from others."""
    safe = redact(storable(name[: _LONGEST_ID + CUT_MARGIN])).text
    if safe == name and len(name) <= _LONGEST_ID:
        return name
    mark = f" {short_hash(ascii(name))}"
    return safe[: _LONGEST_ID - len(mark)] + mark


def safe_time(time: str) -> str:
    """`time` in the usual form of ISO 8601, or its day, or nothing. Folders are named after its first characters."""
    if when := local_time(time):
        return time if re.fullmatch(_PLAIN_TIME, time) else when.isoformat()
    return find_date(time[:_LONGEST_ID]) or ""


def is_document(event: Event) -> bool:
    """Whether the agent wrote prose to a file, or to a tracker or wiki through MCP. It is kept as a message is."""
    if event.type == types.TOOL:
        return event.name.startswith("mcp__") and "\n\n" in event.text and not event.text.startswith(("{", "["))
    return event.type == types.EDIT and len(event.files) == 1 and event.files[0].casefold().endswith(_DOCUMENT_SUFFIXES)


def safe_outcome(command: Event) -> str:
    """The line or two of a command's output that say what came of it."""
    return outcome_line(command._replace(output=safe_start(_ends(command.output), 3 * _OUTPUT_ENDS)))


def error_key(outcome: str) -> str:
    """The same for every occurrence of an error, and empty for one that could be any."""
    signature = error_signature(outcome)
    return short_hash(signature) if signature else ""


def condensed(event: Event) -> Event | None:
    """What is kept of `event`, redacted; None for a command that only looked around."""
    if event.type == types.COMMAND:
        failed = has_failed(event)
        if not failed and not event.background and is_trivial(event.text):
            return None
        event, text = event._replace(failed=failed, output=safe_outcome(event)), safe_start(event.text, _COMMAND_LENGTH)
    elif event.type in PROSE:
        event, text = (
            event._replace(output=safe_start(event.output, _PROSE_LENGTH)),
            safe_start(event.text, _PROSE_LENGTH),
        )
    else:
        output = safe_start(event.output, _EXCERPT_LENGTH) if event.failed or event.type == types.EDIT else ""
        limit = _DOCUMENT_LENGTH if is_document(event) else _EXCERPT_LENGTH
        event, text = event._replace(output=output), safe_start(event.text, limit)
    return event._replace(
        text=text,
        name=safe_start(event.name, _EXCERPT_LENGTH),
        agent=safe_start(event.agent, _EXCERPT_LENGTH),
        speaker=safe_start(event.speaker, _EXCERPT_LENGTH),
        files=tuple(safe_start(path, _EXCERPT_LENGTH) for path in event.files),
        ref=safe_id(event.ref or event.call),
        time=safe_time(event.time),
        session="",
        call="",
        cwd=safe_start(event.cwd, _EXCERPT_LENGTH),
    )


def _ends(output: str) -> str:
    if "<private" in output[:-_OUTPUT_ENDS].lower():
        # A span that opens in the middle may cover the end.
        output = redact(output).text
    if len(output) <= 2 * _OUTPUT_ENDS:
        return output
    return output[:_OUTPUT_ENDS].rpartition("\n")[0] + "\n" + output[-_OUTPUT_ENDS:].partition("\n")[2]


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


class Exclusions:
    """Tells whether a path, or a command that names one, is excluded in the project at `root`."""

    def __init__(self, root: Path, chosen: Iterable[str]) -> None:
        self._root = root.as_posix()
        self._chosen = [_with_home(pattern.strip()) for pattern in chosen if pattern.strip("/ ")]
        if any(len(pattern) > _LONGEST_PATTERN for pattern in self._chosen):
            raise ConfigError(f"config.toml excludes a path of more than {_LONGEST_PATTERN:,} characters. Shorten it.")
        self._patterns = [*ALWAYS, *self._chosen]
        # A text can only match a pattern if it holds the pattern's longest plain stretch.
        self._hints = {max(re.split(r"\[.*?\]|[*?/]", pattern), key=len) for pattern in self._patterns}

    @property
    def cover_project(self) -> bool:
        """Whether a full path names the project or a folder above it."""
        return any(pattern.startswith("/") and _is_within(self._root, pattern) for pattern in self._chosen)

    def cover_path(self, path: str) -> bool:
        """`path` is absolute, or relative to the project."""
        full = os.path.normpath(os.path.join(self._root, _with_home(path))).replace("\\", "/")
        relative = full.removeprefix(self._root + "/")
        return any(hint in full for hint in self._hints) and any(
            _matches(pattern, relative, full) for pattern in self._patterns
        )

    def cover_command(self, command: str) -> bool:
        """Whether the command's first line names an excluded path. Further lines are mostly a script or a message."""
        line = command.partition("\n")[0]
        return any(hint in line for hint in self._hints) and any(map(self.cover_path, _WORD.findall(line)))


def exclusions_of(store: Store) -> Exclusions:
    """What the project's settings and the user's exclude."""
    return Exclusions(store.root, (*store.settings.excluded, *store.user_settings().excluded))


def _with_home(path: str) -> str:
    try:
        return os.path.expanduser(path)
    except ValueError:  # What follows the `~` cannot be a user's name.
        return path


def _matches(pattern: str, relative: str, full: str) -> bool:
    name = pattern.removeprefix("**/").removesuffix("/**").rstrip("/")
    if "/" not in name:
        return any(fnmatchcase(part, name) for part in relative.split("/"))
    if pattern.startswith("**/"):
        return _is_within("/" + relative, "*/" + name)
    return _is_within(relative, name.removeprefix("./").lstrip("/")) or _is_within(full, name)


def _is_within(path: str, pattern: str) -> bool:
    name = pattern.removesuffix("/**").rstrip("/")
    return fnmatchcase(path, name) or fnmatchcase(path, name + "/*")


def without_own_text(text: str) -> str:
    """`text` without injected context and without the lines of memlore's results."""
    for start, end in _ELEMENTS:
        if start in text:
            first, *rest = text.split(start)
            # An element that a host cut short has no end, and all that follows is its own.
            text = first + "".join(part.partition(end)[2] for part in rest)
    if any(start in text for start in _RESULT_STARTS):
        text = re.sub(_RESULT_LINE, "", text)
    return text


def is_own_call(event: Event) -> bool:
    """Whether the agent is calling memlore, as a command, a tool or a skill."""
    if event.type == COMMAND:
        return "memlore" in event.text and "memlore" in programs(event.text)
    if event.type == TOOL:
        return "memlore" in event.name or event.output.startswith(_RESULT_STARTS)
    return event.type == SKILL and event.name.endswith(_SKILLS)
