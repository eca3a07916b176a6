"""What a user told the agent to do differently, in their own words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlore.capture.findings import turn_cues as cues
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.prose import weight
from memlore.capture.findings.sentences import closed, cue, sentences_of
from memlore.capture.findings.work import changed_files, task_line
from memlore.capture.prompts import is_substantial
from memlore.transcripts.events import PROMPT, Event

# In words of substance: what it takes to name a thing and say what to do with it.
_RULE_WORDS = 2
# A longer prompt is a brief for one task, and its dos and don'ts end with that task.
_REMARK_LIMIT = 600


def is_remark(event: Event) -> bool:
    """Whether `event` is a short prompt that a person typed."""
    if event.type != PROMPT or event.agent or len(event.text) > _REMARK_LIMIT:
        return False
    return not cue(cues.ASKS_TO_REMEMBER).match(event.text)


def corrections(turn: Turn) -> Iterator[Finding]:
    """What the user told the agent to do differently, where that holds beyond the moment."""
    for event in filter(is_remark, turn.events):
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
        what = " ".join(map(closed, kept))
        earlier = next((before.text for before in turn.before if before.type == PROMPT), "")
        earlier = earlier if is_substantial(earlier) else ""
        task = task_line(turn.task if turn.task.strip() != text else earlier)
        yield Finding("correction", "", what, task=task, files=changed_files(turn.events), origin="user")


def _is_rule(sentence: str, patterns: Sequence[str]) -> bool:
    if cue(cues.UNDECIDED).search(sentence) or weight(sentence) < _RULE_WORDS:
        return False
    return any(cue(pattern).search(sentence) for pattern in patterns)
