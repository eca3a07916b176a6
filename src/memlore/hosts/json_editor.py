"""Read JSON with comments, and edit it so that every other character stays where it is."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_GAP = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[-+.\w]+')
_CLOSERS = {"{": "}", "[": "]"}
_INDENT = re.compile(r"[ \t]*")
_LINE_END = re.compile(r"[ \t]*[\r\n]")
_BLANKS = " \t\r\n"
# Real settings nest less than ten levels deep.
_MAX_DEPTH = 100

Route = Sequence[str | int]
"""The keys and list positions that lead from the top object to a value."""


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


def put(text: str, route: Route, value: object) -> str:
    """Set the value at `route`, adding the objects that lead to it."""
    nodes = _walk(text, route)
    if len(nodes) > len(route):
        old = nodes[-1]
        if old.value == value:
            return text
        written = _render(text, nodes[0], value, _indent_at(text, old.lead) if _is_spread(text, nodes[-2]) else None)
        return text[: old.start] + written + text[old.end :]
    key, *rest = route[len(nodes) - 1 :]
    for name in reversed(rest):
        value = {name: value}
    return _insert(text, nodes, f"{json.dumps(key)}: ", value)


def append(text: str, route: Route, value: object) -> str:
    """Add `value` at the end of the list at `route`, which may be missing."""
    nodes = _walk(text, route)
    if len(nodes) <= len(route):
        return put(text, route, [value])
    if not isinstance(nodes[-1].value, list):
        raise UnreadableError(f"its {_name(route)} is not a list")
    return _insert(text, nodes, "", value)


def delete(text: str, route: Route) -> str:
    """Remove the value at `route`, and with it each object or list, but the top one, that held nothing else."""
    *_, parent, node = _walk(text, route)
    around = text[parent.start + 1 : node.lead] + text[node.end : parent.end - 1]
    if len(route) > 1 and not around.strip(_BLANKS + ","):
        return delete(text, route[:-1])
    start, end = node.lead, node.end
    if node.comma is not None:
        text = text[: node.comma] + text[node.comma + 1 :]
    before = len(text[:start].rstrip(_BLANKS))
    # The line break before the value may end a comment, which must not swallow what follows the value.
    if _LINE_END.match(text, end) or not {"\r", "\n"} & set(text[before:start]):
        start = before
    text = text[:start] + text[end:]
    if node.comma is None and len(parent.children) > 1 and (comma := parent.children[-2].comma):
        text = text[:comma] + text[comma + 1 :]
    return text


def newline_of(text: str) -> str:
    """The line end that most of `text` has."""
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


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


def _walk(text: str, route: Route) -> list[Node]:
    """The nodes along `route`, from the top object and as far as they exist."""
    nodes = [parse(text)]
    for depth, step in enumerate(route):
        if isinstance(step, str) and not isinstance(nodes[-1].value, dict):
            raise UnreadableError(f"its {_name(route[:depth])} is not an object")
        if (child := nodes[-1].child(step)) is None:
            break
        nodes.append(child)
    return nodes


def _insert(text: str, nodes: list[Node], label: str, value: object) -> str:
    root, container = nodes[0], nodes[-1]
    last = container.children[-1] if container.children else None
    closer = container.end - 1
    if not _is_spread(text, container if last else nodes[-2] if len(nodes) > 1 else container):
        item = label + _render(text, root, value, None)
        return text[: last.end] + ", " + item + text[last.end :] if last else text[:closer] + item + text[closer:]
    newline, outer = newline_of(text), _indent_at(text, container.start)
    indent = _indent_at(text, last.lead) if last else outer + _indent_unit(text, root)
    at = len(text[:closer].rstrip(_BLANKS))
    item = newline + indent + label + _render(text, root, value, indent)
    if last is None:
        return text[:at] + item + ("" if "\n" in text[at:closer] else newline + outer) + text[at:]
    if last.comma is not None:
        return text[:at] + item + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + item + text[at:]


def _is_spread(text: str, container: Node) -> bool:
    """Whether the container's items stand on lines of their own, as they do in a new file."""
    return not container.children or "\n" in text[container.start : container.children[0].lead]


def _render(text: str, root: Node, value: object, indent: str | None) -> str:
    if indent is None:
        return json.dumps(value)
    return json.dumps(value, indent=_indent_unit(text, root)).replace("\n", newline_of(text) + indent)


def _indent_unit(text: str, root: Node) -> str:
    return (_indent_at(text, root.children[0].lead) if root.children else "") or "  "


def _indent_at(text: str, at: int) -> str:
    indent = _INDENT.match(text, text.rfind("\n", 0, at) + 1)
    return indent[0] if indent else ""


def _name(route: Route) -> str:
    return '"' + ".".join(map(str, route)) + '"'
