"""Turn a BERT checkpoint into an int8 ONNX graph, without PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_RUNTIME_OPS = "com.microsoft"
# Seven bits: with eight, x86 processors without VNNI overflow while they sum products. It costs 0.001 of cosine.
_WEIGHT_RANGE = 63
# Embeddings are looked up and never multiplied as integers, so they can use all eight.
_EMBEDDING_RANGE = 127


class Architecture(NamedTuple):
    """What the weights alone do not say."""

    layers: int
    heads: int
    epsilon: float
    scoring: bool
    """Whether the checkpoint is a cross-encoder, whose head turns a pair of texts into one number."""


def build_graph(weights: Mapping[str, NDArray[Any]], architecture: Architecture) -> bytes:
    """A serialised model from `ids` and `types` (batch, tokens) to `states` (batch, tokens, width).

    It takes no mask, so texts cannot be padded. Pooling is the caller's. A cross-encoder gives `logit` (batch, 1).
    """
    graph = _Builder(weights, architecture)
    states = graph.embeddings()
    for number in range(architecture.layers):
        states = graph.layer(states, f"encoder.layer.{number}")
    if architecture.scoring:
        value, output = graph.logit(states), helper.make_tensor_value_info("logit", TensorProto.FLOAT, ["batch", 1])
    else:
        value, output = states, helper.make_tensor_value_info("states", TensorProto.FLOAT, ["batch", "tokens", "width"])
    graph.nodes.append(helper.make_node("Identity", [value], [output.name]))
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in ("ids", "types")]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPS, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


def _quantise(matrix: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers within `limit` of zero, and one scale for each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _Builder:
    """Collects nodes and constants. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], architecture: Architecture) -> None:
        # A checkpoint with a head on top keeps the encoder under "bert.".
        self._weights = {name.removeprefix("bert."): value for name, value in weights.items()}
        self._architecture = architecture
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self) -> str:
        integers, scales = _quantise(self._weight("embeddings.word_embeddings.weight"), _EMBEDDING_RANGE)
        words = self._node("Cast", self._node("Gather", self._constant(integers), "ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", self._constant(scales[:, None]), "ids"))
        types = self._node("Gather", self._floats("embeddings.token_type_embeddings.weight"), "types")
        positions = self._node(
            "Slice",
            self._floats("embeddings.position_embeddings.weight"),
            self._constant(np.zeros(1, np.int64)),
            self._node("Shape", "ids", start=1),
        )
        return self._add_and_normalise(self._node("Add", words, positions), types, "embeddings.LayerNorm")

    def layer(self, states: str, name: str) -> str:
        projections = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node(
            "MultiHeadAttention", *projections, domain=_RUNTIME_OPS, num_heads=self._architecture.heads
        )
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._add_and_normalise(attended, states, f"{name}.attention.output.LayerNorm")
        inner = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_RUNTIME_OPS)
        return self._add_and_normalise(self._linear(inner, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")

    def logit(self, states: str) -> str:
        first = self._node("Gather", states, self._node("Constant", value_int=0), axis=1)
        return self._exact_linear(self._node("Tanh", self._exact_linear(first, "pooler.dense")), "classifier")

    def _exact_linear(self, value: str, name: str) -> str:
        return self._node("Gemm", value, self._floats(f"{name}.weight"), self._floats(f"{name}.bias"), transB=1)

    def _linear(self, value: str, name: str) -> str:
        integers, scales = _quantise(self._weight(f"{name}.weight"), _WEIGHT_RANGE)
        operands = self._constant(integers.T), self._constant(scales), "", self._floats(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", value, *operands, domain=_RUNTIME_OPS)

    def _add_and_normalise(self, value: str, skipped: str, name: str) -> str:
        operands = self._node("Add", value, skipped), self._floats(f"{name}.weight"), self._floats(f"{name}.bias")
        return self._node("LayerNormalization", *operands, epsilon=self._architecture.epsilon)

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32, copy=False)

    def _floats(self, name: str) -> str:
        return self._constant(self._weight(name))

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
