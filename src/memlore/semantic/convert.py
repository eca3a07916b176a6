"""Read a sentence-transformers checkpoint and write its int8 graph, its tokenizer and its facts."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file
from tokenizers import Tokenizer

from memlore.errors import SemanticError
from memlore.semantic.graph import Architecture, build_graph
from memlore.semantic.models import GRAPH, TOKENIZER, Facts, write_facts
from memlore.semantic.scripts import known_scripts
from memlore.semantic.space import DEFAULT_MODEL, RERANKER

_REQUIRED = ("config.json", "model.safetensors", TOKENIZER)
_SUPPORTED_CONFIG = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_SUPPORTED_MODULES = {"Transformer", "Pooling", "Normalize"}
_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
# The e5 family was trained with these prefixes, and says so only in its model cards.
_E5_NAME = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}


def convert(checkpoint: Path, name: str, target: Path) -> None:
    """Write the converted form of the model `name`, whose files are in `checkpoint`, into the folder `target`."""
    if absent := [file for file in _REQUIRED if not (checkpoint / file).is_file()]:
        raise _unsupported(name, f"it has no {absent[0]}")
    config = _read(checkpoint / "config.json")
    _check_supported(checkpoint, name, config)
    architecture = Architecture(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        config.get("layer_norm_eps", 1e-12),
        scoring=name == RERANKER,
    )
    positions = config["max_position_embeddings"]
    query_prefix, passage_prefix = _prefixes(checkpoint, name)
    facts = Facts(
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
    (target / GRAPH).write_bytes(build_graph(load_file(checkpoint / "model.safetensors"), architecture))
    (target / TOKENIZER).write_bytes((checkpoint / TOKENIZER).read_bytes())
    write_facts(target, facts)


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
