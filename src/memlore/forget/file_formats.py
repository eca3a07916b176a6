"""Take a target out of one file's text, in the way that suits the file."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from functools import partial

from memlore.context.session_log import SESSION_LOG
from memlore.entry import CONVERSATIONS, DAILY, DOCUMENTS, FINDINGS, LESSONS, Entry, Source
from memlore.forget.curated_files import scrub_curated
from memlore.forget.lessons import scrub_lessons
from memlore.forget.report import Cut, Scrubbed, entry_cuts, several, whole_file
from memlore.forget.session_logs import scrub_session_log
from memlore.forget.target import (
    DEFAULT_CATEGORY,
    Target,
    is_builtin_name,
    lines_at,
    searchable_text,
)
from memlore.layouts.agent_studio import CATEGORY_KEY, strings_in, without_records
from memlore.layouts.reme_daily import without_title
from memlore.layouts.roles import RECORD_LISTS
from memlore.layouts.workspace import without_own_part
from memlore.markdown.edits import lines_of, without_entries, without_lines
from memlore.markdown.markup import escape, unescape, without_provenance
from memlore.store.findings import finding_lines
from memlore.store.marks import MARK_FILES
from memlore.store.reader import parse
from memlore.store.stamps import stamped
from memlore.store.working_state import STATE_FILE
from memlore.text.document import Document
from memlore.text.excerpts import counted
from memlore.text.phrase_hashes import (
    Phrase,
    as_statements,
    phrase_of,
    phrases_started_in,
    spans_of,
    without_phrases,
    without_words,
)

# What capture puts in the place of an event that it keeps out.
_WITHHELD_EVENT = {"type": "withheld"}
_LEAD_IN = 40
_LOGGED_IDS = re.compile(r'(?<="ids": \[)[^\]\n]+')


def scrub(document: Document, source: Source, target: Target) -> Scrubbed:
    """A file without the target, and what was cut from it."""
    path = source.path
    if f"{path.parent.name}/{path.name}" in MARK_FILES:
        return _marks(document, target)
    if path.name in RECORD_LISTS:
        return _record_list(document, source, target)
    if path.suffix == ".json":
        return _spooled(document, target)
    if path.suffix in (".jsonl", ".log"):
        return (scrub_session_log if path.name == SESSION_LOG else _log)(document, target)
    if path.suffix.casefold() != ".md":
        return _by_line(document, target)
    if source.role == LESSONS:
        return scrub_lessons(document, target)
    session = _session_of(document)
    if target.is_session(session) or (source.role == CONVERSATIONS and target.is_in_name(session)):
        return whole_file(session, counted(len(parse(document, source)), "entry", "entries"))
    if source.role == CONVERSATIONS:
        return _conversation(document, source, target)
    if source.role == DOCUMENTS:
        return _document(document, source, target)
    if source.role == DAILY or path.name == STATE_FILE:
        return _summary(document, source, target)
    if source.role == FINDINGS and target.statements:
        document, cuts = _without_quotes(document, source, target)
        rest = scrub_curated(document, source, target)
        return rest._replace(cuts=sorted([*cuts, *rest.cuts]))
    raw = target.relinked(document.raw)
    return scrub_curated(document._replace(raw=raw), source, target)._replace(relinked=raw != document.raw)


def without_shown_state(document: Document, states: Sequence[Document]) -> Scrubbed:
    """A workspace's `SESSION-STATE.md` without memlore's part, if that shows one of `states`."""
    lines = document.lines
    own = [number for number, line in enumerate(without_own_part(lines)) if line != lines[number]]
    items = {lines[number] for number in own if lines[number].startswith("- ")}
    if not items or not any(items <= set(state.lines) for state in states):
        return Scrubbed(document)
    return Scrubbed(without_lines(document, own), [Cut(own[0] + 1, "section", "the session's state")])


def _session_of(document: Document) -> str:
    first = document.raw[: document.raw.find("\n") + 1]
    return dict(unescape([first])[1]).get("session", "") if first.startswith("# ") else ""


def _removed_entries(document: Document, source: Source, target: Target) -> list[Entry]:
    lines = document.lines
    return [entry for entry in parse(document, source) if target.removes(entry, lines)]


def _marks(document: Document, target: Target) -> Scrubbed:
    ids = set(target.marked)
    gone = [number for number, mark in enumerate(document.lines) if not ids.isdisjoint(mark.split(":"))]
    return Scrubbed(without_lines(document, gone), relinked=bool(gone))


def _without_quotes(document: Document, source: Source, target: Target) -> tuple[Document, list[Cut]]:
    """A file of findings in which those that stay have lost only what they quote of the target."""
    cuts: list[Cut] = []
    lines = document.lines
    for entry in reversed(parse(document, source)) if phrases_started_in(document.text, target.statements) else ():
        fields = tuple((name, _unquoted(entry, name, value, target)) for name, value in entry.fields)
        if fields != entry.fields and entry.field("what") and not target.removes(entry, lines):
            document = document.splice(entry.line - 1, entry.end_line, finding_lines(fields, entry.provenance))
            cuts.append(Cut(entry.line, "quote", next(old for name, old in entry.fields if (name, old) not in fields)))
    return document, cuts


def _unquoted(finding: Entry, name: str, value: str, target: Target) -> str:
    if name == "Task":
        # It only quotes the prompt, in a form that may have lost the start or the end of a sentence.
        return without_words(value, as_statements(target.statements, False), cut=True)
    # Two errors may well have had the same fix.
    return without_words(
        value, target.quotes if finding.field("fix") and name != "Why" else target.statements, cut=True
    )


def _summary(document: Document, source: Source, target: Target) -> Scrubbed:
    """Scrub a day's summary or a working state. Their lines may be cut short, so the start of a phrase counts."""
    lines, entries = document.lines, _removed_entries(document, source, target)
    gone, cuts = lines_of(entries), entry_cuts(entries)
    text = "\n".join(map(without_provenance, lines))
    for number in sorted(lines_at(text, spans_of(text, target.derived, cut=True)) - gone):
        line = lines[number]
        if untitled := without_title(line):
            mark = line.removeprefix(without_provenance(line))
            document = document.splice(number, number + 1, [untitled + mark])
        elif (
            number
            and not spans_of(line, target.phrases, cut=True)
            and (rest := without_words(line, target.statements, cut=True)) not in ("", line)
        ):
            document = document.splice(number, number + 1, [rest])
        elif number or not line.startswith("# "):
            gone.add(number)
        else:
            continue
        cuts.append(Cut(number + 1, "lines", without_provenance(line).lstrip("#-✓ ")))
    # The rule between two sessions goes with the later one, or else with the first.
    for entry in (entry for entry in entries if entry.role == DAILY and entry.shape == "record"):
        rules = (n for n in (entry.line - 3, entry.end_line + 1) if 0 <= n < len(lines) and n not in gone)
        gone.update([n for n in rules if lines[n] == "---"][:1])
    return Scrubbed(without_lines(document, gone), sorted(cuts))


