"""Download a model from Hugging Face and put it into the cache: once, whole or not at all, and again if damaged."""

from __future__ import annotations

import os
import shutil
import threading
import time
import zlib
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from memlore.embeddings.models import ModelInfo, cache_folder, source_of, verified_info
from memlore.embeddings.space import Progress, Space, explained
from memlore.errors import SemanticError
from memlore.system import locked, make_private_folder

# Long enough for another process to download the largest model (480 MB) on a slow line.
_LOCK_SECONDS = 1800.0
# An agent searches many times in a few minutes; a network that comes back is noticed soon enough.
_RETRY_SECONDS = 300.0
# A change in one of these may be the cure for a failed download, so it is tried again at once.
_NETWORK_VARIABLES = ("HF_ENDPOINT", "HF_HUB_OFFLINE", "HF_HOME", "HF_HUB_CACHE", "HTTPS_PROXY", "https_proxy")

_WEIGHTS = "model.safetensors"
_REQUIRED = ("config.json", "tokenizer.json", _WEIGHTS)
_OPTIONAL = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "config_sentence_transformers.json")
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")
# Ample for one small request on a slow line. The client's own retries take minutes to give up.
_ANSWER_SECONDS = 8.0
_REMEDY = "check the network and the model's name, or set the model to a folder, then run `memlore index`"


def ensure_model(space: Space, progress: Progress | None = None, *, retry: bool = False) -> ModelInfo:
    """Download and convert the model unless it is cached. A recent failure is repeated at once, unless `retry`."""
    folder = cache_folder(space)
    if info := verified_info(folder):
        return info
    source = source_of(space.model)
    if isinstance(source, Path) and not os.path.isdir(source):
        raise SemanticError(f"The model folder {source} does not exist; correct the model setting.")
    with explained(f"The model cannot be saved in {space.models}", "make that folder writable"):
        make_private_folder(space.models)
        with locked(folder.with_suffix(".lock"), _LOCK_SECONDS):
            if not verified_info(folder):
                _install(source, folder, progress, retry)
    if info := verified_info(folder):
        return info
    raise SemanticError(f"The model in {folder} cannot be read back; check the disk and delete that folder.")


def _install(source: Path | str, folder: Path, progress: Progress | None, retry: bool) -> None:
    note = folder.with_suffix(".failed")
    if not retry and (message := _recent_failure(note)):
        raise SemanticError(message)
    # One fixed name, so that the next attempt clears what a killed one left.
    staging = folder.with_suffix(".partial")
    shutil.rmtree(staging, ignore_errors=True)
    converted = staging / "converted"
    converted.mkdir(parents=True)
    try:
        if isinstance(source, Path):
            _convert(source, str(source), converted, progress)
        else:
            _fetch(source, staging / "download", converted, progress)
        shutil.rmtree(folder, ignore_errors=True)
        converted.rename(folder)
        note.unlink(missing_ok=True)
    except SemanticError as error:
        if isinstance(source, str):
            with suppress(OSError):
                note.write_text(f"{_network_settings()}\n{error}", encoding="utf-8")
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _fetch(model: str, scratch: Path, target: Path, progress: Progress | None) -> None:
    checkpoint = _download(model, scratch, progress)
    try:
        _convert(checkpoint, model, target, progress)
    except SemanticError as error:
        # Only a file that could not be parsed, and that the user's own cache supplied, may be better a second time.
        if isinstance(error.__cause__, ImportError | None) or checkpoint.is_relative_to(scratch.resolve()):
            raise
        _convert(_download(model, scratch, progress, afresh=True), model, target, progress)


def _convert(checkpoint: Path, name: str, target: Path, progress: Progress | None) -> None:
    if progress:
        progress("Converting the model", 0, 1)
    with explained(f"The model {name} cannot be converted", "check its files and the free disk space"):
        from memlore.embeddings.conversion import convert

        convert(checkpoint, name, target)
    if progress:
        progress("Converting the model", 1, 1)


def _recent_failure(note: Path) -> str | None:
    with suppress(OSError, ValueError):
        settings, _, message = note.read_text(encoding="utf-8").partition("\n")
        if settings == _network_settings() and 0 <= time.time() - note.stat().st_mtime < _RETRY_SECONDS:
            return message
    return None


def _network_settings() -> str:
    # A checksum, because a proxy's address can hold a password.
    return str(zlib.crc32(ascii([os.environ.get(name) for name in _NETWORK_VARIABLES]).encode()))


def _download(model: str, scratch: Path, progress: Progress | None, *, afresh: bool = False) -> Path:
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
