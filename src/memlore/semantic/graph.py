"""Turn a BERT checkpoint into an int8 ONNX graph, without PyTorch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from memlore.semantic.nodes import EMBEDDING_RANGE, RUNTIME_OPS, Builder, Weights, quantise

# Seven bits: with eight, x86 processors without VNNI overflow while they sum products. It costs 0.001 of cosine.
_WEIGHT_RANGE = 63


class Architecture(NamedTuple):
    """What the weights alone do not say."""

    layers: int
    heads: int
    epsilon: float
    scoring: bool
    """Whether the checkpoint is a cross-encoder, whose head turns a pair of texts into one number."""


def build_graph(weights: Weights, architecture: Architecture) -> bytes:
    """A serialised model from `ids` and `types` (batch, tokens) to `states` (batch, tokens, width).

    It takes no mask, so texts cannot be padded. Pooling is the caller's. A cross-encoder gives `logit` (batch, 1).
    """
    # A checkpoint with a head on top keeps the encoder under "bert.".
    graph = _Bert({name.removeprefix("bert."): value for name, value in weights.items()}, architecture.epsilon)
    states = graph.embeddings()
    for number in range(architecture.layers):
        states = graph.layer(states, f"encoder.layer.{number}", architecture.heads)
    if architecture.scoring:
        return graph.serialised("bert", graph.logit(states), "logit", ["batch", 1])
    return graph.serialised("bert", states, "states", ["batch", "tokens", "width"])


class _Bert(Builder):
    def embeddings(self) -> str:
        integers, scales = quantise(self._weight("embeddings.word_embeddings.weight"), EMBEDDING_RANGE)
        words = self._words(self._constant(integers), scales)
        types = self._node("Gather", self._floats("embeddings.token_type_embeddings.weight"), "types")
        positions = self._node(
            "Slice",
            self._floats("embeddings.position_embeddings.weight"),
            self._constant(np.zeros(1, np.int64)),
            self._node("Shape", "ids", start=1),
        )
        return self._add_and_normalise(self._node("Add", words, positions), types, "embeddings.LayerNorm")

    def layer(self, states: str, name: str, heads: int) -> str:
        projections = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *projections, domain=RUNTIME_OPS, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._add_and_normalise(attended, states, f"{name}.attention.output.LayerNorm")
        inner = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=RUNTIME_OPS)
        return self._add_and_normalise(self._linear(inner, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")

    def logit(self, states: str) -> str:
        pooled = self._node("Tanh", self._exact_linear(self._first_token(states), "pooler.dense"))
        return self._exact_linear(pooled, "classifier")

    def _linear(self, value: str, name: str) -> str:
        integers, scales = quantise(self._weight(f"{name}.weight"), _WEIGHT_RANGE)
        operands = self._constant(integers.T), self._constant(scales), "", self._floats(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", value, *operands, domain=RUNTIME_OPS)
