"""Add lines to a Markdown file or take entries out of it, without touching any other line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set

from memlore.entry import Entry, Pairs
from memlore.markdown.entries import FIELD, title_of
from memlore.markdown.markup import escape, provenance_comment
from memlore.markdown.scanner import Block, interrupts, scan
from memlore.text.document import Document
from memlore.text.words import plain_form


def add_bullet(document: Document, heading: str, bullet: Sequence[str], within: str = "") -> tuple[Document, int]:
    """Add a bullet under `heading`, which is created if it is missing. Also returns the bullet's line.

    The bullet comes last in its section, but above any list with a label of its own. With `within`, the heading is one
    inside the section of that name, which is there already.
    """
    lines = document.lines
    blocks = scan(lines)
    outer = _section(blocks, within, with_subsections=True) if within else []
    section = _section(outer[1:] if outer else blocks, heading, with_subsections=False)
    if not section:
        end, level = (outer[-1].end, min(outer[0].level + 1, 6)) if outer else (len(lines), 2)
        return _insert(document, lines, end, [heading_line(heading, level), "", *bullet], skip=2)
    last = _without_labelled_lists(section)[-1]
    if last.type == "item" and (mark := lines[last.start].lstrip(" ")[:2]) in ("- ", "* ", "+ "):
        # Another mark would start a new list.
        bullet = _indented_before([mark[0] + bullet[0][1:], *bullet[1:]], lines, last.end)
        # A label straight below would be read as more of the bullet.
        gap = [""] if last is not section[-1] and lines[last.end].strip() else []
        return document.splice(last.end, last.end, [*bullet, *gap]), last.end + 1
    return _insert(document, lines, last.end, bullet)


def add_record(document: Document, heading: str, record: Sequence[str]) -> tuple[Document, int]:
    """Add a record at the end of the section `heading`, or of the file when that is empty. Also returns its line."""
    lines = document.lines
    if not heading:
        return _insert(document, lines, len(lines), record)
    if section := _section(scan(lines), heading, with_subsections=True):
        return _insert(document, lines, section[-1].end, record)
    return _insert(document, lines, len(lines), [heading_line(heading, 2), "", *record], skip=2)


def add_to_topic(document: Document, within: str, topic: str, record: Sequence[str]) -> tuple[Document, int] | None:
    """Add a record below the heading `topic` in the section `within`. None when there is no such heading."""
    lines = document.lines
    outer = _section(scan(lines), within, with_subsections=True)
    if not (section := _section(outer[1:], topic, with_subsections=True)):
        return None
    title = "#" * min(section[0].level + 1, 6) + record[0].lstrip("#")
    return _insert(document, lines, section[-1].end, [title, *record[1:]])


def insert_record(document: Document, at: int, record: Sequence[str]) -> tuple[Document, int]:
    """Add a record below the line `at`. Also returns its line."""
    return _insert(document, document.lines, at, record)


def with_section(document: Document, heading: str, *, ruled: bool = False) -> Document:
    """The document with the section `heading`, added at the end if it is missing. `ruled` puts `---` above it."""
    lines = document.lines
    blocks = scan(lines)
    # Deeper down, the same words are a topic within another section.
    if _section(blocks, heading, with_subsections=False, deepest=2):
        return document
    parted = ruled and any(block.level > 1 for block in blocks if block.type == "heading") and blocks[-1].type != "rule"
    return _insert(document, lines, len(lines), [*(["---", ""] if parted else []), heading_line(heading, 2)])[0]


def without_entries(document: Document, entries: Iterable[Entry]) -> Document:
    """The document without `entries`, which were read from it."""
    return without_lines(document, lines_of(entries))


def without_lines(document: Document, numbers: Iterable[int]) -> Document:
    """The document without the lines `numbers` (counted from 0), and without the blank lines that set them off.

    A heading that they leave empty goes too, since it can tell what they said. The file's title stays.
    """
    if not (gone := set(numbers)):
        return document
    blocks = scan(document.lines)
    gone |= _emptied_sections(blocks, gone)
    prose = {block.start for block in blocks if block.type in ("paragraph", "heading", "rule")}
    kept: list[str] = []
    in_gap = False
    for number, line in enumerate(document.raw_lines):
        is_below_text = bool(kept and kept[-1].strip())
        if number in gone:
            in_gap = True
        elif not in_gap or line.strip() or is_below_text:
            if in_gap and is_below_text and number in prose and _would_join(line.rstrip("\r\n")):
                kept.append(document.newline)
            in_gap = in_gap and not line.strip()
            kept.append(line)
    if in_gap and kept and not kept[-1].strip():
        kept.pop()
    return document._replace(raw="".join(kept))


def bullet_lines(text: str, date: str | None, provenance: Pairs = (), *, checkbox: bool = False) -> list[str]:
    """`- [2026-03-02] text`, with further lines indented below it."""
    label = ("[ ] " if checkbox else "") + (f"[{date}] " if date else "")
    return _item(label, text, provenance)


def record_lines(title: str, fields: Pairs, level: int, provenance: Pairs = ()) -> list[str]:
    """A heading with `- **Field**: value` lines."""
    lines = [heading_line(title, level, provenance), ""]
    return lines + [line for name, value in fields for line in _item(f"**{name}**: ", value)]


def heading_line(title: str, level: int, provenance: Pairs = ()) -> str:
    """A heading for a title of one line."""
    line = f"{'#' * level} {escape(title)[0]}{provenance_comment(provenance)}"
    # Marks at the end of a heading would be taken for its closing ones.
    return f"{line} #" if line.rstrip("#").endswith(" ") else line


def indented(lines: Sequence[str], indent: str) -> list[str]:
    """`lines` with `indent` before each that is not empty."""
    return [indent + line if line else "" for line in lines]


def lines_of(entries: Iterable[Entry]) -> set[int]:
    """The numbers of the entries' lines, counted from 0."""
    return {number for entry in entries for number in range(entry.line - 1, entry.end_line)}


