"""What a tool gives back: text for the model and the same as data, or an error that names its cause."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

from memlore.errors import MemloreError, unusable
from memlore.text.controls import visible

Answer = tuple[dict[str, object] | None, str, Sequence[str]]
"""A result as data, the same as text, and its warnings."""


def result_of(data: dict[str, object] | None, text: str, warnings: Sequence[str]) -> CallToolResult:
    lines = [text, *(f"Warning: {warning}" for warning in warnings)]
    return CallToolResult(content=[TextContent(type="text", text=visible("\n".join(lines)))], structured_content=data)


@contextmanager
def telling_errors() -> Iterator[None]:
    """The SDK hides the message of any error but its own."""
    try:
        yield
    except MemloreError as error:
        raise ToolError(str(error)) from error
    except OSError as error:
        raise ToolError(unusable(error)) from error