def _conversation(document: Document, source: Source, target: Target) -> Scrubbed:
    if not target.may_be_in(document.text, source.path.name):
        return Scrubbed(document)
    cuts = []
    lines = document.lines
    for entry in reversed(parse(document, source)):
        rest = "" if target.removes(entry, []) else without_phrases(entry.text, target.verbatim)
        if not rest:
            # With its heading, and the blank line above that.
            del lines[max(entry.line - 3, 1) : entry.end_line]
            cuts.append(Cut(entry.line, "message", entry.text))
        elif rest != entry.text:
            lines[entry.line - 1 : entry.end_line] = [
                f"> {line}" if line else ">" for line in escape(rest, inline=False)
            ]
            cuts.append(_lines_cut(entry.line, entry.text, target))
    return Scrubbed(document.splice(0, len(document.lines), lines) if cuts else document, cuts[::-1])


def _document(document: Document, source: Source, target: Target) -> Scrubbed:
    if target.is_in_name(source.path.stem):
        return whole_file(source.path.stem, several(len(document.lines), "line"))
    named = [entry for entry in parse(document, source) if entry.id in target.messages] if target.messages else []
    rest, cuts, *_ = _by_line(without_entries(document, named), target)
    return Scrubbed(rest, [*entry_cuts(named), *cuts])


def _by_line(document: Document, target: Target) -> Scrubbed:
    rest = without_phrases(document.raw, target.verbatim, short=0)
    if rest == document.raw:
        return Scrubbed(document)
    line = document.raw.count("\n", 0, spans_of(document.raw, target.verbatim)[0][0]) + 1
    return Scrubbed(document._replace(raw=rest), [_lines_cut(line, document.raw, target)])


