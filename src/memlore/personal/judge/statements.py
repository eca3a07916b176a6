"""Find the standing rules in a prompt. The longer its task is, the more plainly a rule has to be stated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from memlore.personal.judge import scope_cues
from memlore.personal.judge.classifier import CUE, chances_of, features_of
from memlore.personal.judge.intent_cues import PRESENTATION, WORK
from memlore.personal.judge.sentences import Sentence, joined, sentence, typed_sentences

STORES = ("procedure", "profile")
ASK, TASK, REMARK = "ask", "task", "remark"

# A longer prompt describes a task, and its "always" and "never" apply to that task alone.
_SHORT_SENTENCES, _SHORT_CHARACTERS = 4, 320
# The probability that a save needs: with one of the cues in `_MARKS`, with none, and inside a long prompt. Wrong saves
# mostly have no such cue. The first two cost about one point of accuracy in cross-validation.
_LIKELY, _UNMARKED, _SURE = 0.6, 0.8, 0.8
_MARKS = frozenset(
    CUE + name
    for name in (
        *("LASTING", "HABITUAL", "EACH_TIME", "EVERYWHERE", "ADOPTS", "SITUATIONS", "QUITS", "FIRM"),
        *("PREFERS", "ABOUT_ME", "BACKGROUND", "SPEECH"),
    )
)
# Whatever its form, a rule that says what "we" do, or that names a source file, is one project's.
_OF_ONE_PROJECT = (
    r"(?:^|[.!] )We (?!should|can|could|will|might|may)"
    r"|\bin `?[\w/-]+\.(?:py|[jt]sx?|go|rs|java|kt|rb|php|c|cpp|cs|swift)\b"
)
# A longer sentence says something of its own and does not just qualify the one before.
_TAG_CHARACTERS = 50
# No more statements of a long prompt are judged, to bound a hook's time.
_MOST_WEIGHED = 4


def read_prompt(text: str, weights: bytes) -> tuple[str, list[tuple[str, Sentence]]]:
    """The prompt's kind, and the statements to save or to ask about, each with its own kind."""
    typed = typed_sentences(text)
    if not typed:
        return REMARK, []
    kind = TASK
    if len(typed) <= _SHORT_SENTENCES and len(text.strip()) <= _SHORT_CHARACTERS:
        sentences = [sentence(each) for each in typed]
        whole, statements = joined(sentences), _with_tags(sentences)
        kind = _kind_of(whole, weights, _LIKELY)
        if kind == ASK or kind in STORES:
            parts = _rules_among(statements, weights, _LIKELY) if kind in STORES and len(statements) > 1 else []
            return kind, parts or [(kind, whole)]
    rules = _rules_among(list(islice(_lasting_statements(typed), _MOST_WEIGHED)), weights, _SURE)
    return rules[0][0] if rules else kind, rules


def _kind_of(statement: Sentence, weights: bytes, threshold: float) -> str:
    features = features_of(statement)
    chances = chances_of(features, weights)
    if _MARKS.isdisjoint(features):
        threshold = max(threshold, _UNMARKED)
    stores = {store: chances.pop(store) for store in STORES}
    if sum(stores.values()) >= threshold:
        if CUE + "EVERYWHERE" not in features and re.search(_OF_ONE_PROJECT, statement.text):
            return "repository"
        return max(stores, key=stores.__getitem__)
    return ASK if chances.pop(ASK) > sum(chances.values()) else max(chances, key=chances.__getitem__)


def _rules_among(statements: list[Sentence], weights: bytes, threshold: float) -> list[tuple[str, Sentence]]:
    return [(kind, each) for each in statements if (kind := _kind_of(each, weights, threshold)) in STORES]


def _lasting_statements(typed: list[str]) -> Iterator[Sentence]:
    """The statements that say outright that they last. Only the sentences around a hint of that are parsed."""
    hints = scope_cues.HINTS.split("|")
    hinted = [at for at, text in enumerate(map(str.lower, typed)) if any(map(text.__contains__, hints))]
    near = sorted({each for at in hinted for each in (at - 1, at, at + 1) if 0 <= each < len(typed)})
    return filter(_says_it_lasts, _with_tags([sentence(typed[at]) for at in near]))


def _says_it_lasts(statement: Sentence) -> bool:
    # In one step of a task, "all my projects" says where to look, and not where a rule holds.
    is_step = statement.text.lower().startswith(("step ", "第"))
    return scope_cues.OUTRIGHT.within(statement.form) or (not is_step and scope_cues.EVERYWHERE.within(statement.form))


def _with_tags(sentences: list[Sentence]) -> list[Sentence]:
    """Join a tag such as "Stick with that." to the sentence before it, and a "From now on:" to the one after it."""
    statements: list[Sentence] = []
    for last, this in zip([None, *sentences], sentences, strict=False):
        if last and (_is_tag(this) or (last.text.endswith((":", "：")) and _says_it_lasts(last))):
            this = joined([statements.pop(), this])
        statements.append(this)
    return statements


def _is_tag(tag: Sentence) -> bool:
    if len(tag.text) > _TAG_CHARACTERS:
        return False
    form = tag.form
    qualifies = scope_cues.TAGS.opens(form) or scope_cues.ADOPTS.opens(form)
    # "From now on." is a tag, and "From now on, lint first." a rule of its own.
    return scope_cues.ANAPHORS.opens(form) or (qualifies and not WORK.within(form) and not PRESENTATION.within(form))
