"""What a user told the agent to do differently, and the fixes that they turned down."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memlore.capture.commands import working_steps
from memlore.capture.findings import cues
from memlore.capture.findings.fixes import changed_lines, edit_text
from memlore.capture.findings.prose import content_size, cue, sentences_of, with_full_stop
from memlore.capture.findings.turn import Finding, Turn, changed_files, task_line
from memlore.capture.prompts import is_substantial
from memlore.events import COMMAND, EDIT, PROMPT, Event
from memlore.text.words import STOP_WORDS

# The fewest content words that can name a thing and say what to do with it.
_RULE_WORDS = 2
# A longer prompt is a brief for one task, and its dos and don'ts end with that task.
_REMARK_LIMIT = 600

# How a stored fix names its edits and its commands. See `fixes.edit_text`.
_EDIT_IN_FIX = r"In (\S+), (?:changed `(.*?)` to|added) `(.*?)`\.(?= |$)"
_COMMAND_IN_FIX = r"(?:\b(?:Ran|Run|Use)|, then) `([^`]+)`"
# A program and its subcommand, or a launcher and its program.
_NAMING_WORDS = 2


class _Change(NamedTuple):
    file: str
    removed: list[str]
    added: list[str]

    @property
    def new_tokens(self) -> set[str]:
        return _tokens(self.added) - _tokens(self.removed)


def corrections(turn: Turn) -> Iterator[Finding]:
    """What the user told the agent to do differently, where that holds beyond the moment."""
    for event in filter(_is_remark, turn.events):
        text = event.text.strip()
        objection = cue(cues.OBJECTION).match(text)
        patterns = [cues.STANDING_RULE]
        # Without something to object to, "don't ..." is part of a task.
        patterns += [cues.PROHIBITION, cues.CONTRAST] if objection or turn.before else []
        patterns += [cues.DIRECTION] if objection else []
        said = [sentence.text for sentence in sentences_of(text[objection.end() if objection else 0 :])]
        rules = [at for at, sentence in enumerate(said) if _is_rule(sentence, patterns)]
        if not rules or (cue(cues.ONE_OFF).search(text) and not cue(cues.STANDING_RULE).search(said[rules[0]])):
            continue
        kept = [sentence for sentence in said[rules[0] : rules[-1] + 2] if not sentence.endswith(("?", "？"))]
        what = " ".join(map(with_full_stop, kept))
        earlier = next((before.text for before in turn.before if before.type == PROMPT), "")
        earlier = earlier if is_substantial(earlier) else ""
        task = task_line(turn.task if turn.task.strip() != text else earlier)
        yield Finding("correction", "", what, task=task, files=changed_files(turn.events), origin="user")


def objection_of(turn: Turn, *, corrects: bool) -> str:
    """What the user said against the work so far, if anything. `corrects` tells that the turn has a correction."""
    said = next((event.text.strip() for event in turn.events if _is_remark(event)), "")
    return said if corrects or cue(cues.OBJECTION).match(said) or cue(cues.UNDO).search(said) else ""


def rejects(turn: Turn, objection: str, fix: str, command: str) -> bool:
    """Whether `turn` turns down `fix`, which once made `command` pass.

    A fix of the turn before is rejected by being undone or forbidden. An older one must be both named and undone,
    since code is rewritten for many reasons.
    """
    edits = _successful(turn.events, EDIT)
    forbidden = _tokens(cue(cues.FORBIDDEN).findall(objection)) - STOP_WORDS
    for change in _changes_just_made(turn, fix):
        if forbidden & change.new_tokens or _is_restored(change.file, turn) or any(_undoes(e, change) for e in edits):
            return True
    named = {token for token in _tokens([objection]) if len(token) > 1}
    for file, old, new in re.findall(_EDIT_IN_FIX, fix):
        change = _Change(file, [old], [new.removesuffix("…")])
        if any(named & _removed_tokens(edit, change) for edit in edits):
            return True
    just_run = _tokens(event.text for event in _successful(turn.before, COMMAND))
    used = _tokens(word for line in re.findall(_COMMAND_IN_FIX, fix) for word in _program_and_options(line.split()))
    return bool((forbidden & used & just_run) - _tokens([command]))


def _is_remark(event: Event) -> bool:
    """Whether `event` is a short prompt that a person typed."""
    if event.type != PROMPT or event.agent or len(event.text) > _REMARK_LIMIT:
        return False
    return not cue(cues.ASKS_TO_REMEMBER).match(event.text)


def _is_rule(sentence: str, patterns: Sequence[str]) -> bool:
    if cue(cues.UNDECIDED).search(sentence) or content_size(sentence) < _RULE_WORDS:
        return False
    return any(cue(pattern).search(sentence) for pattern in patterns)


def _program_and_options(words: Sequence[str]) -> list[str]:
    """A command's program and options, without what it was run on."""
    return [*words[:_NAMING_WORDS], *(word for word in words if word.startswith("-"))]


def _successful(events: Iterable[Event], type: str) -> list[Event]:
    return [event for event in events if event.type == type and not event.failed]


def _changes_just_made(turn: Turn, fix: str) -> Iterator[_Change]:
    for edit in _successful(turn.before, EDIT):
        yield from (_Change(file, *changed_lines(edit)) for file in edit.files if edit_text(file, edit) in fix)


def _is_restored(file: str, turn: Turn) -> bool:
    steps = (step for event in _successful(turn.events, COMMAND) for step in working_steps(event.text))
    restored = (step.operands for step in steps if step.program == "git" and step.operands[:1] in cues.GIT_RESTORE)
    return any(file in operands or "." in operands for operands in restored)


def _undoes(edit: Event, change: _Change) -> bool:
    if change.file not in edit.files:
        return False
    puts_back = bool(change.removed) and set(change.removed) <= set(changed_lines(edit)[1])
    return puts_back or edit.name == "delete" or bool(_removed_tokens(edit, change))


def _removed_tokens(edit: Event, change: _Change) -> set[str]:
    """Return the tokens that `change` added and that `edit` takes out of the same lines."""
    removed = changed_lines(edit)[0] if change.file in edit.files else []
    same = [line for line in removed if any(line in added or added in line for added in change.added)]
    return (change.new_tokens & _tokens(same)) - _tokens([edit.text])


def _tokens(texts: Iterable[str]) -> set[str]:
    return {token for text in texts for token in re.findall(r"\w+(?:-\w+)*|[^\w\s]", text.casefold(), re.ASCII)}
