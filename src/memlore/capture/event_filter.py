"""Turn a raw event into one that may be stored: drop what is excluded or forgotten, shorten the rest, and redact it."""

import posixpath
import re
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from memlore.capture.commands import has_failed, is_trivial, outcome_line
from memlore.capture.excluded_calls import names_excluded, shows_excluded
from memlore.capture.exclusions import Exclusions
from memlore.capture.own_text import is_own_call, without_own_text
from memlore.capture.shell_syntax import steps_of
from memlore.entry import short_hash
from memlore.events import COMMAND, EDIT, PLAN, PROMPT, QUESTION, REPLY, REPORT, SKILL, TASK, TOOL, TURN_END, Event
from memlore.redaction.redact import CUT_MARGIN, redact, safe_start
from memlore.redaction.scan import MARK
from memlore.store.blocklist import OUTPUTS_FILE, BlocklistFile, add_to_blocklist
from memlore.store.project import Store
from memlore.store.state_folder import state_folder
from memlore.store.tool_cache import CACHED_FROM, cache_output, safe_output
from memlore.store.writes import append
from memlore.system import path_key, with_slashes
from memlore.text.encoding import storable

# The longest id that `forget --session` and `state --session` take.
_LONGEST_ID = 200
_PLAIN_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.,+Z-]{2,30})?"

_PROSE = (PROMPT, REPLY, REPORT, PLAN, TASK, SKILL, QUESTION)

# Past this a message is a pasted file or log.
_PROSE_LENGTH = 40_000
_COMMAND_LENGTH = 12_000
_DOCUMENT_LENGTH = 20_000
_EXCERPT_LENGTH = 300
DOCUMENT_SUFFIXES = (".md", ".mdx", ".rst", ".adoc")
# An outcome is found in this much of each end of a command's output.
_OUTPUT_ENDS = 20_000

WITHHELD = "withheld"
"""The type of a placeholder for an excluded event, by which it is recognised when a transcript brings it again."""

# A text this long that comes twice in a session is one message that arrived twice. People do repeat shorter ones.
_DISTINCT_FROM = 60
# So much of a message decides whether two are the same. Splitting a text into words takes ten times its memory.
_COMPARED_LENGTH = 200_000


class SafeEvent(NamedTuple):
    """An event that is safe to store.

    `identity` is the same whether it came from a hook or a transcript. When it is not `unique`, the session may truly
    have several such events. `cached` names the file with its full output.
    """

    identity: str
    unique: bool
    event: Event
    cached: str = ""


