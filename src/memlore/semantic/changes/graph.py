"""Turn the DeBERTa checkpoint and memlore's adapter for it into an int8 ONNX graph, without PyTorch."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import StringStringEntryProto, TensorProto

from memlore.semantic.nodes import EMBEDDING_RANGE, RUNTIME_OPS, Builder, Weights, quantise

MAX_TOKENS = 128
"""Up to this distance DeBERTa has an embedding for each relative position. Beyond it they come in buckets."""
MARKED_LAYER = 4
"""The layers before this one are the publisher's own. Here each token learns its side, and whether both have it."""

LAYERS, HEADS, EPSILON = 12, 12, 1e-7
# A few of DeBERTa's activations are so large that one range for a whole text leaves nothing of the others.
# So each run of this many values has its own.
_BLOCK = 32
_INT8_ACTIVATIONS = 4
_ROWS_AT_ONCE = 8192


def build_graph(checkpoint: Weights, adapter: Weights, words: Path) -> bytes:
    """A serialised model from `ids` and `types` (1, tokens) to `logit` (1, 1).

    The word embeddings are written to `words`, beside the graph: ONNX Runtime maps that file, and reads only the rows
    in use.
    """
    weights = {name.removeprefix("deberta."): value for name, value in checkpoint.items()}
    graph = _Deberta({**weights, **adapter}, EPSILON)
    states, distances = graph.embeddings(words), graph.distances()
    for number in range(LAYERS):
        if number == MARKED_LAYER:
            states = graph.marked(states)
        states = graph.layer(states, distances, f"encoder.layer.{number}")
    return graph.serialised("deberta", graph.logit(states), "logit", ["batch", 1])


class _Deberta(Builder):
    def embeddings(self, file: Path) -> str:
        table = self._weights["embeddings.word_embeddings.weight"]
        scales = []
        with file.open("wb") as out:
            for start in range(0, len(table), _ROWS_AT_ONCE):
                integers, some = quantise(table[start : start + _ROWS_AT_ONCE].astype(np.float32), EMBEDDING_RANGE)
                out.write(integers.tobytes())
                scales.append(some)
        outside = TensorProto(name="words", data_type=TensorProto.INT8, dims=table.shape)
        outside.data_location = TensorProto.EXTERNAL
        outside.external_data.append(StringStringEntryProto(key="location", value=file.name))
        self._constants.append(outside)
        return self._normalise(self._words(outside.name, np.concatenate(scales)), "embeddings.LayerNorm")

    def marked(self, states: str) -> str:
        return self._node("Add", states, self._node("Gather", self._floats("marks"), "types"))

    def distances(self) -> tuple[str, str]:
        """For each head and each two tokens, the row of their distance in `_positions`; and the same transposed."""
        places = np.arange(MAX_TOKENS)
        count = self._node("Shape", "ids", start=1)
        ends = self._node("Concat", count, count, axis=0)
        rows = self._node("Slice", self._constant(places[:, None] - places + MAX_TOKENS - 1), self._ints(0, 0), ends)
        rows = self._node("Expand", rows, self._ints(1, HEADS, 1, 1))
        return rows, self._swapped(rows)

    def layer(self, states: str, distances: tuple[str, str], name: str) -> str:
        attended = self._linear(
            self._attention(states, distances, f"{name}.attention.self"), f"{name}.attention.output.dense"
        )
        states = self._add_and_normalise(attended, states, f"{name}.attention.output.LayerNorm")
        inner = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=RUNTIME_OPS)
        return self._add_and_normalise(self._linear(inner, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")

    def logit(self, states: str) -> str:
        pooled = self._node("Gelu", self._exact_linear(self._first_token(states), "pooler.dense"), domain=RUNTIME_OPS)
        return self._exact_linear(pooled, "head")

    def _attention(self, states: str, distances: tuple[str, str], name: str) -> str:
        """A score is the sum of three: word with word, word with position, and position with word."""
        query, key, value = (
            self._by_head(self._linear(states, f"{name}.{part}_proj")) for part in ("query", "key", "value")
        )
        keys, queries = self._positions(f"{name}.key_proj"), self._positions(f"{name}.query_proj")
        forward, backward = (
            self._node("GatherElements", self._node("MatMul", words, self._constant(positions)), rows, axis=3)
            for words, positions, rows in ((query, keys, distances[0]), (key, queries, distances[1]))
        )
        scores = self._node("Sum", self._node("MatMul", query, self._swapped(key)), forward, self._swapped(backward))
        scale = self._constant(np.array([1 / math.sqrt(3 * keys.shape[1])], np.float32))
        mixed = self._node("MatMul", self._node("Softmax", self._node("Mul", scores, scale)), value)
        return self._node("Reshape", self._node("Transpose", mixed, perm=[0, 2, 1, 3]), self._ints(0, 0, -1))

    def _positions(self, projection: str) -> NDArray[np.float32]:
        """The embeddings of the distances, projected: (heads, width of a head, distances)."""
        table = self._weight("encoder.rel_embeddings.weight")
        table = table[len(table) // 2 - MAX_TOKENS + 1 : len(table) // 2 + MAX_TOKENS]
        table = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(table.var(axis=1, keepdims=True) + EPSILON)
        table = table * self._weight("encoder.LayerNorm.weight") + self._weight("encoder.LayerNorm.bias")
        projected = table @ self._adapted(projection).T + self._weight(f"{projection}.bias")
        return np.asarray(projected.reshape(len(table), HEADS, -1).transpose(1, 2, 0), np.float32)

    def _adapted(self, name: str) -> NDArray[np.float32]:
        weight = self._weight(f"{name}.weight")
        if f"{name}.up" not in self._weights:
            return weight
        return np.asarray(weight + self._weight(f"{name}.up") @ self._weight(f"{name}.down"), np.float32)

    def _linear(self, value: str, name: str) -> str:
        weight = self._adapted(name)
        outputs, inputs = weight.shape
        integers, scales = quantise(weight.reshape(-1, _BLOCK), EMBEDDING_RANGE)
        # The operator takes unsigned bytes, with 128 for zero.
        blocks = (integers.view(np.uint8) ^ 128).reshape(outputs, -1, _BLOCK)
        operands = (
            self._constant(blocks),
            self._constant(scales.reshape(outputs, -1)),
            "",
            "",
            self._floats(f"{name}.bias"),
        )
        shape: dict[str, Any] = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self._node(
            "MatMulNBits", value, *operands, domain=RUNTIME_OPS, accuracy_level=_INT8_ACTIVATIONS, **shape
        )

    def _by_head(self, value: str) -> str:
        return self._node("Transpose", self._node("Reshape", value, self._ints(0, 0, HEADS, -1)), perm=[0, 2, 1, 3])

    def _swapped(self, value: str) -> str:
        return self._node("Transpose", value, perm=[0, 1, 3, 2])

    def _ints(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))
