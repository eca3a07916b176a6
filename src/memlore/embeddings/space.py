"""The types that embedding engines take and return, and the wording of their errors. Hooks import this."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memlore.errors import SemanticError

DEFAULT_MODEL = "intfloat/e5-small-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

# A small store's cosines say too little about their own spread; this is the usual one in a large store.
LEAST_SPREAD = 0.02

Progress = Callable[[str, int, int], None]
"""Called with a label, the amount done and the total."""

# Enough to recognise a cause; native libraries append pages of source locations.
_CAUSE_CHARACTERS = 160


class Space(NamedTuple):
    """One store's vectors: where they are, which texts they are for, and which model makes them."""

    table: Path
    """The LanceDB table's folder."""
    catalog: Path
    """A SQLite file, only read. In its view `embeddable(number, key, text, priority)` new rows have higher numbers.

    Its `meta` has a `birth` of its own, a `generation` that every change moves, and a count of the rows `removed`.
    """
    model: str
    """A hub id, a preset's name, or a folder whose path is absolute or starts with `.` or `~`."""
    models: Path
    """The folder where converted models are cached."""


class Similarities(NamedTuple):
    """A query's cosines by catalog key, and what is needed to judge them."""

    cosines: dict[int, float]
    mean: float
    """Of the query's cosine over the store's vectors, or over a fixed sample of a large store's."""
    spread: float
    """The standard deviation that goes with `mean`. Zero with fewer than two vectors."""
    count: int  # type: ignore[assignment]  # Hides tuple.count, which nobody needs here.
    """How many of the catalog's keys have a vector."""
    missing: int
    """How many could have one and do not yet."""
    unrelated: float = 0.0
    """The query's mean cosine with everyday sentences that have nothing to do with it."""
    contrasts: dict[int, float] | None = None
    """How close keys are to what sets the query apart from the store's usual text, in standard deviations, best first.

    A text that is like most others has a high cosine with any query, and no high contrast.
    """


class Embedded(NamedTuple):
    """Unit vectors for use elsewhere, with None for a text that the model cannot read."""

    vectors: list[list[float] | None]
    everyday: list[float]
    """The mean vector of fixed sentences. It tells models apart, whatever their names and whoever converted them."""


class Coverage(NamedTuple):
    """How many of the catalog's keys have a vector, and how many could have one and do not yet."""

    done: int
    missing: int


@contextmanager
def explained(problem: str, remedy: str) -> Iterator[None]:
    """Report any error inside as "problem (cause); remedy." LanceDB and ONNX Runtime have no common base error."""
    try:
        yield
    except SemanticError:
        raise
    except ImportError as error:
        library = error.name or "a library"
        raise SemanticError(
            f"Search by meaning needs {library}, which cannot be imported ({_cause_of(error)}); reinstall memlore."
        ) from error
    except Exception as error:
        raise SemanticError(f"{problem} ({_cause_of(error)}); {remedy}.") from error


def _cause_of(error: BaseException) -> str:
    """The gist of an error, to go in brackets inside a sentence."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).strip().partition("\n")[0][:_CAUSE_CHARACTERS].rstrip(". ") or type(error).__name__
