"""memlore's MCP entry in Codex's TOML settings."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memlore.errors import StorageError
from memlore.files.document import read_document
from memlore.hosts.install.host import SERVER
from memlore.hosts.install.json_edits import newline_of
from memlore.hosts.install.json_parts import SERVER_NAME, is_our_server
from memlore.hosts.install.json_tree import UnreadableError, dig

_TABLE = "mcp_servers"
_HEADER = re.compile(
    rf"(?:^\r?\n)?^[ \t]*\[{_TABLE}\.\"?{SERVER_NAME}\"?(?:\.[^\]\n]*)?\][ \t]*(?:\r?\n|\Z)", re.MULTILINE
)


@dataclass(frozen=True)
class TomlServer:
    """The table `mcp_servers.memlore`. One that the user wrote stays, and so do keys that they added to ours."""

    path: Path
    entry: Mapping[str, object]
    kind: str = SERVER

    def add(self, text: str) -> str:
        settings = _parse(text)
        present = dig(settings, _TABLE, SERVER_NAME)
        if not isinstance(settings.get(_TABLE, {}), dict):
            raise UnreadableError(f'its "{_TABLE}" is not a table')
        if present is None:
            return _checked(text, self._added(text))
        if not is_our_server(present) or dig(present, "args") == self.entry["args"]:
            return text
        document = _editable(text)
        document[_TABLE][SERVER_NAME].update(command=self.entry["command"], args=self.entry["args"])
        return _checked(text, document.as_string())

    def remove(self, text: str) -> str:
        if not is_our_server(dig(_parse(text), _TABLE, SERVER_NAME)):
            return text
        document = _editable(text)
        if _HEADER.search(text):
            # tomlkit counts the comments above the next table as this one's, so only keys and headers are removed.
            _clear(document[_TABLE][SERVER_NAME])
            edited = _HEADER.sub("", document.as_string())
        else:
            del document[_TABLE][SERVER_NAME]
            edited = document.as_string()
        if dig(_parse(edited), _TABLE, SERVER_NAME) is not None:
            raise UnreadableError(f"its {_TABLE}.{SERVER_NAME} has a form that memlore cannot remove")
        return _checked(text, edited) if edited.strip() else ""

    def _added(self, text: str) -> str:
        # At the end of the file, where it parts no comment from its table. An inline table cannot be extended there.
        newline = newline_of(text)
        gap = "" if not text else newline if text.endswith("\n") else 2 * newline
        appended = text + gap + tomlkit.dumps({_TABLE: {SERVER_NAME: self.entry}}).replace("\n", newline)
        try:
            tomllib.loads(appended)
        except tomllib.TOMLDecodeError:
            document, table = _editable(text), tomlkit.inline_table()
            table.update(self.entry)
            document[_TABLE][SERVER_NAME] = table
            return document.as_string()
        return appended


def read_toml(path: Path) -> object:
    """What a host's settings file says; None if it is unreadable."""
    try:
        return _parse(read_document(path).raw)
    except (StorageError, UnreadableError):
        return None


def _parse(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not valid TOML: {error}") from error


def _editable(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise UnreadableError(f"its TOML cannot be edited: {error}") from error


def _clear(table: dict[str, object]) -> None:
    for key, value in list(table.items()):
        if isinstance(value, tomlkit.items.Table):
            _clear(value)
        else:
            del table[key]


def _checked(before: str, after: str) -> str:
    """`after`, once it is sure that all of the user's own settings still say the same."""
    if _others(before) != _others(after):
        raise UnreadableError(f"its {_TABLE} has a form that memlore cannot edit")
    return after


def _others(text: str) -> str:
    settings = _parse(text)
    servers = settings.pop(_TABLE, {})
    kept = {name: entry for name, entry in servers.items() if name != SERVER_NAME} if isinstance(servers, dict) else {}
    # As text, because nan is not equal to itself.
    return repr((settings, kept))
