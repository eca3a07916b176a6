"""Find the texts that share most of their words, without comparing every pair."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence

from memlore.text.words import content_words

# These two bound the work for each text, also among thousands that were written from one template.
_TEXTS_PER_WORD = 12
_WORDS_PER_TEXT = 16


def near_pairs(texts: Sequence[str], least: float, most: int) -> Iterator[tuple[int, int, float]]:
    """Yield the positions of an earlier and a later text, and their overlap, where that is at least `least`.

    Each text is paired with at most `most` earlier ones. Two texts that overlap this much share one of their rarest
    words, so only those words are looked up.
    """
    words = [content_words(text) for text in texts]
    frequency = Counter(word for each in words for word in each)
    texts_by_key: dict[str | frozenset[str], deque[int]] = defaultdict(lambda: deque(maxlen=_TEXTS_PER_WORD))
    for later, ours in enumerate(words):
        if not ours:
            continue
        rarest = sorted(ours, key=lambda word: (frequency[word], word))
        rarest = rarest[: len(ours) - math.ceil(len(ours) * least / (2 - least) - 1e-9) + 1]
        # The whole set is a key too, so that a copy is found however common its words are.
        keys: list[str | frozenset[str]] = [ours, *[word for word in rarest if frequency[word] > 1][:_WORDS_PER_TEXT]]
        candidates = {earlier for key in keys for earlier in texts_by_key[key]}
        scored = ((2 * len(ours & words[other]) / (len(ours) + len(words[other])), other) for other in candidates)
        for overlap, earlier in heapq.nlargest(most, (pair for pair in scored if pair[0] >= least)):
            yield earlier, later, overlap
        for key in keys:
            texts_by_key[key].append(later)
