"""A real catalog, and a space over it that uses the real default model."""

import hashlib
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from memlore.embeddings.local_engine import LocalEngine
from memlore.embeddings.space import DEFAULT_MODEL, Space

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE texts(number INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER, text TEXT, priority INTEGER);
CREATE INDEX by_key ON texts(key);
CREATE VIEW embeddable AS SELECT number, key, text, priority FROM texts;
CREATE TABLE meta(name TEXT PRIMARY KEY, value);
INSERT INTO meta VALUES ('generation', 0), ('birth', random()), ('removed', 0);
CREATE TRIGGER counting AFTER DELETE ON texts BEGIN UPDATE meta SET value = value + 1 WHERE name = 'removed'; END;
"""


class Catalog:
    """The writing side of the contract in `Space.catalog`."""

    def __init__(self, path):
        self.path = path
        self.create()

    def create(self):
        self.connection = sqlite3.connect(self.path)
        self.connection.executescript(SCHEMA + "PRAGMA synchronous = OFF;")

    def add(self, *texts, priority=0):
        keys = [int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True) for text in texts]
        rows = [(key, text, priority) for key, text in zip(keys, texts, strict=True)]
        self.change("INSERT INTO texts VALUES (NULL, ?, ?, ?)", rows)
        return keys

    def remove(self, *keys):
        self.change("DELETE FROM texts WHERE key = ?", [(key,) for key in keys])

    def change(self, statement, rows):
        with self.connection:
            self.connection.executemany(statement, rows)
            self.connection.execute("UPDATE meta SET value = value + 1 WHERE name = 'generation'")

    def close(self):
        self.connection.close()


@pytest.fixture
def catalog(tmp_path):
    with closing(Catalog(tmp_path / "catalog.db")) as catalog:
        yield catalog


@pytest.fixture
def space(tmp_path, catalog, home):
    return Space(tmp_path / "index/memory.lance", catalog.path, DEFAULT_MODEL, Path(os.environ["MEMLORE_MODELS"]))


@pytest.fixture
def engine(space):
    with closing(LocalEngine()) as engine:
        engine.prepare(space)
        yield engine


@pytest.fixture
def checkpoint(tmp_path):
    """A model folder with a tiny BERT of random weights, 16 wide."""
    folder = tmp_path / "tiny"
    folder.mkdir()
    vocabulary = {word: number for number, word in enumerate(["[UNK]", "port", "tabs", "the", "query", "passage"])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(folder / "tokenizer.json")
    config = {"model_type": "bert", "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 16}))
    layer = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    squares = [f"embeddings.{kind}_embeddings" for kind in ("word", "position", "token_type")]
    squares += [f"encoder.layer.0.{name}" for name in (*layer, "intermediate.dense", "output.dense")]
    norms = ["embeddings.LayerNorm", "encoder.layer.0.attention.output.LayerNorm", "encoder.layer.0.output.LayerNorm"]
    random = np.random.default_rng(0)
    weights = {f"{name}.weight": random.normal(0, 0.2, (16, 16)).astype(np.float32) for name in squares}
    weights |= {f"{name}.weight": np.ones(16, np.float32) for name in norms}
    weights |= {f"{name}.bias": np.zeros(16, np.float32) for name in squares + norms}
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.fixture
def tiny(space, checkpoint, tmp_path):
    """The same table and catalog with the tiny model, and a model cache of the test's own."""
    return space._replace(model=str(checkpoint), models=tmp_path / "models")
