"""The command that opens the local page."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
