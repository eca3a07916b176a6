"""Split a pair of texts into the change model's tokens, without loading its whole vocabulary.

All 250,000 pieces take a second to load and 270 MB to hold. A text can only be split into pieces that occur in it, so
a tokenizer that knows just those gives the same result.
"""

from __future__ import annotations

import json
import sqlite3
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from memlore.semantic.models import TOKENIZER

PIECES = "pieces.db"

_OPENING, _SEPARATOR, _UNKNOWN = 1, 2, 3
_LONGEST_PIECE = 16
_WORD_START = "\u2581"


def write_vocabulary(original: Path, target: Path) -> None:
    """Part the publisher's tokenizer file into its pieces and the rest, both in the folder `target`."""
    rest = json.loads(original.read_bytes())
    # Without its markers, so that a text that says "[SEP]" stays text.
    rows = [(piece, number, score) for number, (piece, score) in enumerate(rest["model"]["vocab"]) if score]
    with closing(sqlite3.connect(target / PIECES)) as database, database:
        database.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, number INTEGER, score REAL) WITHOUT ROWID")
        database.executemany("INSERT INTO pieces VALUES (?, ?, ?)", sorted(rows))
    rest |= {"model": {"type": "Unigram", "unk_id": 0}, "added_tokens": [], "post_processor": None}
    (target / TOKENIZER).write_text(json.dumps(rest), encoding="utf-8")


def split(folder: Path, texts: Sequence[str]) -> list[list[int]]:
    """Each text's tokens, by the vocabulary in `folder`."""
    from tokenizers import Tokenizer

    words = {_WORD_START + word for text in texts for word in unicodedata.normalize("NFKC", text).split()}
    parts = {word[at : at + size + 1] for word in words for at in range(len(word)) for size in range(_LONGEST_PIECE)}
    with closing(sqlite3.connect(f"{(folder / PIECES).absolute().as_uri()}?immutable=1", uri=True)) as database:
        query = "SELECT piece, number, score FROM pieces WHERE piece IN (SELECT value FROM json_each(?))"
        rows = [("", _UNKNOWN, 0.0), *database.execute(query, [json.dumps(list(parts))])]
    rest = json.loads((folder / TOKENIZER).read_bytes())
    rest["model"]["vocab"] = [(piece, score) for piece, _, score in rows]
    tokenizer = Tokenizer.from_str(json.dumps(rest)).compile()
    return [[rows[at][1] for at in tokenizer.encode(text).ids] for text in texts]


def paired(old: Sequence[int], new: Sequence[int]) -> tuple[list[int], list[int]]:
    """The tokens of both texts in a row, and a mark for each: 0 in the old, 2 in the new, 1 more if both have it."""
    first, second = [_OPENING, *old, _SEPARATOR], [*new, _SEPARATOR]
    both = set(first) & set(second)
    return first + second, [int(token in both) for token in first] + [2 + (token in both) for token in second]