def _lines_cut(line: int, text: str, target: Target) -> Cut:
    """The cut for lines that were removed from `text`. It shows the first place with the words."""
    spans = spans_of(text, target.verbatim)
    start, end = spans[0]
    shown = _lead_in(text, start) + text[start:end] + text[end : end + 200].partition("\n")[0]
    return Cut(line, "lines" if target.phrases else "quote", shown, several(len(spans), "mention"))


def _lead_in(text: str, start: int) -> str:
    """The last whole words before `start` on its line, with an ellipsis if there are more."""
    before = text[text.rfind("\n", 0, start) + 1 : start]
    if len(before) <= _LEAD_IN:
        return before
    # Of a long path, or of a text without blanks, nothing is left.
    return "…" + before[-_LEAD_IN - 1 :].partition(" ")[2].lstrip()


def _log(document: Document, target: Target) -> Scrubbed:
    lines = enumerate(document.lines) if target.is_in(document.raw) else ()
    gone = [number for number, line in lines if _is_logged(line, target)]
    rest = without_lines(document, gone)
    # `maintain` would copy the ids in the log of injections back to the marks.
    ids = set(target.marked)
    raw = _LOGGED_IDS.sub(partial(_without_ids, ids), rest.raw) if any(each in rest.raw for each in ids) else rest.raw
    return Scrubbed(rest._replace(raw=raw), [Cut(number + 1, "lines", "") for number in gone], relinked=raw != rest.raw)


def _without_ids(ids: Collection[str], logged: re.Match[str]) -> str:
    return ", ".join(each for each in logged[0].split(", ") if each.strip('"').partition(".")[0] not in ids)


def _is_logged(line: str, target: Target) -> bool:
    record = _json(line)
    if not isinstance(record, dict):
        return target.is_in(line)
    return target.is_session(str(record.get("session", ""))) or target.is_in(str(record.get("message", "")))


def _record_list(document: Document, source: Source, target: Target) -> Scrubbed:
    # Several records may share a line, so the lines of one say nothing about it.
    entries = parse(document, source)
    values = _json(document.raw)
    hidden = [value for value in values if _holds(value, target)] if isinstance(values, list) else []
    ids = {entry.id for entry in parse(Document(json.dumps(hidden)), source)}
    named = stamped(source.path, entries, target.stamps)
    taken = [entry for entry in entries if entry.id in ids or entry in named or target.removes(entry, [])]
    cuts = entry_cuts(taken)

    def renamed(found: re.Match[str]) -> str:
        name = json.loads(found[2])
        if is_builtin_name(name) or not spans_of(name, target.phrases):
            return found[0]
        cuts.append(Cut(document.raw.count("\n", 0, document.raw.find(found[0])) + 1, "heading", name))
        return f'{found[1]}"{DEFAULT_CATEGORY}"'

    raw = re.sub(CATEGORY_KEY, renamed, without_records(document.raw, taken))
    return Scrubbed(document._replace(raw=raw), cuts)


def _holds(record: object, target: Target) -> bool:
    return any(spans_of(searchable_text(text), target.phrases) for text in strings_in(record))


def _spooled(document: Document, target: Target) -> Scrubbed:
    """Scrub a JSON file: a session's cursor or a delivery in the inbox, which hold events, or a note in the outbox."""
    work = _json(document.raw)
    if work is None or (isinstance(work, dict) and "text" in work):
        note = str(work["text"]) if work else document.raw
        is_copy = phrase_of(note) in target.facts or (work and not without_words(note, target.statements))
        is_taken = is_copy or (not (work and target.ids + target.messages) and target.is_in(document.raw))
        return whole_file(note if work else "") if is_taken else Scrubbed(document)
    if isinstance(work, list) and work and target.is_session(str(work[0])):
        return whole_file()
    rest = _without_events(work, target.derived)
    return Scrubbed(document) if rest == work else Scrubbed(Document(json.dumps(rest)), [Cut(1, "lines", "")])


def _without_events(value: object, phrases: Sequence[Phrase]) -> object:
    if isinstance(value, list):
        return [_without_events(each, phrases) for each in value]
    if not isinstance(value, dict):
        return value
    if "type" not in value:
        return {key: _without_events(each, phrases) for key, each in value.items()}
    rest = {key: without_phrases(str(value[key]), phrases) for key in ("text", "output") if key in value}
    names = "\n|\n".join(str(value.get(key, "")) for key in ("name", "agent", "speaker", "files", "cwd"))
    return _WITHHELD_EVENT if rest.get("text") == "" or spans_of(names, phrases) else {**value, **rest}


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
