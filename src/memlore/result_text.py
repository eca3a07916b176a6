"""Results as text. The command line and the MCP server say the same things."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from memlore.embeddings.libraries import missing_libraries
from memlore.entry import CAPTURED_FOLDERS, LESSONS
from memlore.errors import UsageError
from memlore.layouts.roles import LESSONS_FILE
from memlore.memory import Memory, store_of
from memlore.results import (
    Check,
    FoundFinding,
    Indexed,
    LearningStatus,
    Offloaded,
    Remembered,
    Replacement,
    State,
    Status,
)
from memlore.search.hits import Hit, Item
from memlore.search.open_conflicts import settle_request
from memlore.search.session_ids import is_agent_session, short_sessions
from memlore.store import working_state
from memlore.store.lessons import NOTE, RULE
from memlore.store.reader import archived_entries, curated_entries, read_role
from memlore.text.excerpts import counted, one_line

if TYPE_CHECKING:
    from memlore.entry import Entry
    from memlore.facts.compact import Compaction
    from memlore.forget.report import Forgotten
    from memlore.importers.importer import Imported
    from memlore.lessons.exchange import Learned
    from memlore.search.details import Details, Neighbour
    from memlore.timeline.file_history import FileHistory
    from memlore.timeline.sessions import Sessions

_LISTED_CHARACTERS = 160
_FINDING_CHARACTERS = 200
_SPEAKER_CHARACTERS = 60
_PLACE_CHARACTERS = 48
_VECTOR_COUNT = "  A long entry has several vectors, a replaced fact keeps its own, and commands and remarks have none."
_WHY_A_NOTE = "proposed as a rule, but only the user's own words make one"


def place(memory: Memory, item: Item) -> str:
    """Where an item is, in the short form that can be given in place of its id: `project.md:L42`."""
    if isinstance(item, Hit) and item.project:
        return f"{item.project}/{item.path.removeprefix('.memory/')}:L{item.line} by {item.author}"
    return f"{store_of(memory).label(memory.root / item.path)}:L{item.line}"


def remembered(
    memory: Memory,
    result: Remembered,
    *,
    command: str = "memlore remember",
    by_tool: bool = False,
    was_saved: bool = False,
) -> str:
    """Say what `remember` did, and with which `command` to go on. `by_tool` says that an agent called the MCP tool."""
    if result.status == "duplicate" and not was_saved:
        return f"DUPLICATE in {result.role}: {result.summary}{_occurrences(memory, result)}"
    former = result.former if isinstance(result, Replacement) else {}
    updates = _updates(memory, result) if former else {}
    verb = "UPDATED in" if updates else "KEPT in" if was_saved else "ADDED to"
    lines = [f"{verb} {result.role}: {result.summary}"]
    for identity, text in former.items():
        if identity in updates:
            lines += [*updates[identity], f"  To undo: {command} --bring-back {identity}"]
        else:
            lines += [f"REPLACED: {text}", f"  To undo, and keep both: {command} --bring-back {identity}"]
    return "\n".join([*lines, *_similar_lines(memory, result, "" if by_tool else command)])


def settle_text(memory: Memory, result: Remembered) -> str:
    """Ask an agent to say which of the similar facts still hold."""
    return settle_request(similar_facts(memory, result), result.role)


def similar_facts(memory: Memory, result: Remembered) -> dict[str, str]:
    """What each of the ids in `similar` says, in one line."""
    if not result.similar:
        return {}
    # Saving has warned of any file that cannot be read.
    said = {entry.id: entry.statement for _, entry in curated_entries(store_of(memory), lambda _: None)}
    return {identity: one_line(said[identity], _LISTED_CHARACTERS) for identity in result.similar if identity in said}


def forgotten(result: Forgotten) -> str:
    from memlore.forget.report import forgotten_text

    return "\n".join(filter(None, [forgotten_text(result), earlier_versions(result)]))


def earlier_versions(result: Forgotten) -> str:
    if not result.earlier_versions:
        return ""
    wordings, goes = counted(result.earlier_versions, "wording"), "would go" if result.dry_run else "went"
    return f"What it said before an edit {goes} with it: {wordings}."


def results(memory: Memory, query: str, hits: Sequence[Hit], *, spread: bool = False) -> str:
    """Each hit on a line, and below it its id, who said it and when. With `spread`, a hit keeps its own lines."""
    lines = [f'RESULTS for "{one_line(query, 200)}":']
    for number, (hit, source) in enumerate(zip(hits, _sources(memory, hits), strict=True), start=1):
        text, who = _without_date(hit), one_line(hit.speaker or hit.origin, _SPEAKER_CHARACTERS)
        when = "" if hit.date and hit.date in f"{source} {text}" else f", {hit.date or 'undated'}"
        said = _lines_without_date(hit) if spread and text else [text]
        # A lesson's further lines are its quotes.
        said[0 if hit.role == LESSONS else -1] += f" (score: {hit.score:.2f})"
        lines += [""] if spread and number > 1 else []
        lines += [f"{number}. [{source}] {said[0]}", *(f"   {line}" for line in said[1:])]
        lines.append(f"   id: {hit.id}, {hit.kind} by {who}{when}")
        lines += [f"   STALE: {hit.stale}"] if hit.stale else []
        lines += ["   " + ", ".join(f"{name} {part:+.2f}" for name, part in hit.parts.items())] if hit.parts else []
    return "\n".join(lines if hits else [*lines, "Nothing in memory matches."])


def listing(memory: Memory, items: Sequence[Item]) -> str:
    lines = (
        f"{item.id}  {item.date or '':10}  [{source}] {one_line(_without_date(item), _LISTED_CHARACTERS)}"
        for item, source in zip(items, _sources(memory, items), strict=True)
    )
    return "\n".join(lines) or "No entries."


def sessions(memory: Memory, result: Sessions) -> str:
    short, lines = short_sessions(store_of(memory), [each.id for each in result.sessions]), []
    for each in result.sessions:
        work = ", ".join(counted(*pair) for pair in ((each.files, "file"), (each.commits, "commit")) if pair[0])
        told = " → ".join(filter(None, [each.task, each.outcome]))
        lines.append(f"{each.date or 'undated':10}  {short[each.id]}  {told}{work and f' ({work})'}")
    return "\n".join([*_left_out(result.left_out), *lines]) or "No sessions."


def file_history(memory: Memory, result: FileHistory) -> str:
    short = short_sessions(store_of(memory), [each.id for each in result.events if each.kind == "session"])
    lines = [
        f"{each.date or 'undated':10}  {each.kind} {short.get(each.id, each.id)}  {each.text}"
        + (f" (STALE: {each.stale})" if each.stale else "")
        for each in result.events
    ]
    earlier = f" (earlier {', '.join(result.earlier_paths)})" if result.earlier_paths else ""
    told = [*_left_out(result.left_out), *lines] or ["No commit, session or entry is about this file."]
    return "\n".join([f"HISTORY of {result.file}{earlier}:", *told])


def listed(
    memory: Memory,
    *,
    by_session: bool,
    file: str | None,
    role: str | None,
    kind: str | Sequence[str] | None,
    since: str | None,
    until: str | None,
    limit: int | None,
) -> tuple[dict[str, object], str]:
    """Answer `list`, as data and as text: a file's history, the sessions, or else the entries."""
    if by_session and (role or kind):
        raise UsageError("Sessions have no role or kind. Ask for one or the other.")
    if file is not None:
        history = memory.file_history(
            file, role=role, kind=kind, sessions=by_session, since=since, until=until, limit=limit
        )
        return asdict(history), file_history(memory, history)
    if by_session:
        days = memory.sessions(since=since, until=until, limit=limit)
        return asdict(days), sessions(memory, days)
    items = memory.list(role=role, kind=kind, since=since, until=until, limit=limit)
    return {"entries": [asdict(item) for item in items]}, listing(memory, items)


