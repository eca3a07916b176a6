"""`lessons.md` and its history: one bullet for each lesson, with its settings and quotes below it.

    - Run mix through `direnv exec .`; it is not on PATH. <!-- memlore wrote=… seal=… -->
      - Kind: command, always, pinned
      - When: mix | command not found
      - Question: Why can't the shell find the build tool?
      - Quote (agent, 2026-03-02): direnv exec . mix compile <!-- memlore session=… time=… family=… -->

Hooks read the whole file, so it has a parser of its own that looks at each line once.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.entry import ARCHIVE, LESSONS, Entry, Pairs, short_hash
from memlore.layouts.roles import LESSONS_FILE, RETIRED_LESSONS_FILE
from memlore.markdown.markup import escape, provenance_comment, split_provenance
from memlore.redaction.redact import redact
from memlore.store.project import Store
from memlore.store.writes import edit
from memlore.text.dates import day_of
from memlore.text.document import Document, read_document, split_lines

USER, AGENT, TOOL = "user", "agent", "tool"
RULE, COMMAND, GOTCHA, DECISION = "rule", "command", "gotcha", "decision"
NOTE = "note"
"""What a model called a rule, though the user did not say it."""

_ENTRY_KINDS = {RULE: "rule", COMMAND: "pattern", GOTCHA: "gotcha", DECISION: "decision"}
_BULLETS = ("- ", "* ", "+ ")
_WHEN_SEPARATOR = " | "
# A quote as memlore writes it, where nothing had to be escaped.
_PLAIN_QUOTE = re.compile(
    r"Quote \((\w+), [\w-]+\): ([^<\\]*) <!-- memlore session=([\w-]+) time=(\S+) family=(\w+) -->"
)
# A `Kind` line, without the comment that may follow it.
_KIND = r"(?i)^\s*[-*+] kind:.*?(?=\s*(?:<!--|$))"
_TITLE = ["# Lessons", "", "Learned from sessions. Edit or delete any of them: memlore keeps your changes.", ""]
_HISTORY_TITLE = ["# Retired lessons", ""]
TITLE_LINES = (*_TITLE, *_HISTORY_TITLE)


class Quote(NamedTuple):
    """Words that a lesson rests on. A session and its forks have one `family`."""

    speaker: str
    text: str
    session: str
    time: str
    family: str
    earlier: bool = False
    """It was given for an earlier wording. It counts as support, and proves nothing about this one."""


class Lesson(NamedTuple):
    """One sentence that a later session should know. Lines count from 1, and are 0 until it is written."""

    text: str
    kind: str
    always: bool = False
    when: tuple[str, ...] = ()
    quotes: tuple[Quote, ...] = ()
    contradicts: tuple[str, ...] = ()
    """The ids of curated facts, and of edited lessons, that it disagrees with."""
    retirement: Pairs = ()
    """In the history: the day it was `replaced`, the lesson that it went `by`, and whether it was only `reworded`."""
    wrote: str = ""
    """Its id when memlore wrote it; empty for one that a person added."""
    edited_lines: tuple[str, ...] = ()
    """All its lines but the quotes, if a person has changed any."""
    line: int = 0
    end_line: int = 0
    pinned: bool = False
    """It comes first at every start. Pinning is no edit: the lesson is trusted as far as it was before."""
    question: str = ""
    """What someone would ask who has forgotten the lesson. Search finds it by these words too."""

    @property
    def id(self) -> str:
        return short_hash(LESSONS, self.text)

    @property
    def speaker(self) -> str:
        """The most trusted speaker among this wording's quotes. A lesson that was edited counts as the user's."""
        speakers = {quote.speaker for quote in self.quotes if not quote.earlier}
        return USER if self.edited_lines or USER in speakers else AGENT if AGENT in speakers else TOOL

    @property
    def labels(self) -> tuple[str, ...]:
        """What it is found by, besides its text."""
        return (*self.when, self.question) if self.question else self.when

    @property
    def is_rule(self) -> bool:
        return self.kind == RULE and self.speaker == USER

    @property
    def is_protected(self) -> bool:
        """Whether the user has edited or pinned it, so that no model may change or retire it."""
        return bool(self.edited_lines) or self.pinned

    @property
    def support(self) -> int:
        """In how many sessions it came up."""
        return len({quote.family for quote in self.quotes})

    @property
    def time(self) -> str:
        """When it last came up, in UTC."""
        return max((quote.time for quote in self.quotes), default="")

    @property
    def date(self) -> str:
        return day_of(self.time)

    @property
    def rank(self) -> tuple[bool, bool, int, bool, bool, str]:
        """A start takes the lessons of the highest rank. One that nothing calls for is mainly there to be searched."""
        return self.pinned, self.always, self.support, self.is_rule, bool(self.when), self.time


def lessons_path(store: Store) -> Path:
    return store.data_dir / LESSONS_FILE


def history_path(store: Store) -> Path:
    return store.data_dir / RETIRED_LESSONS_FILE


def read_lessons(store: Store) -> list[Lesson]:
    return parse_lessons(read_document(lessons_path(store)))


def read_history(store: Store) -> list[Lesson]:
    return parse_lessons(read_document(history_path(store)))


def parse_lessons(document: Document, only: Sequence[int] | None = None) -> list[Lesson]:
    """The lessons of a file; with `only`, those that hold one of these lines. What a person typed is redacted."""
    raw = lines = document.lines
    if "<private" in document.raw.lower():
        lines = split_lines(redact(document.text, keep_lines=True).text)
    spans = (span for span in _spans(lines) if only is None or any(span[0] <= line < span[1] for line in only))
    lessons = (_lesson(lines[start:end], raw[start:end], start) for start, end in spans)
    return [lesson for lesson in lessons if lesson.text]


def with_lessons(document: Document, lessons: Sequence[Lesson]) -> Document:
    """The file with exactly `lessons`. Those that were read from it keep their place, and other lines their bytes."""
    staying = {lesson.line: lesson for lesson in lessons if lesson.line}
    raw, newline = document.raw_lines, document.newline
    for old in reversed(parse_lessons(document)):
        if (new := staying.get(old.line)) != old:
            raw[old.line - 1 : old.end_line] = [line + newline for line in _lines(new)] if new else []
    added = [line for lesson in lessons if not lesson.line for line in _lines(lesson)]
    if added and not document.raw.strip():
        added[:0] = _HISTORY_TITLE if lessons[0].retirement else _TITLE
    return document._replace(raw="".join(raw)).splice(len(raw), len(raw), added)


def reads_back(lesson: Lesson) -> bool:
    """Whether a new lesson, once written, neither passes for a person's edit nor hides the lesson after it."""
    read = parse_lessons(with_lessons(Document(), [lesson, lesson]))
    return [each.edited_lines for each in read] == [(), ()]


