import json
from pathlib import Path

import pytest

from memlore.embeddings.local_engine import LocalEngine
from memlore.embeddings.space import RERANKER
from memlore.errors import SemanticError

CASES = json.loads((Path(__file__).parent / "reference_scores.json").read_bytes())["cases"]


def test_logits_match_those_of_transformers(space):
    engine = LocalEngine()
    logits = [engine.rerank(space, case["query"], [case["text"] * case["times"]])[0] for case in CASES]
    assert logits == pytest.approx([case["logit"] for case in CASES], abs=0.4)


def test_each_text_keeps_its_place_and_an_unknown_script_gets_no_score(space):
    engine = LocalEngine()
    texts = ["We indent with tabs", "服务器使用9090端口", "The API listens on port 9090", "We indent with tabs"]
    far, unread, near, again = engine.rerank(space, "which port?", texts)
    assert near > far == again and unread is None
    assert engine.rerank(space, "用哪个端口", texts) == [None] * 4


@pytest.mark.parametrize("odd", ["", "bad \udcff byte", "word " * 5000], ids=["empty", "surrogate", "long"])
def test_any_query_and_text_can_be_scored(space, odd):
    assert all(isinstance(logit, float) for logit in LocalEngine().rerank(space, odd, [odd, "port"]))


def test_no_texts_fetch_no_model(space, tmp_path):
    assert LocalEngine().rerank(space._replace(models=tmp_path / "models"), "port", []) == []
    assert not (tmp_path / "models").exists()


def test_the_cross_encoder_is_refused_as_an_embedding_model(space):
    with pytest.raises(SemanticError, match="makes no vectors"):
        LocalEngine().compare(space._replace(model=RERANKER), "port", ["tabs"])
