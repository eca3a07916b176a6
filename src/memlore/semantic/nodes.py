"""Put an ONNX graph together from a checkpoint's weights."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

RUNTIME_OPS = "com.microsoft"
# Embeddings are looked up and never multiplied as integers, so they can use all eight bits.
EMBEDDING_RANGE = 127

Weights = Mapping[str, NDArray[Any]]


def quantise(matrix: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers within `limit` of zero, and one scale for each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class Builder:
    """Collects nodes and constants. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self, name: str, value: str, output: str, shape: list[str | int]) -> bytes:
        """A model from `ids` and `types`, both (batch, tokens), to `value`, which it gives as `output`."""
        self._nodes.append(helper.make_node("Identity", [value], [output]))
        inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, ["batch", "tokens"]) for n in ("ids", "types")]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)]
        model = helper.make_model(
            helper.make_graph(self._nodes, name, inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPS, 1)],
            ir_version=8,
        )
        return bytes(model.SerializeToString())

    def _words(self, integers: str, scales: NDArray[np.float32]) -> str:
        words = self._node("Cast", self._node("Gather", integers, "ids"), to=TensorProto.FLOAT)
        return self._node("Mul", words, self._node("Gather", self._constant(scales[:, None]), "ids"))

    def _first_token(self, states: str) -> str:
        return self._node("Gather", states, self._node("Constant", value_int=0), axis=1)

    def _exact_linear(self, value: str, name: str) -> str:
        return self._node("Gemm", value, self._floats(f"{name}.weight"), self._floats(f"{name}.bias"), transB=1)

    def _add_and_normalise(self, value: str, skipped: str, name: str) -> str:
        return self._normalise(self._node("Add", value, skipped), name)

    def _normalise(self, value: str, name: str) -> str:
        operands = value, self._floats(f"{name}.weight"), self._floats(f"{name}.bias")
        return self._node("LayerNormalization", *operands, epsilon=self._epsilon)

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32, copy=False)

    def _floats(self, name: str) -> str:
        return self._constant(self._weight(name))

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
