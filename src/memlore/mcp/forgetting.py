"""The tool `forget`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from memlore.memory import Memory
from memlore.upkeep.forgetting.report import described

Answer = tuple[dict[str, object], str, Sequence[str]]
Call = Callable[[Callable[[Memory], Answer]], CallToolResult]

_UNCONFIRMED = "Nothing was removed. Show the user this list, and if they agree call again with confirm."
# A common phrase is in thousands of places, and each would cost the user tokens.
_REMOVALS_GIVEN = 50


def forget_tool(call: Call) -> Callable[..., CallToolResult]:
    """The tool, which does its work through `call`."""

    def forget(
        ids: list[str] | str | None = None,
        text: Annotated[str | None, Field(description="All that holds this phrase")] = None,
        session: str | None = None,
        confirm: Annotated[bool, Field(description="Without it, text and session only preview")] = False,
    ) -> CallToolResult:
        """Erase memories for good, when the user asks to. Give ids, text or session."""

        def work(memory: Memory) -> Answer:
            result = memory.forget(ids or (), text=text or None, session=session or None, dry_run=not (ids or confirm))
            shortened = replace(result, removed=result.removed[:_REMOVALS_GIVEN])
            data = {**asdict(shortened), "places": len(result.removed)}
            return data, "\n".join([described(result), *[_UNCONFIRMED] * result.dry_run]), ()

        return call(work)

    return forget
