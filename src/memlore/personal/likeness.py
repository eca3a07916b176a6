"""Which stored texts are close in meaning to a new one. Nothing of the comparison is kept."""

from collections.abc import Callable, Sequence
from contextlib import closing

from memlore.errors import MemloreError
from memlore.files.document import read_document
from memlore.personal.gist import overlap
from memlore.personal.topics import CLOSE_WORDS
from memlore.semantic.engine import DEFAULT_MODEL, Space, model_is_ready, open_engine
from memlore.settings import parse_user_settings
from memlore.system import data_home

# With e5-small-v2, 11 of 12 rewordings and rivals of a preference lay above this, and 6 of 132 unrelated pairs.
_CLOSE_COSINE = 0.85
_MOST = 3


def close_to(text: str, others: Sequence[str], warn: Callable[[str], None]) -> list[int]:
    """The places in `others` of the few closest texts, the closest first."""
    cosines = _cosines(text, others, warn) if others else []
    scores = [
        max((overlap(text, other) - CLOSE_WORDS) / (1 - CLOSE_WORDS), (cosine - _CLOSE_COSINE) / (1 - _CLOSE_COSINE))
        for other, cosine in zip(others, cosines, strict=True)
    ]
    return sorted((at for at, score in enumerate(scores) if score >= 0), key=lambda at: -scores[at])[:_MOST]


def _cosines(text: str, others: Sequence[str], warn: Callable[[str], None]) -> list[float]:
    """All 0 unless the model is there already: saving a preference is no reason for a download."""
    home = data_home()
    try:
        path = home / "config.toml"
        settings = parse_user_settings(read_document(path).text, path)
        # A comparison opens neither a table nor a catalog.
        space = Space(home / "unused", home / "unused", settings.model or DEFAULT_MODEL, settings.models)
        if model_is_ready(space):
            with closing(open_engine(home)) as engine:
                return engine.compare(space, text, others)
    except (MemloreError, OSError) as error:
        warn(f"Compared by words only: {error}")
    return [0.0] * len(others)
