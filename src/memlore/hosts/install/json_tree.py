"""JSON with comments, read into a tree that knows where each value stands in the text."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

_GAP = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[-+.\w]+')
_CLOSERS = {"{": "}", "[": "]"}
# Real settings nest less than ten levels deep.
_MAX_DEPTH = 100


class UnreadableError(ValueError):
    """A settings file does not parse, or does not have the shape that its host gives it."""


@dataclass
class Node:
    """A value at `text[start:end]`. In an object its `key` begins at `lead`. `comma` is the one after it."""

    start: int
    end: int
    value: object
    children: list[Node] = field(default_factory=list)
    key: str | None = None
    lead: int = 0
    comma: int | None = None

    def child(self, step: str | int) -> Node | None:
        if isinstance(step, int):
            return self.children[step]
        # Of two equal keys, every host takes the last.
        return next((child for child in reversed(self.children) if child.key == step), None)


def parse(text: str, *, trailing_commas: bool = True) -> Node:
    """The object that `text` holds."""
    reader = _Reader(text, trailing_commas)
    root = reader.value(reader.skip(0), 0)
    if (end := reader.skip(root.end)) < len(text):
        raise reader.fault(end)
    if not isinstance(root.value, dict):
        raise UnreadableError("it does not hold a JSON object")
    return root


def dig(value: object, *keys: str) -> object:
    """What nested tables hold under `keys`, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: object) -> list[object]:
    """`value` if it is a list, and else an empty one."""
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class _Reader:
    text: str
    trailing_commas: bool

    def skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def fault(self, at: int) -> UnreadableError:
        line = self.text.count("\n", 0, at) + 1
        return UnreadableError(f"it is not valid JSON at line {line}")

    def value(self, at: int, depth: int) -> Node:
        if self.text[at : at + 1] in _CLOSERS:
            if depth >= _MAX_DEPTH:
                raise UnreadableError(f"it nests more than {_MAX_DEPTH} levels deep")
            return self._container(at, depth)
        token = _SCALAR.match(self.text, at)
        if token is None or token[0].lstrip("-") in ("NaN", "Infinity"):
            raise self.fault(at)
        try:
            return Node(at, token.end(), json.loads(token[0]), lead=at)
        except ValueError:
            raise self.fault(at) from None

    def _container(self, start: int, depth: int) -> Node:
        closer = _CLOSERS[self.text[start]]
        children: list[Node] = []
        at = self.skip(start + 1)
        while not self.text.startswith(closer, at):
            if children and children[-1].comma is None:
                raise self.fault(at)
            child = self._member(at, depth + 1) if closer == "}" else self.value(at, depth + 1)
            children.append(child)
            at = self.skip(child.end)
            if self.text.startswith(",", at):
                child.comma, at = at, self.skip(at + 1)
        if children and children[-1].comma is not None and not self.trailing_commas:
            raise self.fault(children[-1].comma)
        value = {child.key: child.value for child in children} if closer == "}" else [child.value for child in children]
        return Node(start, at + 1, value, children, lead=start)

    def _member(self, at: int, depth: int) -> Node:
        name = self.value(at, depth)
        colon = self.skip(name.end)
        if not isinstance(name.value, str) or not self.text.startswith(":", colon):
            raise self.fault(at)
        member = self.value(self.skip(colon + 1), depth)
        member.key, member.lead = name.value, at
        return member