class EventFilter:
    """Filters the events for one store. With `live`, they are happening now, and their long outputs are cached."""

    def __init__(self, store: Store, *, live: bool) -> None:
        self._store = store
        self._live = live
        self._withheld_file = BlocklistFile(store)
        self._blocklist = self._withheld_file.now()
        self._roots = [path_key(f"{root.as_posix()}/") for root in (store.root, store.private_root)]
        self.first_folders: dict[str, str] = {}
        """For each session, the folder that its paths start from if they are outside the project."""
        self.exclusions = Exclusions.of(store)

    def without_sessions(self) -> "EventFilter":
        """Return a filter with the same settings that has met no session yet."""
        from copy import copy

        other = copy(self)
        other.first_folders = {}
        return other

    def adopt(self, first_folders: Mapping[str, str]) -> bool:
        """Take over another filter's `first_folders`, unless this one would have filtered its events differently."""
        if agrees := all(self.first_folders.get(name, folder) == folder for name, folder in first_folders.items()):
            self.first_folders.update(first_folders)
        return agrees

    def covers(self, session: str) -> bool:
        """Whether the whole session is excluded from capture."""
        self._blocklist = self._withheld_file.now()
        return self._blocklist.covers_session(session) or self.exclusions.cover_project

    def exclude_session(self, session: str) -> None:
        """Capture nothing more of a session, also not in a later import."""
        add_to_blocklist(self._store, "session", short_hash(session))
        self._blocklist = self._withheld_file.now()

    def filter(self, event: Event) -> SafeEvent | None:
        """Return the event as it may be stored, a placeholder if it is excluded, or None if it is of no use."""
        if is_own_call(event) or (event.agent and event.type in (PROMPT, REPLY, TURN_END)):
            return None
        if (cwd := with_slashes(event.cwd)) != event.cwd:
            event = event._replace(cwd=cwd)
        if event.type in _PROSE:
            from memlore.capture.prompts import is_host_command

            event = event._replace(text=without_own_text(event.text).strip())
            if not (event.text or event.name) or (event.type == PROMPT and is_host_command(event.text)):
                return None
        said = " ".join(event.text[:_COMPARED_LENGTH].split()) if not event.call else ""
        name = event.name if event.type in (TASK, SKILL) else ""
        identity = short_hash(event.type, event.call, *(() if event.call else (said, name, *event.files)))
        unique = bool(event.call) or (event.type in _PROSE and len(said) >= _DISTINCT_FROM)
        files = tuple(self._relative(path, event) for path in event.files)
        if self._is_excluded(event, files):
            return SafeEvent(identity, unique, Event(WITHHELD, ""))
        if _is_output_unused(event) and not (self._live and len(event.output) > CACHED_FROM):
            event = event._replace(output="")
        if event.type in (COMMAND, TOOL) and event.output and shows_excluded(self.exclusions, self._here(event)):
            event = event._replace(output="", failed=has_failed(event) if event.type == COMMAND else event.failed)
        event = _without_lone_secret(event)
        cached = self._cache(event)
        kept = _condensed(event._replace(files=files, cwd=self._folder(event), scope=()))
        return self.without_forgotten(SafeEvent(identity, unique, kept, cached)) if kept else None

    def without_forgotten(self, item: SafeEvent) -> SafeEvent:
        """Return `item` without what has been forgotten. A `forget` may have run since it was filtered."""
        event, blocklist = item.event, self._blocklist
        names = (event.name, event.agent, event.speaker, event.cwd, *event.files)
        if not blocklist.covers_text(event.text, event.output, *names):
            return item
        text = blocklist.rest_of(event.text)
        if (event.text and not text) or blocklist.covers_text(*names):
            return SafeEvent(item.identity, item.unique, Event(WITHHELD, ""))
        return item._replace(event=event._replace(text=text, output=blocklist.rest_of(event.output)))

    def _is_excluded(self, event: Event, files: Sequence[str]) -> bool:
        if self._blocklist.pauses:
            from memlore.text.dates import local_time

            when = local_time(event.time)
            if (when or self._live) and self._blocklist.covers_time(when.timestamp() if when else time.time()):
                return True
        if event.type in (COMMAND, TOOL) and names_excluded(self.exclusions, self._here(event)):
            return True
        return any(map(self.exclusions.cover_path, files))

    def _here(self, event: Event) -> Event:
        """Return `event` with its folder and its scope relative to the project."""
        folder = self._relative(f"{event.cwd.rstrip('/')}/", event) if event.cwd else ""
        return event._replace(cwd=folder, scope=tuple(self._relative(path, event) for path in event.scope))

    def _relative(self, path: str, event: Event) -> str:
        """Return `path` relative to the project, if it is inside."""
        # A transcript from another machine has its own root, which is where its session began.
        first = self.first_folders.setdefault(event.session, event.cwd.rstrip("/") + "/") if event.cwd else ""
        key = path_key(path := with_slashes(path))
        root = next((root for root in (*self._roots, path_key(first)) if len(root) > 1 and key.startswith(root)), "")
        # By parts, since lower case can change a name's length.
        relative = path.split("/", root.count("/"))[-1]
        # A transcript also has the paths of worktrees that the session entered, which may be gone by now.
        return relative.split("/", 3)[-1] if relative.startswith(".claude/worktrees/") else relative

    def _folder(self, event: Event) -> str:
        """Where a command did its work, relative to the project. It is empty for one that was simply run there."""
        if event.type != COMMAND or not event.cwd:
            return ""
        folder, moved = event.cwd.rstrip("/"), False
        for step in steps_of(event.text) if event.text.startswith("cd ") else ():
            if step.program != "cd":
                break
            target, moved = with_slashes("".join(step.operands[:1])), True
            # A hook tells where the shell is after the command, and a transcript where it was before.
            if not folder.endswith(f"/{posixpath.normpath(target)}"):
                is_whole = target[:1] in "~$" or target[1:3] == ":/"
                folder = posixpath.normpath(target if is_whole else posixpath.join(folder, target))
        return self._relative(f"{folder}/", event).rstrip("/") or ("." if moved else "")

    def _cache(self, event: Event) -> str:
        """Cache a long output of a live event, and return the file's name, or nothing."""
        if not self._live or event.type not in (COMMAND, TOOL) or len(event.output) <= CACHED_FROM:
            return ""
        name = cache_output(self._store, self._blocklist.rest_of(safe_output(event.output), by_line=True)).stem
        # Not every output gets a line in the conversation, and `forget --session` has to find them all.
        append(state_folder(self._store, event.session) / OUTPUTS_FILE, f"{name}\n", sync=False)
        return name


