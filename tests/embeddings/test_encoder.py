import json
from pathlib import Path

import numpy as np
import pytest

from memlore.embeddings.download import ensure_model
from memlore.embeddings.encoder import Encoder
from memlore.embeddings.languages import is_readable
from memlore.embeddings.models import PRESETS, cache_folder
from memlore.embeddings.space import DEFAULT_MODEL

CASES = json.loads((Path(__file__).parent / "reference_vectors.json").read_bytes())["cases"]


def load(space):
    return Encoder(cache_folder(space), ensure_model(space))


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "multilingual"])
def test_vectors_match_those_of_sentence_transformers(space, model):
    encoder = load(space._replace(model=model))
    cosines = []
    for case in (case for case in CASES if case["model"] == PRESETS.get(model, model)):
        encode = encoder.queries if case["role"] == "query" else encoder.passages
        reference = np.array(case["thousandths"])
        cosines.append(encode([case["text"]])[0] @ reference / np.linalg.norm(reference))
    assert min(cosines) >= 0.98


def test_a_vector_does_not_depend_on_the_texts_beside_it(space):
    encoder = load(space)
    together = encoder.passages(["Use tabs", "The deploy script needs the staging flag " * 9, "No way"])
    assert np.array_equal(together[0], encoder.passages(["Use tabs"])[0])


def test_e5_gets_its_prefixes_and_its_length(space):
    info = ensure_model(space)
    assert (info.query_prefix, info.passage_prefix, info.max_tokens) == ("query: ", "passage: ", 512)


def test_pooling_length_and_prompts_come_from_the_models_own_files(tiny, checkpoint, tmp_path):
    by_mean = load(tiny).passages(["the port"])
    (checkpoint / "1_Pooling").mkdir()
    (checkpoint / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (checkpoint / "sentence_bert_config.json").write_text('{"max_seq_length": 2}')
    (checkpoint / "config_sentence_transformers.json").write_text('{"prompts": {"query": "the "}}')
    encoder = load(tiny._replace(models=tmp_path / "other"))
    assert not np.allclose(encoder.passages(["the port"]), by_mean)
    assert np.array_equal(encoder.passages(["the port tabs"]), encoder.queries(["port"]))


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("Café naïve → done ✅", True),
        ("The setting is called 名前 in the Japanese build", True),
        ("我们使用 pnpm 管理依赖", False),
        ("用 PostgreSQL 做数据库", False),
        ("サーバーはポート9090で動く", False),
        ("서버는 9090 포트를 사용합니다", False),
        ("Сервер слушает порт 9090", False),
    ],
)
def test_the_default_model_reads_only_latin_script_and_the_preset_all(space, text, readable):
    assert is_readable(text, ensure_model(space).scripts) is readable
    assert is_readable(text, ensure_model(space._replace(model="multilingual")).scripts)
