"""Take a target out of a file of facts and records. No entry goes for the category that it is filed under."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memlore.entry import Entry, Source
from memlore.forget.target import NEUTRAL, Target, is_stock, telling_spans, without_provenance
from memlore.layouts.roles import SCRATCH_THREAD
from memlore.markdown.entries import title_of
from memlore.markdown.markup import unescape
from memlore.markdown.scanner import Block, scan
from memlore.store.reader import parse
from memlore.store.record_edits import lines_of, without_parts
from memlore.text.dates import find_date
from memlore.text.document import Document
from memlore.text.excerpts import counted
from memlore.text.phrase_hashes import spans_of
from memlore.text.words import plain_form

NEUTRAL_FILE = f"{NEUTRAL.casefold()}.md"
# All of a page is about its subject. A file of rules is only a category.
_PAGE_FOLDERS, _RULES_FOLDER = ("people", "projects"), "rules"
_DATED = re.compile(r"\W*\d{4}-\d\d-\d\d")


class Cut(NamedTuple):
    """What goes from a file. The fields are those of a `Removal`."""

    line: int
    what: str
    text: str
    extent: str = ""


class Scrubbed(NamedTuple):
    """`document` is None when the whole file goes. When it `moves`, the file's name goes and the document stays.

    When it is `relinked`, a replaced fact in it has a new successor.
    """

    document: Document | None
    cuts: Sequence[Cut] = ()
    moves: bool = False
    relinked: bool = False


def whole_file(text: str = "", extent: str = "") -> Scrubbed:
    return Scrubbed(None, [Cut(1, "file", text, extent)])


def entry_cuts(entries: Iterable[Entry], what: str = "entry") -> list[Cut]:
    return [Cut(entry.line, what, entry.statement, several(entry.text.count("\n") + 1, "line")) for entry in entries]


def several(number: int, noun: str) -> str:
    """An extent that is worth a mention."""
    return counted(number, noun) if number > 1 else ""


def scrub_curated(document: Document, source: Source, target: Target) -> Scrubbed:
    lines, entries, path = document.lines, parse(document, source), source.path
    is_named = not is_stock(path.stem) and bool(spans_of(path.stem, target.phrases))
    if is_named and path.parent.name in _PAGE_FOLDERS:
        return Scrubbed(None, _with_all(Cut(1, "file", path.stem), entries))
    moves = is_named and path.parent.name == _RULES_FOLDER
    taken = [entry for entry in entries if target.takes(entry, lines) and not _is_only_filed(entry, lines, target)]
    threads = {n for n, line in enumerate(lines) if line.startswith(SCRATCH_THREAD) and _is_thread(line, target)}
    if not (moves or taken or threads or spans_of("\n".join(map(without_provenance, lines)), target.phrases)):
        return Scrubbed(document)

    blocks = scan(lines)
    gone, cuts = lines_of(taken), entry_cuts(taken)
    for below in _below_records(taken, entries, blocks, lines):
        cuts += entry_cuts((each for each in entries if each.line - 1 in below and each.line - 1 not in gone), "along")
        gone.update(below)
    for position, block in enumerate(blocks):
        own = range(block.start, block.end)
        if not (hit := (_lines_holding(lines, block, target) | threads.intersection(own)) - gone):
            continue
        if block.type != "heading":
            hit = set(own) if block.type == "comment" else hit
            gone |= hit
            cuts.append(Cut(min(hit) + 1, "lines", lines[min(hit)], several(len(hit), "line")))
        elif is_stock(title := title_of(block)):
            continue
        elif block.level > 1:
            document = _renamed(document, block, source, target)
            gone.update(own if _section(blocks, position) == own else ())
            cuts.append(Cut(block.start + 1, "heading", title))
        elif path.parent.name in _PAGE_FOLDERS:
            section = _section(blocks, position)
            gone.update(section)
            cuts = [cut for cut in cuts if cut.line - 1 not in section]
            inside = [entry for entry in entries if entry.line - 1 in section]
            cuts += _with_all(Cut(block.start + 1, "section", title), inside)
        elif not moves and plain_form(title) != plain_form(path.stem):
            gone |= hit
            cuts.append(Cut(block.start + 1, "heading", title))
    scrubbed = Scrubbed(without_parts(document, gone), sorted(cuts))
    return _moved(scrubbed, source) if moves else scrubbed


def joined(neutral: Document, moved: Document) -> Document:
    """The neutral file with the rules of one that lost its name. Doing it twice adds them once."""
    if moved.text.strip() in neutral.text:
        return neutral
    end = len(neutral.lines)
    return neutral.splice(end, end, [*([] if neutral.text.strip() else [f"# {NEUTRAL}"]), "", *moved.lines])


def _with_all(cut: Cut, entries: Sequence[Entry]) -> list[Cut]:
    return [cut._replace(extent=counted(len(entries), "entry", "entries")), *entry_cuts(entries, "along")]


def _is_only_filed(entry: Entry, lines: Sequence[str], target: Target) -> bool:
    """Whether it is a rule with the phrase in its title alone. ReMe titles a rule with its category."""
    at = entry.line - 1
    if not (entry.field("rule") and lines[at].startswith("##")):
        return False
    return not target.takes(entry, [*lines[:at], _mark(lines[at]), *lines[at + 1 :]])


def _mark(line: str) -> str:
    return line.removeprefix(without_provenance(line)) if line.endswith("-->") else ""


def _is_thread(line: str, target: Target) -> bool:
    return target.is_session(unescape([line.removeprefix(SCRATCH_THREAD)])[0])


def _lines_holding(lines: Sequence[str], block: Block, target: Target) -> set[int]:
    """Block by block, since the end of one entry and the start of the next can spell a phrase that neither holds."""
    text = "\n".join(map(without_provenance, lines[block.start : block.end]))
    spans = telling_spans(text, target.phrases)
    return {
        block.start + n for start, end in spans for n in range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)
    }


def _section(blocks: Sequence[Block], position: int) -> range:
    heading, end = blocks[position], blocks[position].end
    for block in blocks[position + 1 :]:
        if block.type == "heading" and block.level <= heading.level:
            break
        end = block.end
    return range(heading.start, end)


def _below_records(
    taken: Sequence[Entry], entries: Sequence[Entry], blocks: Sequence[Block], lines: Sequence[str]
) -> Iterator[range]:
    """The prose, lists and subsections below each record's last field, up to whatever was saved by itself."""
    positions = {block.start: position for position, block in enumerate(blocks)}
    apart = {
        entry.line - 1
        for entry in entries
        if entry.shape == "record" or entry.provenance or _DATED.match(lines[entry.line - 1])
    }
    for record in (entry for entry in taken if entry.shape == "record" and entry.line - 1 in positions):
        first, end = positions[record.line - 1], record.end_line
        # The sections below a file's title are not its own, and a bold line has none.
        level = blocks[first].level if blocks[first].level > 1 else 6
        for block in (blocks[at] for at in range(first + 1, len(blocks)) if blocks[at].start >= record.end_line):
            is_heading = block.type == "heading"
            if block.start in apart or block.type in ("rule", "comment") or (is_heading and block.level <= level):
                break
            end = end if is_heading else block.end
        if end > record.end_line:
            yield range(record.end_line, end)