def details(entry: Details) -> str:
    if entry.is_composed:
        return entry.text
    # A record's text has its fields already, and a lesson's has not.
    lesson = entry.fields if entry.path.endswith(LESSONS_FILE) and "Sessions" in entry.fields else {}
    about = {
        "id": entry.id,
        "file": f"{entry.path}:{entry.line}",
        "under": " > ".join(entry.headings),
        "kind": _lesson_kind(entry) if lesson else entry.kind,
        "origin": entry.origin,
        "scope": entry.scope,
        "date": entry.date,
        "stale": entry.stale,
        **{name.lower(): value for name, value in lesson.items() if name not in ("Kind", "Quotes")},
    }
    lines = [entry.text, "", *(f"{name}: {value}" for name, value in {**entry.provenance, **about}.items() if value)]
    if quotes := lesson.get("Quotes"):
        lines += ["", "Quotes:", *(f"  {quote}" for quote in quotes.split("\n"))]
    for title, neighbours in (("Before", entry.before), ("After", entry.after)):
        lines += (
            ["", f"{title}:", *(f"  L{other.line} {_neighbour(other)}" for other in neighbours)] if neighbours else []
        )
    for link in entry.links:
        # These are in other files, where a line alone would mislead.
        linked = [f"  {_neighbour(other)}" for other in link.entries]
        lines += ["", f"Also on the {link.kind} {link.name}:", *linked] if linked else []
    versions = [f"  {old.id} {old.date or '?'} to {old.until or 'now'}: {_flat(old.text)}" for old in entry.history]
    lines += ["", "History:", *versions] if versions else []
    return "\n".join(lines)