def _indented_before(new: Sequence[str], lines: Sequence[str], at: int) -> list[str]:
    """`new`, indented so far that an indented heading at the line `at` does not become a part of its list."""
    following = next((line for line in lines[at:] if line.strip()), "")
    indent = " " * (len(following) - len(following.lstrip(" ")) - 1)
    return [indent + line if line and not line.startswith("#") else line for line in new]


def _without_labelled_lists(section: Sequence[Block]) -> Sequence[Block]:
    """The section without the lists at its end that have a title of their own, such as "Deprecated:"."""
    end = next((n for n in range(1, len(section) - 1) if _is_bold_title(section[n], section[n + 1])), len(section))
    for position in reversed(range(end)):
        block = section[position]
        if _only_line(block).rstrip("*_ ").endswith((":", "：")):
            end = position
        elif block.type != "item":
            break
    return section[:end]


def _is_bold_title(block: Block, below: Block) -> bool:
    line = _only_line(block).rstrip()
    is_bold = line.startswith("**") and line.endswith("**") and line.count("*") == 4
    return is_bold and below.type == "item" and bool(FIELD.match(below.content[0]))


def _only_line(block: Block) -> str:
    return block.content[0] if block.type == "paragraph" and len(block.content) == 1 else ""


def _item(label: str, text: str, provenance: Pairs = ()) -> list[str]:
    first, *rest = escape(text)
    return [f"- {label}{first}{provenance_comment(provenance)}", *indented(rest, "  ")]


def _section(blocks: Sequence[Block], heading: str, *, with_subsections: bool, deepest: int = 6) -> list[Block]:
    """The outermost such heading and the blocks below it, without a rule that closes the section."""
    wanted = plain_form(heading)
    matches = [n for n, block in enumerate(blocks) if block.type == "heading" and plain_form(title_of(block)) == wanted]
    # The file's own title is no category.
    start = min((n for n in matches if 1 < blocks[n].level <= deepest), key=lambda n: blocks[n].level, default=None)
    if start is None:
        return []
    section = [blocks[start]]
    for block in blocks[start + 1 :]:
        if block.type == "heading" and block.level <= section[0].level:
            break
        if block.type in ("heading", "rule") and not with_subsections:
            break
        section.append(block)
    while section[-1].type == "rule":
        section.pop()
    return section


def _insert(
    document: Document, lines: Sequence[str], at: int, new: Sequence[str], skip: int = 0
) -> tuple[Document, int]:
    """Insert `new` set off by blank lines, and give the number of its line `skip`."""
    before = [""] if at and lines[at - 1].strip() else []
    after = [""] if at < len(lines) and lines[at].strip() else []
    inserted = [*before, *_indented_before(new, lines, at), *after]
    return document.splice(at, at, inserted), at + len(before) + skip + 1


def _would_join(line: str) -> bool:
    """Whether `line` would become a part of the text above it, or its underline."""
    return not interrupts(line) or not line.strip("- \t")


def _emptied_sections(blocks: Sequence[Block], gone: Set[int]) -> set[int]:
    """The lines of the sections that lose all their entries, each with one of the rules that set it off."""
    lines: set[int] = set()

    def is_gone(block: Block) -> bool:
        return all(number in gone or number in lines for number in range(block.start, block.end))

    # From the end, so that a section whose last subsection goes is seen to be empty.
    for position in reversed(range(len(blocks))):
        heading = blocks[position]
        if heading.type != "heading" or heading.level < 2 or heading.start in gone:
            continue
        end = position + 1
        while end < len(blocks) and not (blocks[end].type == "heading" and blocks[end].level <= heading.level):
            end += 1
        below = [block for block in blocks[position + 1 : end] if block.type != "rule"]
        # A section that opens with a comment holds more than entries, such as memlore's part of a `SESSION-STATE.md`.
        if below and below[0].type != "comment" and all(map(is_gone, below)):
            lines.update(range(heading.start, blocks[end - 1].end))
            if end == len(blocks) and blocks[-1].type != "rule" and blocks[position - 1].type == "rule":
                lines.add(blocks[position - 1].start)
    return lines
