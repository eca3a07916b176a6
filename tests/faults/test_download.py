"""A download that breaks off in the middle of the weights. The hub's client tries again for seconds."""

import pytest
from embeddings.conftest import checkpoint  # noqa: F401
from embeddings.test_download import fetch, hub  # noqa: F401
from faults.steps import FULL


@pytest.mark.skipif(not FULL, reason="only with FAULTS=full")
def test_half_a_model_is_named_and_never_used(hub, tmp_path, monkeypatch):  # noqa: F811
    def send_half(handler):
        if content := handler.do_HEAD():
            handler.wfile.write(content[: len(content) // 2] if handler.path.endswith(".safetensors") else content)

    models = tmp_path / "models"
    with monkeypatch.context() as broken:
        broken.setattr(hub.RequestHandlerClass, "do_GET", send_half)
        assert "acme/tiny cannot be downloaded" in fetch(models)["error"]
    assert [path for path in models.iterdir() if path.is_dir()] == []
    next(models.glob("*.failed")).unlink()
    assert fetch(models)["error"] is None
