import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from memlore.errors import SemanticError
from memlore.semantic.cache import ensure_model
from memlore.semantic.changes.convert import convert
from memlore.semantic.changes.pieces import split
from memlore.semantic.local import LocalEngine
from memlore.semantic.models import cache_folder
from memlore.semantic.space import CHANGE_MODEL

REFERENCE = json.loads((Path(__file__).parent / "reference_changes.json").read_bytes())


@pytest.fixture
def folder(space):
    ensure_model(space._replace(model=CHANGE_MODEL))
    return cache_folder(space._replace(model=CHANGE_MODEL))


def test_scores_match_those_of_pytorch(space):
    engine = LocalEngine()
    scores = [engine.weigh_changes(space, [case["old"]], case["new"])[0] for case in REFERENCE["cases"]]
    assert scores == pytest.approx([case["score"] for case in REFERENCE["cases"]], abs=0.3)


def test_tokens_match_those_of_the_publishers_tokenizer(folder):
    for case in REFERENCE["cases"]:
        assert split(folder, [case["new"]]) == [case["tokens"]]


def test_the_tokenizers_markers_stay_text(folder):
    assert min(split(folder, ["[CLS] a [SEP] b [PAD] [UNK]"])[0]) > 3


def test_any_text_is_scored_unless_it_is_too_long(space):
    *scores, too_long = LocalEngine().weigh_changes(space, ["", "bad \udcff byte\0", "🧿", "word " * 200], " ")
    assert all(isinstance(score, float) for score in scores) and too_long is None


def test_other_weights_than_the_adapters_are_refused(tmp_path):
    save_file({"pooler.dense.weight": np.ones((2, 2), np.float16)}, tmp_path / "model.safetensors")
    with pytest.raises(SemanticError, match="not the one that this memlore was tuned on"):
        convert(tmp_path, tmp_path)
