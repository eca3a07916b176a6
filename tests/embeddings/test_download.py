"""Getting a model into the cache, from a folder or from a stand-in hub on this machine."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from memlore.embeddings.download import ensure_model
from memlore.embeddings.local_engine import LocalEngine
from memlore.embeddings.models import cache_folder, model_is_ready, source_of
from memlore.errors import SemanticError

# In a child, because the hub's client reads its settings once, on import.
FETCH = """
import json, sys
from pathlib import Path
from memlore.errors import SemanticError
from memlore.embeddings import download
from memlore.embeddings.space import Space

download._ANSWER_SECONDS = float(sys.argv[2])
reports, error = [], None
try:
    space = Space(Path(), Path(), "acme/tiny", Path(sys.argv[1]))
    download.ensure_model(space, lambda *report: reports.append(report))
except SemanticError as caught:
    error = str(caught)
print(json.dumps({"error": error, "reports": reports, "client": "huggingface_hub" in sys.modules}))
"""


@pytest.fixture
def hub(checkpoint, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            if server.silent:
                over.wait()
                return None
            path = checkpoint / self.path.removeprefix("/acme/tiny/resolve/main/").lstrip("/")
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            if content := self.do_HEAD():
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    over = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.silent = [], False
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        for name in ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        over.set()
        server.shutdown()


def fetch(models, patience=30):
    child = subprocess.run([sys.executable, "-c", FETCH, models, str(patience)], capture_output=True, text=True)
    assert child.stderr == ""
    return json.loads(child.stdout)


def test_a_model_is_downloaded_once_with_progress_and_only_its_converted_form_stays(hub, checkpoint, tmp_path, home):
    size = (checkpoint / "model.safetensors").stat().st_size
    first = fetch(tmp_path / "models")
    assert first["error"] is None and ["Downloading acme/tiny", size, size] in first["reports"]
    assert not [*home.rglob("*.safetensors"), *(tmp_path / "models").rglob("*.safetensors")]
    hub.requests.clear()
    assert fetch(tmp_path / "models") == {"error": None, "reports": [], "client": False}
    assert hub.requests == []


def test_a_silent_hub_fails_once_and_is_asked_again_only_later(hub, tmp_path):
    hub.silent = True
    first = fetch(tmp_path / "models", patience=0.3)
    assert "acme/tiny cannot be downloaded" in first["error"]
    hub.silent = False
    assert fetch(tmp_path / "models") == first | {"client": False}
    os.utime(next((tmp_path / "models").glob("*.failed")), (0, 0))
    assert fetch(tmp_path / "models")["error"] is None


def test_the_users_own_hub_cache_is_filled_healed_and_used_offline(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    assert fetch(tmp_path / "first")["error"] is None
    next((tmp_path / "hf").rglob("model.safetensors")).write_bytes(b"cut short")
    assert fetch(tmp_path / "second")["error"] is None
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert fetch(tmp_path / "third")["error"] is None


def test_an_unknown_model_is_named(hub, checkpoint, tmp_path):
    (checkpoint / "config.json").unlink()
    assert "has no model acme/tiny" in fetch(tmp_path / "models")["error"]


@pytest.mark.parametrize("harm", [lambda data: data[:100], lambda data: data[::-1]], ids=["short", "same size"])
@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "facts.json"])
def test_a_damaged_model_heals(tiny, name, harm):
    before = LocalEngine().compare(tiny, "port", ["tabs"])
    path = cache_folder(tiny) / name
    path.write_bytes(harm(path.read_bytes()))
    assert LocalEngine().compare(tiny, "port", ["tabs"]) == before


def test_what_a_killed_conversion_left_is_cleared(tiny):
    leftover = cache_folder(tiny).with_suffix(".partial")
    (leftover / "converted").mkdir(parents=True)
    assert not model_is_ready(tiny)
    ensure_model(tiny)
    assert model_is_ready(tiny) and not leftover.exists()


def test_another_architecture_is_refused_by_name(tiny, checkpoint):
    (checkpoint / "config.json").write_text('{"model_type": "mpnet"}')
    with pytest.raises(SemanticError, match=r"mpnet.*choose a BERT model"):
        ensure_model(tiny)


def test_a_missing_folder_is_named(tiny, tmp_path):
    with pytest.raises(SemanticError, match="nowhere does not exist"):
        ensure_model(tiny._replace(model=str(tmp_path / "nowhere")))


def test_a_cache_that_cannot_be_made_is_named(tiny):
    tiny.models.write_text("a file in the way")
    with pytest.raises(SemanticError, match="make that folder writable"):
        ensure_model(tiny)


def test_a_folder_in_the_project_cannot_pose_as_a_hub_model(tmp_path, monkeypatch):
    (tmp_path / "acme/tiny").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    assert source_of("acme/tiny") == "acme/tiny"
    assert source_of("./acme/tiny") == Path.cwd() / "acme/tiny"
