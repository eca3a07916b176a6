"""Long tables, row by row. A row is of use only with the names of its columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from memlore.text.excerpts import pieces

_DIVIDER = r"[ \t>]*+\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++[ \t]*$"
_CELL_BREAK = r"(?<!\\)\|"
# A table up to this length is shown whole, in a hit and by a hook.
_SHORT_TABLE = 300


class Piece(NamedTuple):
    """A stretch of a text, with the number of line ends before it."""

    offset: int
    text: str
    header: str = ""
    """If it is a table's row, the line with the names of the columns."""

    @property
    def labelled(self) -> str:
        """The text. In a row, each cell stands behind its column's name."""
        if not self.header:
            return self.text
        cells = zip_longest(_cells(self.header), _cells(self.text.rpartition("\n")[2]), fillvalue="")
        return f"| {' | '.join(f'{name}: {cell}' if name else cell for name, cell in cells if cell)} |"


def pieces_by_row(text: str, limit: int) -> list[Piece]:
    """Cut `text` into pieces of about `limit` characters at most. Each row of a long table is a piece of its own."""
    lines, found, done = text.split("\n"), [], 0
    for table in _long_tables(lines) if len(text) > _SHORT_TABLE and "|" in text else ():
        found += _prose(lines[done : table.start], done, limit)
        for number in table[2:]:
            # The first row's stretch takes in the header, so that the pieces cover the whole text.
            start = table.start if number == table[2] else number
            row = Piece(start, "\n".join(lines[start : number + 1]).strip(), lines[table.start].strip())
            if len(lines[number]) > limit or len(row.header) > limit:
                found += _prose(lines[start : number + 1], start, limit)
            elif any(_cells(lines[number])):
                found.append(row)
        done = table.stop
    rest = _prose(lines[done:], done, limit)
    return found + rest if found else [Piece(*piece) for piece in pieces(text, limit)]


def is_table_row(text: str) -> bool:
    """Whether `text` is a row as `Piece.labelled` gives it."""
    return text.startswith("| ") and text.endswith(" |") and "\n" not in text


def _long_tables(lines: Sequence[str]) -> Iterator[range]:
    """The lines of each long table, from its header on. One in a code fence is only an example."""
    at, in_code = 0, False
    while at + 2 < len(lines):
        in_code ^= lines[at].lstrip().startswith(("```", "~~~"))
        end = at + 1
        if not in_code and "|" in lines[at] and "|" in lines[end] and re.match(_DIVIDER, lines[end]):
            while end < len(lines) and "|" in lines[end]:
                end += 1
            if end > at + 3 and sum(map(len, lines[at:end])) > _SHORT_TABLE:
                yield range(at, end)
        at = end


def _prose(lines: Sequence[str], start: int, limit: int) -> list[Piece]:
    return [Piece(start + offset, text.strip()) for offset, text in pieces("\n".join(lines), limit) if text.strip()]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(_CELL_BREAK, line.lstrip(" \t>").removeprefix("|"))]
