"""One ranking function: a weighted sum of named signals."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from memlore.files.layouts import ARCHIVE, CAPTURED_ROLES, CONVERSATIONS, FINDINGS
from memlore.index.lookup import Row
from memlore.recall.keywords import Keywords
from memlore.recall.query import Query, literalness
from memlore.semantic.space import Similarities
from memlore.text.periods import Period
from memlore.text.words import split_terms

WEIGHTS = {
    "keyword": 3.0,
    "vector": 1.0,
    "coverage": 0.0,
    "graph": 0.5,
    "literal": 4.0,
    "prev1": 0.3, "prev2": 0.1, "next1": 0.2, "next2": 0.1, "answer": 0.0,
    "session": 1.0, "session_best": 0.0, "session_user": 0.0,
    "speaker": 1.5,
    "date": 2.0,
    "length": 0.0, "short": 0.0, "question": 0.0, "user": 0.0, "action": 0.0, "finding": 0.0, "daily": 0.0, "piece": 0.0,
    "curated": 0.4,
    "recency": 0.1,
    "retired": -0.8,
}
_LEAST_SPREAD = 0.02
_MIDPOINT = 4.0


class Evidence(NamedTuple):
    """What the searches found. `sessions` is by file, and `graph` by row number."""

    query: Query
    keywords: Keywords
    vectors: Similarities | None
    sessions: Mapping[int, float]
    graph: Mapping[int, float]
    periods: Sequence[Period]
    today: date


class Ranked(NamedTuple):
    row: Row
    total: float
    signals: Mapping[str, float]

    @property
    def score(self) -> float:
        return 1 / (1 + math.exp(-(self.total - _MIDPOINT) / _MIDPOINT))


def own_scores(rows: Sequence[Row], evidence: Evidence) -> dict[int, tuple[float, float]]:
    scores, vectors = evidence.keywords.scores, evidence.vectors
    best = max(scores.values(), default=1.0)
    cosines, mean, spread = (vectors.cosines, vectors.mean, max(vectors.spread, _LEAST_SPREAD)) if vectors else ({}, 0, 1)
    return {row.number: (scores.get(row.number, 0.0) / best, (cosines.get(row.key, mean) - mean) / spread) for row in rows}


def rank(rows: Sequence[Row], evidence: Evidence) -> list[Ranked]:
    own = own_scores(rows, evidence)
    base = {(row.file, row.position): 3 * own[row.number][0] + max(own[row.number][1], 0) for row in rows if row.role == CONVERSATIONS}
    at = {(row.file, row.position): row for row in rows}
    best: dict[int, float] = {}
    bestu: dict[int, float] = {}
    for (file, p), value in base.items():
        best[file] = max(best.get(file, 0), value)
        if at[file, p].origin == "user":
            bestu[file] = max(bestu.get(file, 0), value)
    words = set(evidence.query.words)

    @cache
    def named(speaker: str | None) -> bool:
        return bool(speaker) and not words.isdisjoint(split_terms(speaker or "")[0])

    @cache
    def dated(day: str | None) -> tuple[float, float]:
        if not day:
            return 0, 0
        d = date.fromisoformat(day)
        gaps = [p.days_from(d) for p in evidence.periods]
        return max((0.5 ** (g / 5 if g >= 0 else -g / 2) for g in gaps), default=0.0), 0.5 ** (max((evidence.today - d).days, 0) / 90)

    ranked = []
    for row in rows:
        f, p = row.file, row.position
        k, v = own[row.number]
        mine = 3 * k + max(v, 0)
        msg = row.role == CONVERSATIONS
        prev = at.get((f, p - 1))
        s = {
            "keyword": k, "vector": v, "coverage": evidence.keywords.covered.get(row.number, 0) / (evidence.keywords.weight or 1),
            "graph": evidence.graph.get(row.number, 0.0), "literal": literalness(evidence.query, row.text),
            "prev1": base.get((f, p - 1), 0) if msg else mine / 2, "prev2": base.get((f, p - 2), 0) if msg else mine / 2,
            "next1": base.get((f, p + 1), 0) if msg else mine / 2, "next2": base.get((f, p + 2), 0) if msg else mine / 2,
            "answer": base.get((f, p - 1), 0) if prev and "?" in prev.text[-200:] else 0,
            "session": evidence.sessions.get(f, 0) if msg else k, "session_best": best.get(f, mine), "session_user": bestu.get(f, 0) if msg else mine,
            "speaker": named(row.speaker), "date": dated(row.date)[0],
            "length": math.log(min(len(row.text), 1000) / 200), "short": min(math.log(len(row.text) / 200), 0), "question": row.text.endswith(("?", "？")),
            "user": msg and row.origin == "user", "action": row.kind == "action", "finding": row.role == FINDINGS, "daily": row.role == "daily", "piece": row.piece > 0,
            "curated": row.role not in (*CAPTURED_ROLES, ARCHIVE), "recency": dated(row.date)[1], "retired": row.retired,
        }
        ranked.append(Ranked(row, sum(WEIGHTS[name] * value for name, value in s.items()), s))
    return sorted(ranked, key=lambda item: (item.total, item.row.date or "", item.row.position), reverse=True)
