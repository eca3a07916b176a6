"""Turn a BERT checkpoint into an int8 ONNX graph with its tokenizer and settings, without PyTorch."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from memlore.embeddings.languages import known_scripts
from memlore.embeddings.models import GRAPH, TOKENIZER, ModelInfo, write_info
from memlore.embeddings.space import DEFAULT_MODEL, RERANKER
from memlore.errors import SemanticError

_RUNTIME_OPS = "com.microsoft"
# Embeddings are looked up and never multiplied as integers, so they can use all eight bits.
_EMBEDDING_RANGE = 127

Weights = Mapping[str, NDArray[Any]]

# Seven bits: with eight, x86 processors without VNNI overflow while they sum products. It costs 0.001 of cosine.
_WEIGHT_RANGE = 63

_REQUIRED = ("config.json", "model.safetensors", TOKENIZER)
_SUPPORTED_CONFIG = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_SUPPORTED_MODULES = {"Transformer", "Pooling", "Normalize"}
_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
# The e5 family was trained with these prefixes, and says so only in its model cards.
_E5_NAME = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}


class _Architecture(NamedTuple):
    """What the weights alone do not say."""

    layers: int
    heads: int
    epsilon: float
    scoring: bool
    """Whether the checkpoint is a cross-encoder, whose head turns a pair of texts into one number."""


def convert(checkpoint: Path, name: str, target: Path) -> None:
    """Write the converted form of the model `name`, whose files are in `checkpoint`, into the folder `target`."""
    if absent := [file for file in _REQUIRED if not (checkpoint / file).is_file()]:
        raise _unsupported(name, f"it has no {absent[0]}")
    config = _read(checkpoint / "config.json")
    _check_supported(checkpoint, name, config)
    architecture = _Architecture(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        config.get("layer_norm_eps", 1e-12),
        scoring=name == RERANKER,
    )
    positions = config["max_position_embeddings"]
    query_prefix, passage_prefix = _prefixes(checkpoint, name)
    info = ModelInfo(
        fingerprint="",
        width=config["hidden_size"],
        max_tokens=min(_read(checkpoint / "sentence_bert_config.json").get("max_seq_length") or positions, positions),
        pooling=_pooling(checkpoint, name),
        query_prefix=query_prefix,
        passage_prefix=passage_prefix,
        scripts=known_scripts(Tokenizer.from_file(checkpoint / TOKENIZER).compile().get_vocab()),
        sizes={},
        checksums={},
    )
    (target / GRAPH).write_bytes(_build_graph(load_file(checkpoint / "model.safetensors"), architecture))
    (target / TOKENIZER).write_bytes((checkpoint / TOKENIZER).read_bytes())
    write_info(target, info)


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _check_supported(checkpoint: Path, name: str, config: dict[str, Any]) -> None:
    for key, supported in _SUPPORTED_CONFIG.items():
        if config.get(key, supported) != supported:
            raise _unsupported(name, f"its {key} is {config[key]}")
    for module in _read(checkpoint / "modules.json"):
        if (kind := module["type"].rpartition(".")[2]) not in _SUPPORTED_MODULES:
            raise _unsupported(name, f"it has a {kind} module")


def _pooling(checkpoint: Path, name: str) -> str:
    config = _read(checkpoint / "1_Pooling/config.json")
    flagged = [_POOLING_FLAGS.get(key, key) for key, on in config.items() if key.startswith("pooling_mode_") and on]
    mode = str(config.get("pooling_mode") or " and ".join(flagged) or "mean")
    if mode not in _POOLING_FLAGS.values():
        raise _unsupported(name, f"it pools by {mode}")
    return mode


def _prefixes(checkpoint: Path, name: str) -> tuple[str, str]:
    prompts = _read(checkpoint / "config_sentence_transformers.json").get("prompts") or {}
    if not any(prompts.values()) and _E5_NAME.search(Path(name).name):
        prompts = _E5_PROMPTS
    return prompts.get("query") or "", prompts.get("passage") or prompts.get("document") or ""


def _unsupported(name: str, reason: str) -> SemanticError:
    return SemanticError(f"The model {name} cannot be used ({reason}); choose a BERT model such as {DEFAULT_MODEL}.")


def _build_graph(weights: Weights, architecture: _Architecture) -> bytes:
    """A serialised model from `ids` and `types` (batch, tokens) to `states` (batch, tokens, width).

    It takes no mask, so texts cannot be padded. Pooling is the caller's. A cross-encoder gives `logit` (batch, 1).
    """
    # A checkpoint with a head on top keeps the encoder under "bert.".
    graph = _GraphBuilder({name.removeprefix("bert."): value for name, value in weights.items()}, architecture.epsilon)
    states = graph.embeddings()
    for number in range(architecture.layers):
        states = graph.layer(states, f"encoder.layer.{number}", architecture.heads)
    if architecture.scoring:
        return graph.serialised("bert", graph.logit(states), "logit", ["batch", 1])
    return graph.serialised("bert", states, "states", ["batch", "tokens", "width"])


class _GraphBuilder:
    """Collects a BERT graph's nodes and constants. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        integers, scales = _quantise(self._weight("embeddings.word_embeddings.weight"), _EMBEDDING_RANGE)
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
        attended = self._node("MultiHeadAttention", *projections, domain=_RUNTIME_OPS, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._add_and_normalise(attended, states, f"{name}.attention.output.LayerNorm")
        inner = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_RUNTIME_OPS)
        return self._add_and_normalise(self._linear(inner, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")

    def logit(self, states: str) -> str:
        pooled = self._node("Tanh", self._exact_linear(self._first_token(states), "pooler.dense"))
        return self._exact_linear(pooled, "classifier")

    def serialised(self, name: str, value: str, output: str, shape: list[str | int]) -> bytes:
        """A model from `ids` and `types`, both (batch, tokens), to `value`, which it gives as `output`."""
        self._nodes.append(helper.make_node("Identity", [value], [output]))
        inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, ["batch", "tokens"]) for n in ("ids", "types")]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)]
        model = helper.make_model(
            helper.make_graph(self._nodes, name, inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPS, 1)],
            ir_version=8,
        )
        return bytes(model.SerializeToString())

    def _linear(self, value: str, name: str) -> str:
        integers, scales = _quantise(self._weight(f"{name}.weight"), _WEIGHT_RANGE)
        operands = self._constant(integers.T), self._constant(scales), "", self._floats(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", value, *operands, domain=_RUNTIME_OPS)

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


def _quantise(matrix: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers within `limit` of zero, and one scale for each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)
