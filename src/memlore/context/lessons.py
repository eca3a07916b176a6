"""Give an agent its lessons: the best at its start, and the others when their `when` matches."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from memlore.context.budget import QUOTED, Line, Section, marked
from memlore.errors import StorageError, Warn
from memlore.store.lessons import TOOL, Lesson, parse_lessons, read_lessons
from memlore.store.project import Store
from memlore.store.rule_files import loaded_files
from memlore.store.writes import overwrite_without_sync
from memlore.text.document import Document, read_document
from memlore.text.words import content_words, is_unspaced, meaningful_terms

if TYPE_CHECKING:
    from memlore.context.prompt_subject import Subject
    from memlore.context.session_start import Audience
    from memlore.lessons.sessions import Session

_RULES = (("about", "Learned from this user's own words. Saved memory and current instructions come first."),)
_OTHERS = (("about", "Learned from past sessions"), *QUOTED)
_RUNBOOK = (("about", "Counted in past sessions"), *QUOTED)
# About 45 lessons. It leaves a fifth of the start context to the runbook and to where the work left off.
_START_BYTES = 7000
_RULES_SHARE, _OTHERS_SHARE, _RUNBOOK_SHARE = 0.12, 0.15, 0.06
# How long a start may spend on counting new sessions for the runbook.
_CATCH_UP_SECONDS = 0.5
_MOST_MATCHING = 2
# In a prompt of so few telling words, such as "/release minor", one is its subject.
_SHORT_PROMPT_WORDS = 3
_MENTIONED = "learning/mentioned"
_SECONDS_BETWEEN_MENTIONS = 3 * 24 * 3600
_SESSIONS_TO_MENTION = 3
_MENTION = (
    "Several finished sessions wait to be learned from. At a natural pause, tell the user once that /memory-learn "
    "($memory-learn in Codex) turns them into lessons for later sessions. Do not run it unasked."
)


def learned_context(
    store: Store, warn: Warn, audience: Audience, saved: Sequence[Section]
) -> tuple[list[tuple[str, str]], list[Section]]:
    """Return the notes and sections that learning adds to a start context, without what `saved` says already."""
    from memlore.lessons.runbook import runbook_lines
    from memlore.lessons.sessions import stored_sessions

    try:
        lessons = [
            lesson
            for lesson in read_lessons(store)
            if lesson.speaker != TOOL and (lesson.always or lesson.pinned or not audience.subagent)
        ]
        sections = _start_sections(store, lessons, saved, audience.host) if lessons else []
        sessions = stored_sessions(store)
        counted = [Line("", "", *line) for line in runbook_lines(store, sessions, _CATCH_UP_SECONDS)]
        runbook = Section("runbook", counted, _RUNBOOK_SHARE, _RUNBOOK)
    except StorageError as error:
        warn(f"Skipped: {error}")
        return [], []
    is_fresh = audience.session and not (audience.restoring or audience.subagent)
    return [("hint", _MENTION)] if is_fresh and _is_time_to_mention(store, sessions) else [], [*sections, runbook]


def matching_lessons(
    store: Store,
    document: Document,
    matches: Mapping[int, int],
    given: Container[str],
    prompt: Subject | None,
    host: str,
) -> list[Section]:
    """Return the lessons whose `When` lines are in `matches`, those with the most matching cues first."""

    def cues(lesson: Lesson) -> int:
        return max(matches.get(number, 0) for number in range(lesson.line, lesson.end_line))

    most = max(matches.values())
    lessons = [
        lesson
        for lesson in parse_lessons(document, list(matches))
        if lesson.id not in given and (prompt is None or _is_about(lesson, prompt, cues(lesson) / most))
    ]
    lessons.sort(key=lambda lesson: (cues(lesson), lesson.support))
    chosen = list(islice(_not_yet_said(store, reversed(lessons), (), host), _MOST_MATCHING))
    return [section for section in _sections(store, chosen, ()) if section.lines] if chosen else []


def _is_about(lesson: Lesson, prompt: Subject, cue_share: float) -> bool:
    """Whether a prompt with some of the lesson's cues is about it. A single word may be there by chance.

    `cue_share` compares them with those of the lesson that has most, which may have been given already. With half as
    many, the prompt only touches on this one.
    """
    shared = prompt.words & content_words(" ".join((lesson.text, *lesson.when)))
    # Text without spaces is split into overlapping pairs, which makes about two for each word.
    length = sum(0.5 if is_unspaced(word[0]) else 1 for word in prompt.words)
    return (len(shared) > 1 and cue_share > 0.5) or length <= _SHORT_PROMPT_WORDS


def _start_sections(store: Store, lessons: Sequence[Lesson], saved: Sequence[Section], host: str) -> list[Section]:
    ranked = sorted(lessons, key=lambda each: each.rank, reverse=True)
    chosen, left_out, room = [], [], _START_BYTES
    for lesson in _not_yet_said(store, ranked, saved, host):
        if (room := room - len(f"- {_wording(lesson)}\n".encode())) < 0:
            left_out = [each.id for each in ranked[ranked.index(lesson) :]]
            break
        chosen.append(lesson)
    rules, others = _sections(store, chosen, {line.id for section in saved for line in section.lines})
    pins = [lesson.is_rule for lesson in chosen if lesson.pinned]
    return [rules._replace(pinned=pins.count(True)), others._replace(pinned=pins.count(False), left_out=left_out)]


def _not_yet_said(store: Store, lessons: Iterable[Lesson], saved: Sequence[Section], host: str) -> Iterator[Lesson]:
    """Yield the lessons that are not word for word in the `saved` sections or in the hosts' instruction files."""
    said: str | None = None
    for lesson in lessons:
        if said is None:
            texts = [line.text for section in saved for line in section.lines]
            for path in loaded_files(store.root, host):
                with suppress(StorageError):
                    texts.append(read_document(path).text)
            said = f" {' '.join(meaningful_terms(' '.join(texts)))} "
        if not said.strip() or f" {' '.join(meaningful_terms(lesson.text))} " not in said:
            yield lesson


