"""Turn whatever the libraries below raise into one `SemanticError` sentence."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from memlore.errors import SemanticError

# Enough to recognise a cause; native libraries append pages of source locations.
_CAUSE_CHARACTERS = 160


def cause_of(error: BaseException) -> str:
    """The gist of an error, to go in brackets inside a sentence."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).strip().partition("\n")[0][:_CAUSE_CHARACTERS].rstrip(". ") or type(error).__name__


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
            f"Search by meaning needs {library}, which cannot be imported ({cause_of(error)}); reinstall memlore."
        ) from error
    except Exception as error:
        raise SemanticError(f"{problem} ({cause_of(error)}); {remedy}.") from error
