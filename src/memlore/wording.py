"""Results as text. The command line and the MCP server say the same things."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.memory import Memory
from memlore.recall.details import Details, Neighbour
from memlore.recall.hits import Hit, Item
from memlore.reports import Indexed, Remembered, Status
from memlore.text.excerpts import one_line
from memlore.upkeep.compacting import Compaction

_LISTED_CHARACTERS = 160


def remembered(result: Remembered) -> str:
    if result.status == "duplicate":
        return f"DUPLICATE in {result.role}: {result.summary}"
    similar = f"\nSIMILAR, and kept: {', '.join(result.similar)}" if result.similar else ""
    return f"ADDED to {result.role}: {result.summary}{similar}"


def results(memory: Memory, query: str, hits: Sequence[Hit], *, with_ids: bool = False) -> str:
    """One line for each hit. An agent also gets what it needs to judge a hit and to ask for more."""
    lines = [f'RESULTS for "{one_line(query, 200)}":']
    for number, hit in enumerate(hits, start=1):
        about = f", id: {hit.id}, {hit.kind} by {hit.origin}, {hit.date or 'undated'}" if with_ids else ""
        lines.append(f"{number}. [{memory.label(hit)}] {_flat(hit.text)} (score: {hit.score:.2f}{about})")
    return "\n".join(lines if hits else [*lines, "Nothing in memory matches."])


def listing(memory: Memory, items: Sequence[Item]) -> str:
    lines = (
        f"{item.id}  {item.date or '':10}  [{memory.label(item)}] {one_line(_flat(item.text), _LISTED_CHARACTERS)}"
        for item in items
    )
    return "\n".join(lines) or "No entries."


def details(entry: Details) -> str:
    about = {
        "id": entry.id,
        "file": f"{entry.path}:{entry.line}",
        "under": " > ".join(entry.headings),
        "kind": entry.kind,
        "origin": entry.origin,
        "scope": entry.scope,
        "date": entry.date,
    }
    lines = [entry.text, "", *(f"{name}: {value}" for name, value in {**entry.provenance, **about}.items() if value)]
    for title, neighbours in (("Before", entry.before), ("After", entry.after)):
        lines += ["", f"{title}:", *map(_neighbour, neighbours)] if neighbours else []
    return "\n".join(lines)


def compaction(result: Compaction) -> str:
    if result.archive is None:
        return "scratch.md is empty: nothing to compact."
    if not result.dry_run:
        migrated = f"MIGRATED: {result.migrated} facts to core/user/project"
        return f"ARCHIVED: scratch.md → {result.archive}\n{migrated}\nCLEARED: scratch.md"
    lines = [f"PLAN: archive scratch.md → {result.archive}, and move {result.migrated} facts. Nothing was changed."]
    for note in result.notes:
        fate = f"move to {note.block} ({note.category})" if note.block else "archive only"
        lines.append(f"L{note.line} {fate}: {one_line(note.text, _LISTED_CHARACTERS)}")
    return "\n".join(lines)


def indexed(result: Indexed) -> str:
    return f"INDEXED: {_index_size(result)}"


def status(report: Status) -> str:
    lines = [f"Project: {report.project}", f"Data: {report.data_dir}", ""]
    for name, block in report.blocks.items():
        lines.append(f"{name:8} {block.lines:4}/{block.limit:<4} lines {block.percent:4}%  {block.entries} entries")
    counts = ", ".join(f"{count} {role}" for role, count in report.roles.items())
    model = report.model + ("" if report.model_ready else " (not downloaded yet: `memlore index` fetches it)")
    return "\n".join(
        [*lines, "", f"Entries: {counts or 'none'}", f"Index: {_index_size(report.index)}", f"Model: {model}"]
    )


def _index_size(index: Indexed) -> str:
    vectors = "keyword search only" if index.missing is None else f"{index.vectors} vectors"
    waiting = f", {index.missing} to embed" if index.missing else ""
    skipped = f", {len(index.skipped)} files skipped" if index.skipped else ""
    return f"{index.entries} entries in {index.files} files, {vectors}{waiting}{skipped}"


def _neighbour(entry: Neighbour) -> str:
    return f"  L{entry.line} {entry.id} {f'{entry.speaker}: ' if entry.speaker else ''}{entry.text}"


def _flat(text: str) -> str:
    return " | ".join(line.strip() for line in text.split("\n") if line.strip())
