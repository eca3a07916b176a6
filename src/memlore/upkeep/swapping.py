"""`files.writing.swapped_in`, under the name that forgetting imports."""

from memlore.files.writing import swapped_in

__all__ = ["swapped_in"]