def _renamed(document: Document, heading: Block, source: Source, target: Target) -> Document:
    """What is below keeps the role and the date that the heading gave it, and every line keeps its number."""
    old = title_of(heading)
    title = next((name for name, _, _ in source.sections if old.casefold().startswith(name.casefold())), NEUTRAL)
    if (date := find_date(old)) and not spans_of(f"{date} | {title} ({date})", target.phrases):
        title += f" ({date})"
    if not target.is_in(mark := _mark(document.lines[heading.start])):
        title += mark
    padding = [""] * (heading.end - heading.start - 1)
    return document.splice(heading.start, heading.end, [f"{'#' * heading.level} {title}", *padding])


def _moved(scrubbed: Scrubbed, source: Source) -> Scrubbed:
    """What is left of a file as a part of another, where it must not run on from the record above it."""
    document, name = scrubbed.document or Document(), source.path.stem
    if not (entries := parse(document, source)):
        return Scrubbed(None, [Cut(1, "file", name), *scrubbed.cuts])
    first, *others = scan(document.lines)
    if first.type == "heading" and first.level == 1 and entries[0].line > first.end:
        document, first = document.splice(0, others[0].start, []), others[0]
    if first.type != "heading":
        document = document.splice(0, 0, [f"## {NEUTRAL}", ""])
    return Scrubbed(document, [Cut(1, "name", name), *scrubbed.cuts], moves=True)
