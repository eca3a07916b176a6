"""The few values that memlore reads from a note's front matter, in YAML or TOML. Hooks cannot afford a full parser."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_KEY = r"( *)[\"']?([\w-]+)[\"']? *([:=])(.*)"
_BLOCK_MARK = r"[>|][-+\d]{0,2}(?: +#.*)?"
_LABEL_KEYS = ("name", "title", "aliases", "alias", "tags", "tag", "keywords", "categories")


class Value(NamedTuple):
    """A key with its value, which stands on the lines `start:end` of the file (counted from 0)."""

    key: str
    lines: tuple[str, ...]
    start: int
    end: int
    is_nested: bool
    is_toml: bool

    @property
    def text(self) -> str:
        """The value as one text. Its lines are joined by spaces, unless YAML's `|` keeps them apart."""
        first, *rest = self.lines
        if re.fullmatch(_BLOCK_MARK, first):
            return ("\n" if first[0] == "|" else " ").join(filter(None, rest))
        return " ".join(filter(None, self.lines)).strip("\"'")

    @property
    def labels(self) -> list[str]:
        """The names and tags that the value gives its note, whichever way their list is written."""
        if self.key.casefold() not in _LABEL_KEYS:
            return []
        is_list = not self.lines[0] or self.lines[0].startswith("[")
        items = (item for line in self.lines for item in line.split(",")) if is_list else [self.text]
        return [label for item in items if (label := item.strip("-#[]\"' ")) and label not in ("null", "~")]


def values_of(content: Sequence[str]) -> Iterator[Value]:
    """The values in the lines between the front matter's fences, also those in nested tables."""
    at = 0
    while at < len(content):
        key, start, at = re.fullmatch(_KEY, content[at]), at, at + 1
        if not key or not (key[4].strip() or key[2].casefold() in (*_LABEL_KEYS, "description")):
            continue
        is_toml = key[3] == "="
        for position in range(at, len(content)):
            if content[position].strip():
                if not _continues(content[position], len(key[1]), is_toml):
                    break
                at = position + 1
        lines = tuple(line.strip() for line in (key[4], *content[start + 1 : at]))
        yield Value(key[2], lines, start + 1, at + 1, bool(key[1]), is_toml)


def _continues(line: str, indent: int, is_toml: bool) -> bool:
    if is_toml:
        return not (line.startswith("[") or re.match(r" *[\w\"'.-]+ *=", line))
    return line[: indent + 1].isspace() or line[indent:].startswith(("- ", "]"))
