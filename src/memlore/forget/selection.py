"""From the ids, the phrase or the session that the user named to the target of a `forget`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, timedelta

from memlore.entry import CONVERSATIONS, DAILY, DOCUMENTS, Entry, Source, short_hash
from memlore.errors import InputError, StorageError, Warn
from memlore.facts.remember_requests import requested_fact
from memlore.forget.target import Target, may_hold
from memlore.index.queries import Row
from memlore.redaction.redact import Intake
from memlore.store.conversations import conversation_paths
from memlore.store.findings import findings_sources
from memlore.store.project import Store
from memlore.store.reader import Located, archived_entries, curated_entries, read_all
from memlore.store.sources import captured_sources, is_editable, project_sources
from memlore.text.dates import local_time
from memlore.text.document import read_document
from memlore.text.encoding import storable
from memlore.text.package_label import without_package
from memlore.text.phrase_hashes import Phrase, phrase_of, spans_of
from memlore.text.words import is_unspaced, split_terms

# Three letters, or two Chinese characters, can be a name. Anything shorter is in most texts.
_SHORTEST_PHRASE = 3
# Text with fewer words than this is said by chance: "use pnpm", "yes please".
_QUOTE_WORDS = 3
_SENTENCE_WORDS = 5
# A finding has these in common with other findings, and with the prompt and commands of its session.
_SHARED_FIELDS = ("Task", "Files", "Command")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|[。！？\n]")

# How long after a session's last message an entry may still be from it. Calls to memlore are not captured as messages.
_AFTER_THE_LAST = timedelta(minutes=30)


def target_of_text(text: object) -> Target:
    """The target for a phrase that the user typed."""
    if not isinstance(text, str):
        raise InputError(f"The phrase must be text, not {type(text).__name__}.")
    # Not redacted: a secret that slipped into a file is a good thing to forget.
    text = storable(text)
    if sum(2 if is_unspaced(each) else each.isalnum() for each in text) < _SHORTEST_PHRASE:
        raise InputError(f"The phrase is too short: give {_SHORTEST_PHRASE} letters or more. Nothing was changed.")
    return Target(phrases=(phrase_of(text, typed=True),))


def target_of_session(store: Store, session: str, warn: Warn) -> Target:
    """The target for a session: all that came from it, and the facts that its prompts asked to remember."""
    name = Intake().name(session, "The session's id")
    if not name:
        raise InputError("The session's id is empty. Nothing was changed.")
    parts = [Source(path, CONVERSATIONS, "message", "private") for path in conversation_paths(store, name)]
    messages = [entry for _, entry in read_all(parts, warn)]
    facts = [requested_fact(entry.text) for entry in messages if entry.noted("role") == "user"]
    facts += [each.statement for _, each in saved_entries(store, warn) if without_package(each.statement) in facts]
    sessionless = _saved_during(store, messages, warn)
    return Target(facts=_phrases(filter(None, facts)), sessions=(short_hash(name),), sessionless=sessionless)


def target_of_rows(store: Store, rows: Sequence[Row], warn: Warn) -> Target:
    """The target for entries: they, their earlier versions, and whatever quotes them."""
    captured = captured_sources(store)
    sources = {
        source.path: source for source in (*project_sources(store, warn), *captured) if is_editable(store, source)
    }
    for row in rows:
        if row.path not in sources:
            place = f"{store.shown(row.path)}, line {row.line}"
            raise InputError(f"{row.id} is in {place}, which memlore only reads. Delete it there. Nothing was changed.")
    paths, ids = {row.path for row in rows}, {row.id for row in rows}
    read = (source for source in sources.values() if source.path in paths or source.role != CONVERSATIONS)
    entries = [entry for _, entry in read_all(read, warn)]
    named = [entry for entry in entries if entry.id in ids]
    successors, earlier = _earlier_versions(named, entries)
    # A value that was replaced may have become true again since.
    current = {entry.statement for entry in entries if entry.id not in ids and _is_current(entry)}
    said = [entry for entry in (*named, *earlier) if not (entry.noted("replaced") and entry.statement in current)]
    is_message = {entry.id: entry.role in (CONVERSATIONS, DOCUMENTS) for entry in named}
    return replace(
        _target_of_words([entry for entry in said if entry.role != DAILY or entry.shape != "record"], captured, warn),
        ids=tuple(identity for identity in is_message if not is_message[identity]),
        messages=tuple(identity for identity in is_message if is_message[identity]),
        successors=tuple(sorted(successors)),
        conversation_files=tuple(sorted({short_hash(row.path.name) for row in rows if row.role == CONVERSATIONS})),
    )


def saved_entries(store: Store, warn: Warn) -> list[Located]:
    """The curated, archived and captured entries that a command may have saved."""
    return [*curated_entries(store, warn), *archived_entries(store, warn), *read_all(findings_sources(store), warn)]


def _is_current(entry: Entry) -> bool:
    return entry.kind != "summary" and entry.role != CONVERSATIONS and not entry.noted("replaced")


def _earlier_versions(named: Sequence[Entry], entries: Sequence[Entry]) -> tuple[set[str], list[Entry]]:
    """The ids of the `named` entries and of all that they replaced, and those replaced entries."""
    replaced = [entry for entry in entries if entry.noted("replaced")]
    ids: set[str] = set()
    found = list(named)
    while new := {identity for entry in found for identity in (entry.id, entry.noted("was")) if identity} - ids:
        ids |= new
        found = [entry for entry in replaced if entry.noted("by") in ids]
    return ids, found


def _target_of_words(entries: Sequence[Entry], captured: Sequence[Source], warn: Warn) -> Target:
    long = [entry.statement for entry in entries if _word_count(without_package(entry.statement)) >= _QUOTE_WORDS]
    facts = [entry.statement for entry in entries if entry.statement in long or entry.role != CONVERSATIONS]
    # A session has a package's fact without its label.
    short = set(map(without_package, set(facts) - set(long)))
    sentences = (part for entry in entries for text in _texts(entry) for part in _SENTENCE_BREAK.split(text))
    return Target(
        facts=_phrases(facts),
        quotes=_phrases([*map(without_package, long), *_requests_for(short, captured, warn)]),
        sentences=_phrases(sentence for sentence in sentences if _word_count(sentence) >= _SENTENCE_WORDS),
    )


def _texts(entry: Entry) -> list[str]:
    return [value for name, value in entry.fields if name not in _SHARED_FIELDS] or [entry.text]


def _requests_for(facts: set[str], captured: Sequence[Source], warn: Warn) -> list[str]:
    """The prompts that asked to remember these facts, which are too short to be looked for by themselves."""
    wanted = _phrases(facts)
    conversation_files = (
        source for source in captured if wanted and source.role == CONVERSATIONS and _may_hold(source, wanted)
    )
    prompts = (
        entry.text for source in conversation_files for _, entry in read_all([source], warn) if entry.origin == "user"
    )
    asked = ((prompt, requested_fact(prompt)) for prompt in prompts if spans_of(prompt, wanted))
    return [prompt.partition("\n\n")[0] for prompt, fact in asked if fact and phrase_of(fact) in wanted]


def _may_hold(source: Source, phrases: Sequence[Phrase]) -> bool:
    # The sweep names a file that cannot be read.
    with suppress(StorageError):
        return may_hold(read_document(source.path).text, phrases)
    return False


def _word_count(text: str) -> int:
    return len(split_terms(text)[0])


def _phrases(texts: Iterable[str]) -> tuple[Phrase, ...]:
    return tuple(dict.fromkeys(phrase for phrase in map(phrase_of, texts) if phrase.size))


def _saved_during(store: Store, messages: Sequence[Entry], warn: Warn) -> tuple[str, ...]:
    """The ids of the entries with no session that are from the time of `messages`. Most entries have only a day."""
    times = [time for message in messages if (time := local_time(message.noted("time") or ""))]
    if not times:
        return ()
    # Agent Studio's records are dated in UTC.
    days = {moment.date().isoformat() for time in times for moment in (time, time.astimezone(UTC))}
    first, last = min(times).replace(microsecond=0), max(times) + _AFTER_THE_LAST

    def is_meanwhile(entry: Entry) -> bool:
        time = local_time(entry.noted("time") or "")
        return entry.date in days and (time is None or first <= time <= last)

    return tuple(
        entry.id for _, entry in saved_entries(store, warn) if not entry.noted("session") and is_meanwhile(entry)
    )
