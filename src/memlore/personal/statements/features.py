"""What the model sees of a statement. After a change here or in a cue table, train the model again."""

from __future__ import annotations

from itertools import pairwise

from memlore.personal.phrases import Phrases, has_han, is_han
from memlore.personal.statements import intent_cues, scope_cues, stance_cues
from memlore.personal.statements.sentences import Sentence

CUE = "cue:"

_CUES = {
    name: table
    for module in (intent_cues, scope_cues, stance_cues)
    for name, table in vars(module).items()
    if isinstance(table, Phrases)
}
# A word's start stands in for its stem, and its end for its part of speech.
_STEM, _ENDING = 5, 3


def features_of(statement: Sentence) -> set[str]:
    """Words or Chinese characters, their pairs, the statement's shape, and the cue tables that it has a phrase of."""
    form = statement.form
    chinese = has_han(form)
    tokens = [token for word in form.split() for token in _tokens(word)]
    # Two Chinese characters make about one word.
    length = len(tokens) // 2 if chinese else len(tokens)
    found = {f"chinese:{chinese}", f"length:{length.bit_length()}", f"asks:{statement.asks}"}
    found.update(tokens, map(" ".join, pairwise(tokens)))
    found.update((f"first:{tokens[1]}", f"first:{' '.join(tokens[1:3])}", f"last:{tokens[-2]}"))
    found.update(f"stem:{token[:_STEM]}" for token in tokens if len(token) >= _STEM)
    found.update(f"ending:{token[-_ENDING:]}" for token in tokens if len(token) > _STEM)
    for name, table in _CUES.items():
        if (at := table.find(form)) >= 0:
            found.add(CUE + name)
            if at <= len(" ,"):
                found.add(f"opens:{name}")
    return found


def _tokens(word: str) -> list[str]:
    if is_han(word[0]):
        return list(word)
    # Paths, addresses and file names differ every time, and all point at one thing.
    return ["<name>" if "." in word[1:-1] or word.count("/") > 1 or "_" in word or word[0] in "@#" else word]