def compaction(result: Compaction) -> str:
    kept = "WOULD COPY" if result.dry_run else "COPIED"
    lines = [f"{kept} to project.md: {offer.text}" for offer in result.lessons if offer.kept]
    if offers := [offer for offer in result.lessons if not offer.kept]:
        lines.append("NEW LESSONS, which are private. To copy one to project.md, compact again and keep its id:")
        lines += [f"  {offer.id} {offer.text} ({counted(offer.sessions, 'session')})" for offer in offers]
    return "\n".join([_compacted(result), *lines])


def learned(result: Learned) -> str:
    from memlore.lessons.exchange import set_aside_text

    if not result.requests:
        return "No session waits to be learned from." if not result.waiting else f"{_waiting(result.waiting)}."
    scope = f"{counted(result.sessions, 'session')} in {counted(result.requests, 'request')}"
    scope += f", about {counted(result.tokens, 'token')}"
    lines = [
        f"{'WOULD LEARN' if result.dry_run else 'LEARNED'} from {scope}"
        + (f", through {result.answered_by}" if result.answered_by else "")
    ]
    lines += [f"  + {lesson.id} {lesson.kind}: {lesson.text}" for lesson in result.added]
    lines += [f"    (note: {_WHY_A_NOTE})"] if any(lesson.kind == NOTE for lesson in result.added) else []
    lines += [f"  - {lesson.id} retired: {lesson.text}" for lesson in result.retired]
    lines += [f"  {counted(result.confirmed, 'lesson')} confirmed"] if result.confirmed else []
    lines += [f"  {counted(result.conflicts, 'conflict')} for `memlore review`"] if result.conflicts else []
    lines += [f"  {result.dropped} dropped:", *(f"    {reason}" for reason in result.reasons)] if result.dropped else []
    lines += [set_aside_text(result.set_aside)] if result.set_aside else []
    return "\n".join(lines + ([f"{_waiting(result.waiting)}."] if result.waiting and not result.dry_run else []))


def indexed(result: Indexed) -> str:
    return "\n".join([f"INDEXED: {_index_size(result)}", *[_VECTOR_COUNT] * _has_other_vector_count(result)])


def status(report: Status) -> str:
    lines = [f"Project: {report.project}", f"Data: {report.data_dir}", ""]
    lines += ["Files that every session is given (their lines include headings):"] if report.blocks else []
    for name, block in report.blocks.items():
        lines.append(f"{name:8} {block.lines:4}/{block.limit:<4} lines {block.percent:4}%  {_entries(block.entries)}")
    counts = ", ".join(f"{count:,} in {role}" for role, count in report.roles.items())
    model = report.model + ("" if report.model_ready else " (not downloaded yet: `memlore index` fetches it)")
    model = f"none. {lack}" if (lack := missing_libraries()) else model
    lines += ["", f"Entries: {report.entries:,} ({counts})" if counts else "Entries: none"]
    lines.append(f"Index: {_index_size(report.index)}")
    lines += [_VECTOR_COUNT] if _has_other_vector_count(report.index) else []
    lines += [f"Model: {model}", *_learning(report.learning), *report.advice]
    lines += ["Capture: paused"] if report.paused else []
    return "\n".join(
        lines + (["", "Given to a model:", *map(_injection, report.injections)] if report.injections else [])
    )


def checks(results: Sequence[Check]) -> str:
    return "\n".join(
        f"{check.status.upper():8}{check.name}: {check.detail}" + (f"\n        {check.remedy}" if check.remedy else "")
        for check in results
    )


