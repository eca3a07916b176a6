"""A whole prompt: a rule needs plainer words the more task there is around it."""

from memlore.personal.statements import scope_cues as scope
from memlore.personal.statements import stance_cues as stance
from memlore.personal.statements import verdicts
from memlore.personal.statements.sentences import Sentence, sentences_of
from memlore.personal.statements.verdicts import ASK, HABITUAL, IMPLIED, SAVE, SKIP, STATED, Reading, read

# A prompt of more sentences briefs a task, and its "always" and "never" are that task's terms.
_SHORT_PROMPT = 4
# With more words than this, a sentence says something of its own and does not just qualify the one before.
_TAG_WORDS = 9
_RANKS = {SAVE: 2, ASK: 1, SKIP: 0}


def read_prompt(text: str) -> tuple[Reading, list[Sentence]]:
    """The reading that counts, and the sentences that it rests on; none for a skip."""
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
        return best, []
    statements = [sentence for reading, sentence in kept if reading.verdict == best.verdict]
    if unsafe := _unsafe(statements):
        return Reading(SKIP, f"It holds {unsafe}, which personal memory refuses."), []
    return best, statements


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
    # Loaded late: few prompts get this far.
    from memlore.personal.refusals import refusal

    if any(stance.SECRETS.within(each.form) for each in statements):
        return "a secret or sensitive personal data"
    return refusal("\n".join(each.text for each in statements))
