"""The tree of a Claude Code transcript, and the turns that a rewind cuts off it.

Nothing marks a rewind: the next prompt just follows an earlier message. Parallel calls, hooks and compactions branch
the tree too, so a branch counts as cut off only where two prompts follow the same message.
"""

from typing import NamedTuple

from memlore.events import Event
from memlore.hosts.json_values import Record, joined, record, string


class _Turn(NamedTuple):
    """A prompt, its parent line, and the message that it follows, which is empty at the start."""

    prompt: Event
    parent: str
    follows: str


class Branches:
    """The main agent's lines, as far as they have been added."""

    def __init__(self) -> None:
        self._latest = ""
        self._answered = False
        self._follows: dict[str, str] = {}
        """For each line that is no message, the message above it."""
        self._notices: set[str] = set()
        self._turns: list[_Turn] = []
        self._turn_after: dict[str, int] = {}

    def continues(self, entry: Record) -> bool:
        """Whether the line follows the latest message, as it does unless the tree branches."""
        return bool(self._latest) and self._message_above(entry) == self._latest

    def add(self, entry: Record, prompt: Event | None) -> list[Event]:
        """Add a line, with the prompt that it holds, and return the prompts of the turns that it cuts off."""
        line, parent, follows = string(entry.get("uuid")), string(entry.get("parentUuid")), self._message_above(entry)
        if "parentUuid" not in entry or not line:
            return []
        is_message = entry.get("type") in ("user", "assistant") or entry.get("subtype") == "compact_boundary"
        if is_message and not entry.get("isMeta"):
            self._latest = line
        else:
            self._follows[line] = follows
            self._notices.update([line] if is_message else [])
        self._answered |= entry.get("type") == "assistant" and bool(parent)
        if not prompt:
            return []
        cut: list[_Turn] = []
        if (at := self._turn_after.get(follows)) is not None and self._replaces(entry, self._turns[at]):
            self._turns, cut = self._turns[:at], self._turns[at:]
            self._turn_after = {turn.follows: number for number, turn in enumerate(self._turns)}
        self._turn_after[follows] = len(self._turns)
        self._turns.append(_Turn(prompt, parent, follows))
        return [turn.prompt for turn in cut]

    def _message_above(self, entry: Record) -> str:
        parent = string(entry.get("parentUuid"))
        return self._follows.get(parent, parent)

    def _replaces(self, entry: Record, turn: _Turn) -> bool:
        """Whether a prompt takes the place of `turn`, which follows the same message."""
        # Commands to the host all hang on one notice, however much was said between them, or start a tree anew.
        if turn.parent in self._notices and turn.parent == entry.get("parentUuid"):
            return False
        is_command = joined(record(entry.get("message")).get("content")).startswith(("<command-", "<bash-"))
        return bool(turn.follows) or (self._answered and not is_command)