def edit_lessons(path: Path, change: Callable[[list[Lesson]], Iterable[Lesson]]) -> list[Lesson]:
    """Change the lessons of a file, and return them as written. The caller holds the capture lock."""
    return parse_lessons(edit(path, lambda document: with_lessons(document, list(change(parse_lessons(document))))))


def drop_lessons(path: Path, ids: Container[str]) -> None:
    edit_lessons(path, lambda lessons: (lesson for lesson in lessons if lesson.id not in ids))


def retire_lessons(store: Store, retired: Sequence[Lesson]) -> None:
    """Add lessons to the history, each once. The caller then takes them off the list."""
    new = {lesson.id: lesson._replace(line=0, edited_lines=()) for lesson in retired}
    if new:
        edit_lessons(history_path(store), lambda old: [*(each for each in old if each.id not in new), *new.values()])


def reworded(lesson: Lesson, text: str) -> Lesson:
    """The lesson as if a person had typed `text`, one line, in the place of its sentence."""
    first, *rest = lesson.edited_lines or _settings_lines(lesson)
    while rest and not rest[0].lstrip().startswith(_BULLETS):
        del rest[0]
    head = f"- {escape(text)[0]}{provenance_comment(split_provenance(first)[1])}"
    return lesson._replace(text=text, edited_lines=(head, *rest))


def with_pin(lesson: Lesson, pinned: bool) -> Lesson:
    """The lesson, pinned or not. Of the lines that a person has typed, only that flag of its kind changes."""
    lines, flag = list(lesson.edited_lines), ", pinned" if pinned else ""
    kinds = [number for number, line in enumerate(lines) if number and re.match(_KIND, line)]
    if kinds:
        line = re.sub(r"(?i),\s*pinned\b", "", lines[kinds[-1]])
        lines[kinds[-1]] = re.sub(_KIND, lambda kind: kind[0] + flag, line, count=1)
    elif lines and pinned:
        lines.append(_kind_line(lesson._replace(pinned=True)))
    return lesson._replace(pinned=pinned, edited_lines=tuple(lines))


def entry_of(lesson: Lesson) -> Entry:
    """The lesson as search, `list` and `show` see it."""
    quotes = (f"{q.speaker}, {day_of(q.time) or 'undated'}, session {q.session}: {q.text}" for q in lesson.quotes)
    fields = (
        ("Kind", lesson.kind), ("Always", "yes" if lesson.always else "no"), ("When", ", ".join(lesson.when)),
        ("Question", lesson.question), ("Pinned", "yes" if lesson.pinned else ""), ("Sessions", str(lesson.support)),
        ("Quotes", redact("\n".join(quotes)).text),
    )  # fmt: skip
    kind = "learning" if lesson.kind == RULE and not lesson.is_rule else _ENTRY_KINDS.get(lesson.kind, "learning")
    provenance = (*lesson.retirement, ("was", lesson.id)) if lesson.retirement else ()
    return Entry(
        lesson.id, ARCHIVE if lesson.retirement else LESSONS, "bullet", kind, lesson.speaker, lesson.text, lesson.line,
        lesson.end_line, (), lesson.date or None, tuple(pair for pair in fields if pair[1]), provenance,
        labels=lesson.labels,
    )  # fmt: skip


