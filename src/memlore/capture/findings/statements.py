"""What was said in so many words: a root cause, a decision with its reason, a user's correction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

from memlore.capture.findings import turn_cues as cues
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.fix_cues import CONNECTION_LOST
from memlore.capture.findings.prose import WHAT_LIMIT, WHY_LIMIT, digest, explains, is_concrete, lasts, leans, weight
from memlore.capture.findings.sentences import Sentence, closed, cue, section_of, sentences_of
from memlore.capture.findings.work import changed_files, last_word, task_line
from memlore.capture.prompts import is_substantial
from memlore.text.excerpts import one_line
from memlore.transcripts.events import PLAN, PROMPT, QUESTION, REPLY, REPORT, Event

# In words of substance: what it takes to name a thing and say what is wrong with it, or what to do with it.
_CAUSE_WORDS = 6
_RULE_WORDS = 2
# A longer prompt is a brief for one task, and its dos and don'ts end with that task.
_REMARK_LIMIT = 600
_PASSAGE_SENTENCES = 4


def causes(turn: Turn) -> Iterator[Finding]:
    """The cause that the turn stated last, since an investigation corrects itself as it goes."""
    closing = last_word(turn.events)
    for event in reversed(turn.events):
        if event.type in (REPLY, REPORT, PLAN) and (what := stated_cause(event.text, event is closing)):
            # A subagent's bare observation cannot be understood without the question that it answers.
            if event.agent and not (turn.task or explains(what)):
                continue
            files = changed_files(turn.events)
            yield Finding("cause", "", what, task=task_line(turn.task), files=files, agent=event.agent)
            return


def stated_cause(text: str, settled: bool) -> str:
    """The passage of `text` that says why something went wrong. Unless `settled`, it has to say "root cause"."""
    if not _holds(text, cues.CAUSE_HINTS if settled else cues.ROOT_CAUSE_HINTS):
        return ""
    sentences = sentences_of(text)
    pattern = cue(f"{cues.ROOT_CAUSE}|{cues.CAUSE}" if settled else cues.ROOT_CAUSE)
    passages = [_passage(sentences, at) for at, sentence in enumerate(sentences) if pattern.search(sentence.text)]
    for passage in (section_of(sentences, cues.CAUSE_HEADING), *passages):
        certain = list(takewhile(_is_certain, passage))
        what = digest(certain)
        opening = passage[0].text if passage else ""
        passing = cue(cues.OWN_SLIP).search(opening) or cue(CONNECTION_LOST).search(what)
        specific = is_concrete(what) or cue(cues.ROOT_CAUSE).search(what)
        if specific and weight(what) >= _CAUSE_WORDS and not passing:
            remedy = takewhile(_is_certain, section_of(sentences, cues.REMEDY_HEADING))
            return digest([*certain, *(sentence for sentence in remedy if sentence not in certain)])
    return ""


def _is_certain(sentence: Sentence) -> bool:
    is_remedy = cue(cues.REMEDY).match(sentence.text) or cue(cues.REMEDY_HEADING).match(sentence.section)
    return not cue(cues.HEDGE if is_remedy else f"{cues.HEDGE}|{cues.CONDITION}").search(sentence.text)


def _passage(sentences: Sequence[Sentence], at: int) -> Sequence[Sentence]:
    """The sentence at `at` with what it leans on, the rest of its paragraph, its list, and the remedy after it."""
    first = sentences[at]
    if not lasts(first):
        return ()
    start = at - 1 if at and leans(first.text) else at
    end = at + 1
    while end < min(len(sentences), at + _PASSAGE_SENTENCES):
        last, following = sentences[end - 1], sentences[end]
        goes_on = following.line == last.line or following.depth > first.depth or cue(cues.REMEDY).match(following.text)
        if not goes_on or following.section != first.section:
            break
        end += 1
    return sentences[start:end] if lasts(sentences[start]) and not leans(sentences[start].text) else ()


def _holds(text: str, hints: Sequence[str]) -> bool:
    lower = text.lower()
    return any(hint in lower for hint in hints)


def decisions(turn: Turn) -> Iterator[Finding]:
    """Choices that were made with a reason, and those that the user made when asked."""
    for event in turn.events:
        if event.type == QUESTION:
            yield from _answered(event, turn)
        elif event.type in (REPLY, PLAN) and _holds(event.text, cues.DECISION_HINTS):
            yield from _reasoned(event, cues.DECISION, turn)
        elif is_remark(event):
            yield from _reasoned(event, cues.USER_DECISION, turn)


def _reasoned(event: Event, pattern: str, turn: Turn) -> Iterator[Finding]:
    sentences = sentences_of(event.text)
    for at, sentence in enumerate(sentences):
        if not cue(pattern).search(sentence.text) or cue(cues.UNDECIDED).search(sentence.text):
            continue
        following = [later.text for later in sentences[at + 1 : at + 2] if cue(cues.REASON_FOLLOWS).match(later.text)]
        what = one_line(" ".join(map(closed, [sentence.text, *following])), WHAT_LIMIT)
        reason = cue(cues.REASON).search(sentence.text)
        why = sentence.text[reason.start() :] if reason else "".join(following)
        if (
            weight(why) >= _RULE_WORDS
            and weight(what) >= _CAUSE_WORDS
            and not leans(what)
            and not cue(cues.ONE_OFF).search(what)
        ):
            origin = "user" if event.type == PROMPT else "agent"
            why = one_line(why, WHY_LIMIT)
            yield Finding("decision", "decision", what, why, task_line(turn.task), (), event.agent, origin)


def _answered(event: Event, turn: Turn) -> Iterator[Finding]:
    questions, answers = event.text.strip().splitlines(), event.output.strip().splitlines()
    pairs = zip(questions, answers, strict=True) if len(questions) == len(answers) else [(event.text, event.output)]
    settled = [
        f"{one_line(question, WHY_LIMIT)} The user chose: {closed(one_line(answer, WHY_LIMIT - 20))}"
        for question, given in pairs
        if (answer := cue(cues.RECOMMENDED).sub("", given[:WHAT_LIMIT]).strip())
        and not cue(cues.NEXT_MOVE).search(question)
        and _chooses(answer)
    ]
    if settled and not event.failed:
        # Questions that are asked together are about one thing, and explain each other.
        ends = accumulate(len(text) + 1 for text in settled)
        what = " ".join(text for text, end in zip(settled, ends, strict=True) if end - 1 <= WHAT_LIMIT)
        yield Finding("decision", "decision", what, task=task_line(turn.task), agent=event.agent, origin="user")


def _chooses(answer: str) -> bool:
    label = cue(cues.OPTION_LABEL).match(answer)
    return not cue(cues.NO_CHOICE).search(answer) and (not label or weight(answer[label.end() :]) > _RULE_WORDS)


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