def safe_id(name: str) -> str:
    """Return a session's or message's id, redacted and cut. A changed id ends in a hash, so that it stays unique."""
    if len(name) <= _LONGEST_ID and not name.strip("0123456789abcdef-"):
        return name  # Most ids are UUIDs, and no secret is known by hexadecimal digits alone.
    safe = redact(storable(name[: _LONGEST_ID + CUT_MARGIN])).text
    if safe == name and len(name) <= _LONGEST_ID:
        return name
    mark = f" {short_hash(ascii(name))}"
    return safe[: _LONGEST_ID - len(mark)] + mark


def safe_time(time: str) -> str:
    """`time` in the usual form of ISO 8601, or its day, or nothing. Folders are named after its first characters."""
    if not time:
        return ""
    from memlore.text.dates import find_date, local_time

    if when := local_time(time):
        return time if re.fullmatch(_PLAIN_TIME, time) else when.isoformat()
    return find_date(time[:_LONGEST_ID]) or ""


def is_document(event: Event) -> bool:
    """Whether the agent wrote prose to a file, or to a tracker or wiki through MCP. It is kept as a message is."""
    if event.type == TOOL:
        return event.name.startswith("mcp__") and "\n\n" in event.text and not event.text.startswith(("{", "["))
    return event.type == EDIT and len(event.files) == 1 and event.files[0].casefold().endswith(DOCUMENT_SUFFIXES)


def safe_outcome(command: Event) -> str:
    """The line or two of a command's output that say what came of it."""
    return outcome_line(command._replace(output=safe_start(_ends(command.output), 3 * _OUTPUT_ENDS)))


def _is_output_unused(event: Event) -> bool:
    """Whether `_condensed` keeps nothing of the output, whatever it says."""
    if event.type == COMMAND:
        return not (event.failed or event.exit_code or event.background) and is_trivial(event.text)
    return event.type == TOOL and not event.failed


def _condensed(event: Event) -> Event | None:
    """Return `event` shortened and redacted, or None for a command that only read."""
    if event.type == COMMAND:
        failed = has_failed(event)
        if not failed and not event.background and is_trivial(event.text):
            return None
        event = event._replace(failed=failed, output=safe_outcome(event))
        limit = _COMMAND_LENGTH
    elif event.type in _PROSE:
        event = event._replace(output=safe_start(event.output, _PROSE_LENGTH))
        limit = _PROSE_LENGTH
    else:
        output = safe_start(event.output, _EXCERPT_LENGTH) if event.failed or event.type == EDIT else ""
        event = event._replace(output=output)
        limit = _DOCUMENT_LENGTH if is_document(event) else _EXCERPT_LENGTH
    return event._replace(
        text=safe_start(event.text, limit),
        name=_safe_name(event.name),
        agent=_safe_name(event.agent),
        speaker=_safe_name(event.speaker),
        files=tuple(map(_safe_name, event.files)),
        ref=safe_id(event.ref or event.call),
        time=safe_time(event.time),
        session="",
        call="",
        cwd=_safe_name(event.cwd),
    )


@lru_cache(maxsize=256)
def _safe_name(name: str) -> str:
    """The name of a tool, an agent, a file or a folder, as it may be stored. A session has the same few throughout."""
    return safe_start(name, _EXCERPT_LENGTH)


def _without_lone_secret(event: Event) -> Event:
    """Redact an output or an answer of one word that only the command or the question shows to be a secret."""
    if event.type not in (COMMAND, TOOL, QUESTION) or len(event.output) > CUT_MARGIN or len(event.output.split()) != 1:
        return event
    together = redact(storable(f"{event.text[-_EXCERPT_LENGTH:]}\n{event.output.strip()}")).text
    return event._replace(output=MARK) if together.endswith(f"\n{MARK}") else event


def _ends(output: str) -> str:
    """Return both ends of a long output, in whole lines."""
    if "<private" in output[:-_OUTPUT_ENDS].lower():
        # A span that opens in the middle may cover the end.
        output = redact(output).text
    if len(output) <= 2 * _OUTPUT_ENDS:
        return output
    return output[:_OUTPUT_ENDS].rpartition("\n")[0] + "\n" + output[-_OUTPUT_ENDS:].partition("\n")[2]
