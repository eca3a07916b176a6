"""Write the change model's graph and vocabulary, from its publisher's checkpoint and memlore's adapter."""

from __future__ import annotations

import zlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from memlore.errors import SemanticError
from memlore.semantic.changes.graph import MAX_TOKENS, build_graph
from memlore.semantic.changes.pieces import write_vocabulary
from memlore.semantic.models import ADAPTER, GRAPH, TOKENIZER, Facts, write_facts
from memlore.semantic.nodes import Weights
from memlore.semantic.space import CHANGE_MODEL


def convert(checkpoint: Path, target: Path) -> None:
    weights, adapter = load_file(checkpoint / "model.safetensors"), load_file(ADAPTER)
    if adapter["base"].item() != identity_of(weights):
        raise SemanticError(f"The model {CHANGE_MODEL} is not the one that this memlore was tuned on; upgrade memlore.")
    (target / GRAPH).write_bytes(build_graph(weights, adapter, target / "words.bin"))
    write_vocabulary(checkpoint / TOKENIZER, target)
    write_facts(target, Facts("", 1, MAX_TOKENS, "cls", "", "", [], {}, {}))


def identity_of(weights: Weights) -> int:
    """Any further training by the publisher changes it. On other weights the adapter would give nonsense."""
    return zlib.crc32(weights["pooler.dense.weight"].astype(np.float32).tobytes())
