"""Which rows hold a term or name a node. The work is bounded, however common the term and however large the store."""

import math
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from memlore.index.catalog import CURATED_BIT, NUMBER_MASK, file_of
from memlore.index.queries import Scope
from memlore.text.stems import in_any_form, other_forms

# A word in an entry's headings says less about it than a word of its own.
_CONTEXT_WEIGHT = 0.5
# Chosen to put a word as it was typed before its other forms.
_OTHER_FORM_WEIGHT = 0.8
# About 25 ms of work. Past it the commonest terms, which count least, are only looked for together.
BUDGET = 10_000
_JOINED_TERMS = 3
_ENOUGH_JOINED = 20
_FTS5_LEAST_IDF = 1e-6
# A word that four of a new store's five entries have is not yet a common one.
_LEAST_ROWS = 100


class Term(NamedTuple):
    """A phrase of a query. `matches` maps postings to BM25's part for frequency and length, which is near 1."""

    phrase: str
    weight: float
    """How rare it is: BM25's inverse document frequency."""
    rows: int
    matches: dict[int, float]
    numbers: frozenset[int]
    """The numbers of the rows in `matches`."""


def _term(phrase: str, weight: float, rows: int, matches: dict[int, float]) -> Term:
    return Term(phrase, weight, rows, matches, frozenset(map(NUMBER_MASK.__and__, matches)))


class Postings:
    """Looks terms and nodes up within one scope. Unless `scored`, every match counts as 1, which is quicker."""

    def __init__(self, connection: sqlite3.Connection, scope: Scope, *, scored: bool = True) -> None:
        self._connection = connection
        self._scope = scope
        self._scored = scored
        files = connection.execute("SELECT id, size, view IN ('', ?) FROM files", (scope.view,)).fetchall()
        self.rows: int = sum(size for _, size, _ in files)
        self.file_sizes: dict[int, int] = {file: size for file, size, seen in files if seen}
        self._sees_all = len(self.file_sizes) == len(files)
        self._languages = [name for (name,) in connection.execute("SELECT name FROM languages")]

    def terms(self, phrases: Sequence[str], budget: int = BUDGET) -> list[Term]:
        """Look up each phrase, the rarest first. Those that exceed the budget come last, joined into one term."""
        most = budget // 2
        counts = {phrase: self._count("terms", in_any_form(phrase, self._languages), most) for phrase in phrases}
        found, common = [], []
        for phrase in sorted(counts, key=counts.__getitem__):
            if (count := counts[phrase]) < most and count <= budget:
                budget -= count
                found.append(
                    _term(phrase, self.rarity(count), count, self._matches(phrase, count, most) if count else {})
                )
            else:
                common.append(phrase)
        return [*found, self._joined(common, counts, most // 2)] if common else found

    def rows_naming(self, node: str, most: int) -> tuple[int, list[int]]:
        """How many rows name a node, roughly, and up to `most` of them: curated ones first, and then the newest."""
        from memlore.index.rows import node_token  # Hooks ask for no nodes.

        found = [posting for posting, _ in self._select("links", "0", node_token(node), most)]
        return len(found) if len(found) < most else self._count("links", node_token(node), 4 * most), found

    def rarity(self, count: int) -> float:
        """Return BM25's inverse document frequency for a term that `count` rows have."""
        return math.log(1 + (max(self.rows, _LEAST_ROWS, count) - count + 0.5) / (count + 0.5))

    def _joined(self, phrases: Sequence[str], counts: dict[str, int], most: int) -> Term:
        """Return one term for the rows that hold several of these common phrases at once."""
        for size in range(min(len(phrases), _JOINED_TERMS), 0, -1):
            expression = " AND ".join(phrases[:size])
            # Scoring would read every row of each term, which is what the budget forbids.
            any_forms = " AND ".join(in_any_form(phrase, self._languages) for phrase in phrases[:size])
            matches = dict(self._select("terms", "1.0", any_forms, most))
            if len(matches) >= _ENOUGH_JOINED or (matches and size > 1):
                break
        return _term(expression, sum(self.rarity(counts[phrase]) for phrase in phrases[:size]), len(matches), matches)

    def _count(self, table: str, phrase: str, most: int) -> int:
        """Count the rows that match. Past `most`, estimate it from how much of the store the first matches span."""
        query = f"SELECT count(*), max(rowid) FROM (SELECT rowid FROM {table} WHERE {table} MATCH ? LIMIT ?)"
        count, last = self._connection.execute(query, (phrase, most)).fetchone()
        if count < most or last & CURATED_BIT:
            return int(count)
        passed = sum(size for file, size in self.file_sizes.items() if file <= file_of(last))
        return int(max(count, count * self.rows // max(passed, 1)))

    def _matches(self, phrase: str, count: int, most: int) -> dict[int, float]:
        """Score the `count` rows that hold a phrase in any form."""
        if not self._scored:
            return dict(self._select("terms", "1.0", in_any_form(phrase, self._languages), most))
        forms = {form: self._count("terms", form, most) for form in other_forms(phrase, self._languages)}
        if not any(forms.values()):
            return self._scores(phrase, count, most)
        # One by one, since FTS5 would add up the scores of a row's forms.
        matches: dict[int, float] = {}
        for form, rows in (*forms.items(), (phrase, self._count("terms", phrase, most))):
            if rows:
                weight = 1.0 if form == phrase else _OTHER_FORM_WEIGHT
                matches |= {posting: weight * part for posting, part in self._scores(form, rows, most).items()}
        return matches

    def _scores(self, phrase: str, count: int, most: int) -> dict[int, float]:
        scale = max(math.log((self.rows - count + 0.5) / (count + 0.5)), _FTS5_LEAST_IDF)
        return dict(self._select("terms", f"bm25(terms, 1.0, {_CONTEXT_WEIGHT})", phrase, most, -scale))

    def _select(self, table: str, score: str, phrase: str, most: int, scale: float = 1.0) -> list[tuple[int, float]]:
        source, condition, bound = table, f"{table} MATCH ? AND {table}.rowid >= ?", list[object]()
        if self._scope.is_narrowed or not self._sees_all:
            clause, bound = self._scope.clause()
            source += " CROSS JOIN entries e CROSS JOIN files f"
            condition += f" AND e.number = {table}.rowid & {NUMBER_MASK} AND f.id = e.file AND {clause}"
        # The scale is bound, so that SQLite need not compile the statement for each term.
        query = f"SELECT {table}.rowid, {score} / ? FROM {source} WHERE {condition} ORDER BY {table}.rowid DESC LIMIT ?"
        least = CURATED_BIT if self._scope.curated else 0
        return self._connection.execute(query, (scale, phrase, least, *bound, most)).fetchall()