def findings(query: str, found: Sequence[FoundFinding]) -> str:
    if not found:
        return f'No results found for: "{query}"'
    blocks = [f'Found {len(found)} results for: "{query}"']
    for finding in found:
        text = one_line(finding.text)
        about = (
            f"[{finding.category}] Similarity: {finding.similarity:.3f} | Agent: {finding.agent} | {finding.timestamp}"
        )
        blocks.append(f"{about}\n  {text[:_FINDING_CHARACTERS]}{'...' * (len(text) > _FINDING_CHARACTERS)}")
    return "\n\n".join(blocks)


def state(report: State) -> str:
    lists = {
        working_state.TASK: [report.task] if report.task else [],
        working_state.PLAN: report.steps,
        working_state.PENDING: report.pending,
        working_state.PROCESSES: report.processes,
        working_state.FACTS: report.facts,
        working_state.FILES: report.files,
        working_state.COMMANDS: report.commands,
        working_state.TOPICS: report.topics,
        working_state.EXCHANGES: report.exchanges,
        "Open plans": [f"{one_line(plan.text)} ({plan.id})" for plan in report.plans],
    }
    blocks = ["\n".join([f"{name}:", *(f"- {item}" for item in items)]) for name, items in lists.items() if items]
    return "\n\n".join([f"STATE of session {report.session}", *(blocks or ["Nothing is noted yet."])])


def imported(result: Imported) -> str:
    counts = {"document": result.documents, "commit": result.commits, "finding": result.findings}
    added = (
        [f"{counted(result.messages, 'message')} of {counted(result.sessions, 'session')}"] if result.messages else []
    )
    added += [counted(count, what) for what, count in counts.items() if count]
    passed = {
        "unchanged file": result.unchanged,
        "skipped file": len(result.skipped),
        "broken line": result.broken,
        "unknown line": result.unknown,
    }
    notes = ", ".join(counted(count, what) for what, count in passed.items() if count)
    line = f"IMPORTED: {', '.join(added) or 'nothing new'}" + (f" ({notes})" if notes else "")
    meaning = "" if missing_libraries() else " Search by meaning follows in the background, or with `memlore index`."
    return f"{line}\nKeyword search works now.{meaning}" if added else line


def offloaded(result: Offloaded) -> str:
    if result.path is None:
        return result.text.removesuffix("\n")
    return f"Tool output (truncated):\n{result.text}\n...\n📄 Full output saved to: {result.path}"


def _similar_lines(memory: Memory, result: Remembered, command: str) -> list[str]:
    """The similar facts, with the `command` that settles each. Without one, the reader calls the MCP tool again."""
    if not (similar := similar_facts(memory, result)):
        return []
    how = f": {command} --saved {result.id} --replaces" if command else ", save the new fact again with replaces:"
    entries = curated_entries(store_of(memory), lambda _: None)
    shared = {entry.id for source, entry in entries if source.scope != "private"}
    lines = []
    for identity, text in similar.items():
        moves = " (the new fact then goes into git)" if identity in shared and result.id not in shared else ""
        lines += [f"SIMILAR, and kept: {text}", f"  If it no longer holds{moves}{how} {identity}"]
    return [*lines, f"  If all of them hold{how} none", "  Until then, agents are told that these facts may clash."]


def _lesson_kind(entry: Details) -> str:
    kind = entry.fields.get("Kind", entry.kind)
    # A rule also stops being one when the user's quotes are forgotten.
    return f"{NOTE} ({_WHY_A_NOTE})" if kind == NOTE or kind == RULE != entry.kind else kind


def _occurrences(memory: Memory, result: Remembered) -> str:
    entry = _saved_entry(memory, result) if result.role == "errors" else None
    return f"\n  Occurrences: {one_line(count)}" if entry and (count := entry.field("occurrences")) else ""


def _updates(memory: Memory, result: Remembered) -> dict[str, list[str]]:
    """For the id that an updated record had, a line for each field that has changed."""
    from memlore.facts.replacement import UPDATED

    if not (new := _saved_entry(memory, result)) or not new.fields:
        return {}
    return {
        was: [
            f"  {name}: {one_line(earlier, _LISTED_CHARACTERS) or '(none)'} → {one_line(value, _LISTED_CHARACTERS)}"
            for name, value in new.fields
            if (earlier := old.field(name.casefold())) != value
        ]
        for _, old in archived_entries(store_of(memory), lambda _: None)
        if old.noted(UPDATED) and old.noted("by") == new.id and (was := old.noted("was") or "") in result.replaced
    }