def _sections(store: Store, lessons: Sequence[Lesson], saved: Container[str]) -> list[Section]:
    """Return a section with the user's rules and one with the rest. In each, the first lesson has the top priority."""
    from memlore.search.stale_marks import Staleness

    staleness = Staleness(store)
    stale = {
        lesson.id: f"stale: {reason}" for lesson in lessons if (reason := staleness.reason(lesson.text, lesson.date))
    }
    lines: dict[bool, list[Line]] = {True: [], False: []}
    for position, lesson in enumerate(lessons):
        disputed = " (a saved entry says otherwise)" * any(identity in saved for identity in lesson.contradicts)
        lines[lesson.is_rule].append(Line(lesson.id, "", _wording(lesson) + disputed, (0, "", -position)))
    return [
        Section("learned-rules", marked(lines[True], stale), _RULES_SHARE, _RULES),
        Section("lessons", marked(lines[False], stale), _OTHERS_SHARE, _OTHERS),
    ]


def _wording(lesson: Lesson) -> str:
    return f"{lesson.text} ({lesson.date})" if lesson.date else lesson.text


def _is_time_to_mention(store: Store, sessions: Mapping[str, Session]) -> bool:
    """Whether to remind the user of /memory-learn now. If so, the time is noted."""
    from memlore.lessons.background import is_due, read_consent

    consent = read_consent(store)
    if (
        len(sessions) < _SESSIONS_TO_MENTION
        or (consent and consent.agreed)
        or not is_due(store, _MENTIONED, _SECONDS_BETWEEN_MENTIONS)
    ):
        return False
    from memlore.lessons.progress import Progress

    with suppress(StorageError):
        if len(list(islice(Progress(store).waiting(sessions), _SESSIONS_TO_MENTION))) == _SESSIONS_TO_MENTION:
            overwrite_without_sync(store.data_dir / _MENTIONED, "")
            return True
    return False
