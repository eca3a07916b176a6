"""Which topic a new rule belongs to, and what a new topic is called."""

import re
from collections.abc import Sequence
from pathlib import Path

from memlore.errors import InputError
from memlore.files.document import Document
from memlore.personal.gist import overlap, terms
from memlore.personal.phrases import has_han
from memlore.personal.procedures import Procedure, parse_procedure
from memlore.personal.subjects import GENERAL, subjects_of

# Half of the words in common: "Use pnpm for scripts" and "Use yarn for scripts" just reach it.
CLOSE_WORDS = 0.5
# Scopes must agree more: "releasing the tides library" is not "releasing the docs site".
_SAME_SCOPE = 0.75
_NAME_WORDS = 6
_NAME_LENGTH = 80


def topic_path(folder: Path, topic: str, existing: Sequence[Procedure]) -> Path:
    """The file of the topic with this name or title, which may be a new one."""
    name = topic.strip().removesuffix(".md")
    if not name or name.startswith(".") or "/" in name or "\\" in name:
        raise InputError(f"{topic!r} cannot name a topic. Use English words, such as reviewing-code.")
    slug = "-".join(_name_words(name)) if name.isascii() else ""
    named = [each for each in existing if each.topic == name] or [
        each for each in existing if each.topic.lower() == slug or each.title.casefold() == name.casefold()
    ]
    if named:
        return named[0].path
    if not slug or len(slug) > _NAME_LENGTH:
        raise InputError(f"{topic!r} cannot name a topic. Use a few English words, such as reviewing-code.")
    return folder / f"{slug}.md"


def closest_topic(folder: Path, rule: str, use_when: str, existing: Sequence[Procedure]) -> Path:
    """The file for a rule that came with no topic. A scope of its own keeps it out of topics with another."""
    scores = [(_scope_fit(use_when, each) if use_when else _rule_fit(rule, each), each.path) for each in existing]
    score, path = max(scores, key=lambda pair: pair[0], default=(0.0, folder))
    if score:
        return path
    name = (subjects_of(use_when) or subjects_of(rule) or [GENERAL])[0].name
    if not use_when:
        return folder / f"{name}.md"
    words = _name_words(use_when)[:_NAME_WORDS]
    name = "-".join(words)[:_NAME_LENGTH] if words and use_when.isascii() else name.replace(GENERAL.name, "procedure")
    return next(path for path in _numbered(folder, name, len(existing)) if not path.exists())


def new_procedure(path: Path, rule: str, title: str, use_when: str) -> Procedure:
    """A topic with no step yet. No word of the rule goes into its heading, where it would outlive the rule."""
    named = path.stem.replace("-", " ")
    subject = GENERAL if path.stem == GENERAL.name else next(iter(subjects_of(named)), None)
    if subject and subject.name == path.stem:
        defaults = subject.chinese if has_han(rule) else subject.english
    else:
        defaults = named.title(), f"处理 {named} 相关任务时。" if has_han(rule) else f"the task is about {named}."
    return parse_procedure(path, Document(f"# {title or defaults[0]}\n\nUse when: {use_when or defaults[1]}\n"))


def _name_words(text: str) -> list[str]:
    """C, C++ and C# are three topics."""
    return re.findall("[a-z0-9]+", re.sub(r"(?<=[a-z])#", "sharp", text.lower().replace("++", "pp")))


def _numbered(folder: Path, name: str, count: int) -> list[Path]:
    return [folder / f"{name}.md", *(folder / f"{name}-{number}.md" for number in range(2, count + 100))]


def _scope_fit(use_when: str, procedure: Procedure) -> float:
    score = overlap(use_when, procedure.use_when)
    return score if score >= _SAME_SCOPE else 0.0


def _rule_fit(rule: str, procedure: Procedure) -> float:
    """Above 0 when they share their subject, or the rule names the scope, or it is much like one of the steps."""
    label = f"{procedure.topic.replace('-', ' ')}, {procedure.title}, {procedure.use_when}"
    ours, theirs = subjects_of(rule), subjects_of(label)
    subject = max((1 / place for place, each in enumerate(ours, 1) if each in theirs), default=0.0)
    words = terms(rule)
    named = max(len(words & terms(part)) / (len(terms(part)) or 1) for part in (procedure.title, procedure.use_when))
    step = max((overlap(rule, item.text) for item in procedure.items), default=0.0)
    # A like step does not draw a rule on commits into a topic on releases.
    akin = step >= CLOSE_WORDS and not (ours and theirs)
    return subject + named + step if subject or akin or named >= CLOSE_WORDS else 0.0
