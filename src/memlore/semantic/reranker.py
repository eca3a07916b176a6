"""Judge how well texts answer a question, by reading each together with it."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.semantic.network import Network
from memlore.semantic.scripts import is_readable


class Reranker(Network):
    """A loaded cross-encoder."""

    def scores(self, query: str, texts: Sequence[str]) -> list[float | None]:
        """A logit for each text, or None where the model cannot read it or the query."""
        if not is_readable(query, self.facts.scripts):
            return [None] * len(texts)
        readable = [text for text in dict.fromkeys(texts) if is_readable(text, self.facts.scripts)]
        logits = dict(zip(readable, self._each(lambda text: float(self._run(query, text)[0]), readable), strict=True))
        return [logits.get(text) for text in texts]
