"""Download a model's files from its publisher on Hugging Face. The only module that uses the network."""

from __future__ import annotations

import os
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from memlore.errors import SemanticError
from memlore.semantic.failures import explained
from memlore.semantic.space import Progress

_WEIGHTS = "model.safetensors"
_REQUIRED = ("config.json", "tokenizer.json", _WEIGHTS)
_OPTIONAL = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "config_sentence_transformers.json")
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")
# Ample for one small request on a slow line. The client's own retries take minutes to give up.
_ANSWER_SECONDS = 8.0
_REMEDY = "check the network and the model's name, or set the model to a folder, then run `memlore index`"


def download(model: str, scratch: Path, progress: Progress | None, *, afresh: bool = False) -> Path:
    """The folder with the model's files: in the user's Hugging Face cache if they named one, else in `scratch`."""
    with explained(f"The model {model} cannot be downloaded", _REMEDY):
        _quieten_client()
        from huggingface_hub import hf_hub_download

        cache = None if any(os.environ.get(name) for name in _CACHE_VARIABLES) else scratch
        try:
            exists = _has_file(model, "config.json")
        except Exception:
            if cache is None and (folder := _already_downloaded(model)):
                return folder
            raise
        if not exists:
            raise SemanticError(
                f"Hugging Face has no model {model}; check its name, or for a folder give its absolute path."
            )
        # The weights come last, so a cache that has them has the rest.
        for name in (*(name for name in _OPTIONAL if _has_file(model, name)), *_REQUIRED):
            bar = _progress_bar(f"Downloading {model}", progress if name == _WEIGHTS else None)
            path = hf_hub_download(model, name, cache_dir=cache, force_download=afresh, tqdm_class=bar)
        return Path(path).parent


def _quieten_client() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants
    from huggingface_hub.utils import logging

    # The variable comes too late if the program that uses memlore has imported the client already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    if "HF_HUB_VERBOSITY" not in os.environ:
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]


def _has_file(model: str, name: str) -> bool:
    """Raises if the hub does not say, so that a lost request is never taken for an absent file."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    answer: Future[object] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(hf_hub_url(model, name), timeout=_ANSWER_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    # In a thread, because the client's timeout leaves out name lookup and starts again for each address.
    threading.Thread(target=ask, daemon=True).start()
    try:
        answer.result(_ANSWER_SECONDS)
    except TimeoutError:
        raise TimeoutError(f"no answer in {_ANSWER_SECONDS:g} s") from None
    except HfHubHTTPError as error:
        if error.response.status_code == 404:
            return False
        raise OSError(f"the hub answered {error.response.status_code} {error.response.reason_phrase}") from error
    return True


def _already_downloaded(model: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(model, name) for name in _REQUIRED]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _progress_bar(label: str, progress: Progress | None) -> Any:
    """A class that the client takes for tqdm, and that reports to `progress` instead of the terminal."""

    class Bar:
        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            self.total, self.n = total or 0, initial

        def __enter__(self) -> Bar:
            return self

        def __exit__(self, *_: object) -> None:
            return None

        def __getattr__(self, name: str) -> Any:
            # The rest of tqdm's methods only draw.
            return lambda *_, **__: None

        def update(self, amount: int = 1) -> None:
            self.n += amount
            if progress:
                progress(label, int(self.n), int(self.total))

    return Bar
