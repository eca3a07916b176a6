"""Whether a text, such as an old message, states a fact as it was before it changed."""

from __future__ import annotations

import re
from functools import lru_cache

from memlore.text.claims import words
from memlore.text.claims.exclusion import is_among, values_of
from memlore.text.claims.reading import claims_of
from memlore.text.claims.subjects import keys_of
from memlore.text.claims.tokens import LINK, tokens_of, word_set
from memlore.text.words import content_words

_SENTENCE_END = re.compile(r"[.!;](?=\s)|[。！；\n]|(?<=[?？])")
_DENIALS = ("not", "ended", "removed", "earlier", "former")
# A message words the subject in its own way. Of one or two words it must have all.
_SUBJECT_SHARE = 2 / 3
# One message is compared with several facts.
_tokens = lru_cache(maxsize=512)(tokens_of)


def repeats(text: str, old: str, current: str) -> bool:
    """Whether a sentence of `text` has the subject of `old` with its value, and the text lacks the `current` value."""
    claim = next(iter(claims_of(old)), None)
    if claim is None:
        return False
    now = [token for later in claims_of(current) for token in later.content]
    changed = [token for token in claim.said if current and not is_among(token, now)]
    gone = values_of(changed) or changed
    come = values_of([token for token in now if not is_among(token, claim.content)])
    named = claim.keys - keys_of(changed)
    subject = named - word_set(words.WEAK_WORDS) or named
    statements = (sentence for sentence in _SENTENCE_END.split(text) if not sentence.endswith(("?", "？")))
    wanted = content_words(old)
    sentences = [_tokens(sentence) for sentence in statements if content_words(sentence) & wanted]
    if any(is_among(value, tokens) for value in come for tokens in sentences):
        return False
    for tokens in sentences:
        keys = keys_of(tokens)
        if any(token.kind in _DENIALS for token in tokens) != claim.denies:
            continue
        # "We use npm" has no subject, so its verb stands for one.
        has_verb = any(token.kind == LINK and token.sort == claim.link for token in tokens)
        has_subject = len(subject & keys) >= len(subject) * (_SUBJECT_SHARE if gone else 1) if subject else has_verb
        if has_subject and all(is_among(token, tokens) for token in gone) and (gone or len(subject) > 1 or has_verb):
            return True
    return False
