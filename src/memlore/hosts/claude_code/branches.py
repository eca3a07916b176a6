"""The tree of a Claude Code transcript, and the turns that a rewind cuts off it.

Nothing marks a rewind: the next prompt just follows an earlier message. Parallel calls, hooks and compactions branch
the tree too, so a branch counts as cut off only where two prompts follow the same message. One session in two
terminals looks just the same, so a turn stands again as soon as a message follows it.
"""

import re

from memlore.events import STANDS, Event, rewind_of
from memlore.hosts.json_values import Record, joined, record, string

_PARENT = rb'"parentUuid": ?"([^"]+)"'
_LINE = rb'"uuid": ?"([^"]+)"'


class _Turn:
    """A prompt, its parent line, the message that it follows, which is empty at the start, and that one's turn."""

    def __init__(self, prompt: Event, parent: str, follows: str, above: "_Turn | None") -> None:
        self.prompt, self.parent, self.follows, self.above = prompt, parent, follows, above
        self.is_cut = False


class Branches:
    """The main agent's lines, as far as they have been added. `after` is the line before the first of them."""

    def __init__(self, after: str = "") -> None:
        self._latest = ""
        self._answered = False
        self._follows: dict[str, str] = {}
        """For each line that is no message, the message above it."""
        self._notices: set[str] = set()
        self._turns: list[_Turn] = []
        self._turn_after: dict[str, _Turn] = {}
        self._turn_of: dict[str, _Turn | None] = {after: None} if after else {}
        self._current: _Turn | None = None

    def continues(self, entry: Record, *, is_prompt: bool) -> bool:
        """Whether the line is known to start no branch and to take up none.

        A prompt must follow the latest message, and any other line one of the latest turn.
        """
        above = self._message_above(entry)
        if is_prompt:
            return bool(self._latest) and above == self._latest
        return not above or (above in self._turn_of and self._turn_of[above] is self._current)

    def pass_over(self, line: bytes) -> None:
        """Add a line that is no message, without parsing it."""
        parent = re.search(_PARENT, line)
        if parent and (own := re.compile(_LINE).match(line, max(line.rfind(b'"uuid":'), 0))):
            above = parent[1].decode("utf-8", "replace")
            self._follows[own[1].decode("utf-8", "replace")] = self._follows.get(above, above)

    def add(self, entry: Record, prompt: Event | None, time: str = "") -> list[Event]:
        """Add a line, with the prompt that it holds. Return events for the turns that it takes up or cuts off."""
        line, parent, follows = string(entry.get("uuid")), string(entry.get("parentUuid")), self._message_above(entry)
        if "parentUuid" not in entry or not line:
            return []
        self._answered |= entry.get("type") == "assistant" and bool(parent)
        is_message = entry.get("type") in ("user", "assistant") or entry.get("subtype") == "compact_boundary"
        if not is_message or entry.get("isMeta"):
            self._follows[line] = follows
            self._notices.update([line] if is_message else [])
            return []
        turn, events = self._turn_of.get(follows, self._current), []
        if prompt and (rival := self._turn_after.get(follows)):
            if self._replaces(entry, rival):
                turn, events = rival.above, [rewind_of(each, time) for each in self._cut(rival)]
            else:
                turn = self._current
        events += [each._replace(type=STANDS, name=time) for each in self._take_up(turn)]
        if prompt:
            turn = self._turn_after[follows] = _Turn(prompt, parent, follows, turn)
            self._turns.append(turn)
        self._latest, self._current, self._turn_of[line] = line, turn, turn
        return events

    def _cut(self, first: _Turn) -> list[Event]:
        """Cut off a turn and those below it, and return the prompts of those that stood."""
        branch, prompts = {first}, []
        for turn in self._turns[self._turns.index(first) :]:
            if turn is first or turn.above in branch:
                branch.add(turn)
                prompts += [] if turn.is_cut else [turn.prompt]
                turn.is_cut = True
        return prompts

    def _take_up(self, turn: _Turn | None) -> list[Event]:
        """Let a turn and those above it stand, and return the prompts of those that were cut off."""
        prompts = []
        while turn and turn.is_cut:
            turn.is_cut, self._turn_after[turn.follows] = False, turn
            prompts.append(turn.prompt)
            turn = turn.above
        return prompts[::-1]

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
