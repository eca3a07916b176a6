"""Whether a prompt states something for personal memory, and what to tell the agent about it."""

from typing import NamedTuple

from memlore.personal.statements import scope_cues as scope
from memlore.personal.statements import stance_cues as stance
from memlore.personal.statements import verdicts
from memlore.personal.statements.sentences import Sentence, sentences_of
from memlore.personal.statements.verdicts import ASK, HABITUAL, IMPLIED, SAVE, SKIP, STATED, Reading, read, store_for

# A prompt of more sentences briefs a task, and its "always" and "never" are that task's terms.
_SHORT_PROMPT = 4
# With more words than this, a sentence says something of its own and does not just qualify the one before.
_TAG_WORDS = 9
_QUOTE_LENGTH = 200
_RANKS = {SAVE: 2, ASK: 1, SKIP: 0}


class Judgement(NamedTuple):
    """`verdict` is save, ask or skip. `store` is procedure or profile for save, and otherwise None."""

    verdict: str
    store: str | None
    reason: str

    def __str__(self) -> str:
        return f"{self.verdict.upper()}{f' to {self.store}' if self.store else ''}: {self.reason}"


def judge(text: str) -> Judgement:
    """Decide from the words and the build of the sentences. No file is read."""
    return _judged(text)[0]


def advice(prompt: str) -> str:
    """What the prompt hook tells the agent; nothing for a skip, or for a rule that is stored already."""
    judgement, statements = _judged(prompt)
    if judgement.verdict == SKIP or not (fresh := _not_stored(statements)):
        return ""
    quote = " ".join(each.text for each in fresh)
    quote = quote if len(quote) <= _QUOTE_LENGTH else quote[:_QUOTE_LENGTH] + "…"
    if judgement.verdict == ASK:
        return (
            f'This may be a lasting preference: "{quote}" Do not save it yet: finish the task, '
            "then ask once, at the end of your answer, whether to keep it for every project."
        )
    stores = " and ".join(dict.fromkeys(store_for(each.form) for each in fresh))
    return (
        f'This reads as a standing rule of the user\'s: "{quote}" Finish the task first, then save it with the '
        f"`personal` tool (store: {stores}) and say so in one sentence at the end of your answer."
    )


def _judged(text: str) -> tuple[Judgement, list[Sentence]]:
    """The judgement, and the sentences that it rests on."""
    sentences = sentences_of(text)
    if len(sentences) > _SHORT_PROMPT:
        readings = [(read(each), each) for each in _with_tags(sentences) if _may_be_stated(each)]
        needed = STATED
    else:
        readings = [(read(each), each) for each in _with_tags(sentences)]
        # Beside a task, "don't add comments" is one of its terms.
        tasked = any(each in (verdicts.TASK, verdicts.FOR_NOW, verdicts.QUESTION) for each, _ in readings)
        needed = HABITUAL if tasked else IMPLIED
    kept = [pair for pair in readings if pair[0].verdict == SKIP or pair[0].evidence >= needed]
    default = verdicts.TASK if len(sentences) > _SHORT_PROMPT else verdicts.REMARK
    best: Reading = max((reading for reading, _ in kept), key=lambda each: _RANKS[each.verdict], default=default)
    if best.verdict == SKIP:
        return Judgement(SKIP, None, best.reason), []
    statements = [sentence for reading, sentence in kept if reading.verdict == best.verdict]
    if unsafe := _unsafe(statements):
        return Judgement(SKIP, None, f"It holds {unsafe}, which personal memory refuses."), []
    store = store_for(statements[0].form) if best.verdict == SAVE else None
    return Judgement(best.verdict, store, best.reason), statements


def _may_be_stated(sentence: Sentence) -> bool:
    return scope.OUTRIGHT.within(sentence.form) or scope.EVERYWHERE.within(sentence.form)


def _with_tags(sentences: list[Sentence]) -> list[Sentence]:
    """Join a tag such as "Just this once." or "Stick with that." to the sentence that it qualifies."""
    joined: list[Sentence] = []
    for sentence in sentences:
        if joined and (_is_tag(sentence) or (joined[-1].text.endswith((":", "：")) and _may_be_stated(joined[-1]))):
            last = joined.pop()
            sentence = Sentence(f"{last.text} {sentence.text}", last.form + sentence.form[3:])
        joined.append(sentence)
    return joined


def _is_tag(sentence: Sentence) -> bool:
    form = sentence.form
    if scope.ANAPHORS.opens(form) and (scope.LASTING.within(form) or scope.EVERYWHERE.within(form)):
        return True
    if (form.count(" ") - 3 if form.isascii() else len(form) // 2) > _TAG_WORDS:
        return False
    return scope.ADOPTS.within(form) or scope.TAGS.within(form)


def _unsafe(statements: list[Sentence]) -> str:
    # Loaded late, like the files below: few prompts get this far.
    from memlore.personal.refusals import refusal

    if any(stance.SECRETS.within(each.form) for each in statements):
        return "a secret or sensitive personal data"
    return refusal("\n".join(each.text for each in statements))


def _not_stored(statements: list[Sentence]) -> list[Sentence]:
    from memlore.personal.gist import is_covered
    from memlore.personal.stored import stored_preferences, stored_procedures

    # A bad file is reported when the context is loaded.
    stored = [f"{each.description} {each.applies_when}" for each in stored_preferences(lambda _: None)]
    stored += [f"{item.text} {each.use_when}" for each in stored_procedures(lambda _: None) for item in each.items]
    return [each for each in statements if not any(is_covered(each.text, text) for text in stored)]
