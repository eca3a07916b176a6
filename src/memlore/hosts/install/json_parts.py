"""memlore's hooks and MCP entry in a host's JSON settings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memlore.errors import StorageError
from memlore.files.document import read_document
from memlore.hosts.install.host import HOOKS, SERVER
from memlore.hosts.install.json_edits import Route, append, delete, put
from memlore.hosts.install.json_tree import UnreadableError, dig, listed, parse
from memlore.hosts.install.launcher import LAUNCHER, SERVER_SCRIPT

SERVER_NAME = "memlore"
SERVER_ENTRY: Mapping[str, object] = {"command": "sh", "args": ["-c", SERVER_SCRIPT]}
# The hook stops itself after 4 s. The rest is for starting Python on a busy machine.
HOOK_SECONDS = 10

# Keys that a host requires or adds by itself. A file with nothing else in it holds no setting.
_FORMALITIES = re.compile(r'\s*\{\s*(?:"(?:version|\$schema)"\s*:\s*(?:\d+|"[^"]*")\s*,?\s*)*\}\s*')
_BY_HAND = re.compile(r"memlore['\"]? hook ")


@dataclass(frozen=True)
class JsonHooks:
    """One handler for each event. With `grouped`, a handler stands in a group, which can have a matcher."""

    path: Path
    handlers: Mapping[str, Mapping[str, object]]
    matchers: Mapping[str, str] = field(default_factory=dict)
    grouped: bool = True
    required: Mapping[str, object] = field(default_factory=dict)
    kind: str = HOOKS

    def add(self, text: str) -> str:
        text = _started(text)
        settings = parse(text, trailing_commas=False).value
        for key, value in self.required.items():
            if dig(settings, key) is None:
                text = put(text, [key], value)
        for route in reversed(self._surplus(text)):
            text = self._without(text, route)
        for event in self.handlers:
            text = self._with(text, event)
        return text

    def remove(self, text: str) -> str:
        parse(_started(text), trailing_commas=False)
        routes = self.routes(text)
        for route in reversed(routes):
            text = self._without(text, route)
        return _emptied(text) if routes else text

    def routes(self, text: str) -> list[Route]:
        """Where memlore's handlers are: `hooks`, the event, and their positions."""
        return [route for route, command in self._commands(text) if LAUNCHER in command]

    def _commands(self, text: str) -> Iterator[tuple[Route, str]]:
        events = dig(parse(_started(text)).value, "hooks")
        for event, items in events.items() if isinstance(events, dict) else ():
            for place, item in enumerate(listed(items)):
                if not self.grouped:
                    yield ("hooks", event, place), str(dig(item, "command"))
                    continue
                for index, handler in enumerate(listed(dig(item, "hooks"))):
                    yield ("hooks", event, place, "hooks", index), str(dig(handler, "command"))

    def _surplus(self, text: str) -> list[Route]:
        """Second copies, as a merge leaves them, and handlers for events that memlore no longer uses."""
        routes = self.routes(text)
        first = {route[1]: route for route in reversed(routes)}
        return [route for route in routes if route[1] not in self.handlers or route != first[route[1]]]

    def _with(self, text: str, event: str) -> str:
        handler = self.handlers[event]
        present = [(route, command) for route, command in self._commands(text) if route[1] == event]
        for route, command in present:
            if LAUNCHER in command:
                # In place, because Codex ties its trust to a hook's position. A timeout that the user tuned stays.
                return put(text, [*route, "command"], handler["command"])
        if any(_BY_HAND.search(command) for _, command in present):
            return text
        matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
        return append(text, ["hooks", event], {**matcher, "hooks": [handler]} if self.grouped else handler)

    def _without(self, text: str, route: Route) -> str:
        shares_group = self.grouped and sum(other[:3] == route[:3] for other, _ in self._commands(text)) > 1
        return delete(text, route if shares_group else route[:3])


@dataclass(frozen=True)
class JsonServer:
    """The entry `memlore` under `table`. One that the user wrote stays, and so do keys that they added to ours."""

    path: Path
    entry: Mapping[str, object]
    table: str = "mcpServers"
    trailing_commas: bool = False
    kind: str = SERVER

    def add(self, text: str) -> str:
        present = self._present(text)
        if present is None:
            return put(_started(text), [self.table, SERVER_NAME], self.entry)
        if is_our_server(present):
            for key in ("command", "args"):
                if key in self.entry and dig(present, key) != self.entry[key]:
                    text = put(text, [self.table, SERVER_NAME, key], self.entry[key])
        return text

    def remove(self, text: str) -> str:
        return _emptied(delete(text, [self.table, SERVER_NAME])) if is_our_server(self._present(text)) else text

    def _present(self, text: str) -> object:
        return dig(parse(_started(text), trailing_commas=self.trailing_commas).value, self.table, SERVER_NAME)


def is_our_server(entry: object) -> bool:
    return any(LAUNCHER in str(word) for key in ("command", "args") for word in listed(dig(entry, key)))


def read_json(path: Path) -> object:
    """What a host's settings file says; None if it is missing or unreadable."""
    try:
        return parse(read_document(path).raw).value
    except (StorageError, UnreadableError):
        return None


def has_comments(path: Path) -> bool:
    """Whether a file parses only as JSON with comments."""
    if read_json(path) is None:
        return False
    try:
        json.loads(read_document(path).raw)
    except ValueError:
        return True
    return False


def _started(text: str) -> str:
    return text if text.strip() else "{}\n"


def _emptied(text: str) -> str:
    return "" if _FORMALITIES.fullmatch(text) else text