def _saved_entry(memory: Memory, result: Remembered) -> Entry | None:
    entries = read_role(store_of(memory), result.role, lambda _: None)
    return next((entry for _, entry in entries if entry.id == result.id), None)


def _sources(memory: Memory, items: Sequence[Item]) -> list[str]:
    """Where each item comes from, in a few words: its session if it was captured, or else its place."""
    short = short_sessions(store_of(memory), [item.session for item in items if item.session])

    def source(item: Item) -> str:
        if isinstance(item, Hit) and item.project:
            return place(memory, item) if item.author else f"project {item.project}"
        if item.session and item.role in CAPTURED_FOLDERS:
            return f"session {short[item.session]}" if is_agent_session(item.session) else item.session.split(":")[0]
        if item.scope == "personal":
            return f"personal {item.role}"
        whole = place(memory, item)
        return whole if len(whole) <= _PLACE_CHARACTERS else one_line(item.path.rpartition("/")[2], _PLACE_CHARACTERS)

    return list(map(source, items))


def _without_date(item: Item) -> str:
    return _flat("\n".join(_lines_without_date(item)))


def _lines_without_date(item: Item) -> list[str]:
    """The lines of its text, without the empty ones and the fields that only repeat the item's date."""
    title, *rest = item.text.split("\n")
    lines = [title, *(line for line in rest if line.partition(": ")[2].strip() != item.date)]
    return [line.rstrip() for line in lines if line.strip()]


def _left_out(count: int) -> list[str]:
    return [f"[{count:,} earlier left out. To see them, raise the limit or give an earlier until.]"] if count else []


def _compacted(result: Compaction) -> str:
    if result.archive is None:
        return "scratch.md is empty: nothing to compact."
    if not result.dry_run:
        migrated = f"MIGRATED: {result.migrated} facts to core/user/project"
        return f"ARCHIVED: scratch.md → {result.archive}\n{migrated}\nCLEARED: scratch.md"
    moving = counted(result.migrated, "fact")
    lines = [f"PLAN: archive scratch.md → {result.archive}, and move {moving}. Nothing was changed."]
    for note in result.notes:
        fate = f"move to {note.block} ({note.category})" if note.block else "archive only"
        lines.append(f"L{note.line} {fate}: {one_line(note.text, _LISTED_CHARACTERS)}")
    return "\n".join(lines)


def _waiting(sessions: int) -> str:
    return f"{counted(sessions, 'session')} {'waits' if sessions == 1 else 'wait'} to be learned from"


def _learning(status: LearningStatus) -> list[str]:
    how = f"in the background, through {status.background}" if status.background else "only when you ask"
    spent = f"{counted(status.tokens_today, 'token')} spent today in all projects"
    lines = [f"Lessons: {status.lessons}; {_waiting(status.waiting)}; {spent}", f"Learning: {how}"]
    return lines + (
        ["Learning has stopped or set sessions aside. `memlore doctor` says why."]
        if status.stopped or status.set_aside
        else []
    )


def _injection(record: Mapping[str, object]) -> str:
    ids, omitted = record["ids"], record["omitted"]
    given = (
        f", {_entries(len(ids))} ({' '.join(ids[:3])}{' …' * (len(ids) > 3)})" if isinstance(ids, list) and ids else ""
    )
    left = ", ".join(f"{count} of {tag}" for tag, count in omitted.items()) if isinstance(omitted, dict) else ""
    when = str(record["time"])[:16].replace("T", " ")
    return f"  {when} {record['host']} {record['moment']}: {record['bytes']} bytes{given}" + (
        left and f"; left out {left}"
    )


def _index_size(index: Indexed) -> str:
    vectors = "keyword search only" if index.missing is None else counted(index.vectors, "vector")
    waiting = f", {index.missing:,} to embed" if index.missing else ""
    skipped = f", {counted(len(index.skipped), 'file')} skipped" if index.skipped else ""
    return f"{_entries(index.entries)} in {counted(index.files, 'file')}, {vectors}{waiting}{skipped}"


def _has_other_vector_count(index: Indexed) -> bool:
    return index.missing is not None and index.vectors + index.missing != index.entries


def _entries(number: int) -> str:
    return counted(number, "entry", "entries")


def _neighbour(entry: Neighbour) -> str:
    return f"{entry.id} {f'{entry.speaker}: ' if entry.speaker else ''}{entry.text}"


def _flat(text: str) -> str:
    return " | ".join(line.strip() for line in text.split("\n") if line.strip())