def _spans(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The span of lines of each lesson: a bullet at the margin, and the indented lines below it."""
    start = end = -1
    for number, line in enumerate(lines):
        if line[:1] in " \t":
            end = number + 1 if line.strip() else end
            continue
        if start >= 0:
            yield start, end
        start, end = number if line.startswith(_BULLETS) else -1, number + 1
    if start >= 0:
        yield start, end


def _lesson(lines: Sequence[str], raw: Sequence[str], start: int) -> Lesson:
    items = [[lines[0][2:], raw[0]]]
    for line, typed in zip(lines[1:], raw[1:], strict=True):
        if (line := line.strip()).startswith(_BULLETS):
            items.append([line[2:], typed])
        else:
            # An editor has wrapped the line above.
            items[-1] = [f"{items[-1][0]} {line}".rstrip(), f"{items[-1][1]}\n{typed}"]
    text, provenance = split_provenance(items[0][0])
    noted = dict(provenance)
    quotes, settings, own = [], {}, [items[0][1]]
    for item, typed in items[1:]:
        if item.startswith("Quote ("):
            quotes.append(_quote(item))
        else:
            name, _, value = item.partition(":")
            settings[name.lower()] = split_provenance(value.strip())[0]
            own.append(typed)
    kind, _, flag = settings.pop("kind", f"{RULE}, always").lower().partition(",")
    when = tuple(filter(None, map(str.strip, settings.pop("when", "").split("|"))))
    lesson = Lesson(
        " ".join(text.split()), kind.strip(), "always" in flag, when, tuple(quotes),
        tuple(noted.pop("contradicts", "").replace(",", " ").split()),
        tuple((key, noted[key]) for key in ("replaced", "by", "reworded") if key in noted),
        noted.get("wrote", ""), (), start + 1, start + len(lines), "pinned" in flag.replace(",", " ").split(),
        settings.pop("question", ""),
    )  # fmt: skip
    if noted.get("seal") == _seal(lesson) and quotes and not settings:
        return lesson
    text, question, *cues = (redact(each).text for each in (lesson.text, lesson.question, *when))
    edited = tuple("\n".join(own).split("\n"))
    return lesson._replace(text=text, when=tuple(cues), question=question, edited_lines=edited)


def _quote(item: str) -> Quote:
    if plain := _PLAIN_QUOTE.fullmatch(item):
        return Quote(plain[1], plain[2], plain[3], plain[4], plain[5])
    label, _, rest = item.partition("): ")
    text, provenance = split_provenance(rest)
    noted = dict(provenance)
    session, speaker = noted.get("session", ""), label[len("Quote (") :].partition(",")[0]
    return Quote(speaker, text, session, noted.get("time", ""), noted.get("family", session), "earlier" in noted)


def _seal(lesson: Lesson) -> str:
    """A hash of the lesson as memlore wrote it. It no longer matches once a person has changed the lesson."""
    return short_hash(lesson.text, lesson.kind, str(lesson.always), *lesson.labels)[:6]


def _lines(lesson: Lesson) -> list[str]:
    lines = list(lesson.edited_lines or _settings_lines(lesson))
    for quote in lesson.quotes:
        noted = (("session", quote.session), ("time", quote.time), ("family", quote.family))
        comment = provenance_comment((*noted, ("earlier", "1" if quote.earlier else "")))
        lines.append(
            f"  - Quote ({quote.speaker}, {day_of(quote.time) or 'undated'}): {escape(quote.text)[0]}{comment}"
        )
    return lines


def _settings_lines(lesson: Lesson) -> list[str]:
    noted = (("wrote", lesson.id), ("seal", _seal(lesson)), ("contradicts", ",".join(lesson.contradicts)))
    lines = [f"- {escape(lesson.text)[0]}{provenance_comment((*noted, *lesson.retirement))}"]
    settings = (("When", _WHEN_SEPARATOR.join(lesson.when)), ("Question", lesson.question))
    return [*lines, _kind_line(lesson), *(f"  - {name}: {escape(value)[0]}" for name, value in settings if value)]


def _kind_line(lesson: Lesson) -> str:
    return f"  - Kind: {lesson.kind}{', always' if lesson.always else ''}{', pinned' if lesson.pinned else ''}"
