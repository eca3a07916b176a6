"""The commands of forgetting."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
