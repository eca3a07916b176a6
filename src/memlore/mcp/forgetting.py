"""The tool `forget`."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from memlore import wording
from memlore.mcp.answers import Answer
from memlore.memory import Memory
from memlore.memory.naming import is_place, names_in

Call = Callable[[Callable[[Memory], Answer]], CallToolResult]

_UNCONFIRMED = "Nothing was removed. Show the user this list, and if they agree call again with confirm."
_NOT_KEPT_OUT = "Nothing was changed. If the user wants the phrase kept out, call again with confirm."
# A common phrase is in thousands of places, and each would cost the user tokens.
_REMOVALS_GIVEN = 50


def forget_tool(call: Call) -> Callable[..., CallToolResult]:
    """The tool, which does its work through `call`."""

    def forget(
        ids: list[str] | str | None = None,
        text: Annotated[str | None, Field(description="All that holds this phrase")] = None,
        session: str | None = None,
        confirm: Annotated[bool, Field(description="Without it, all but ids only preview")] = False,
    ) -> CallToolResult:
        """Erase memories for good, when the user asks to. Give ids, text or session."""

        def work(memory: Memory) -> Answer:
            names = names_in(ids or ())
            # Lines move, so a place may no longer mean the entry that it was printed for.
            is_sure = confirm or (bool(names) and not any(map(is_place, names)))
            result = memory.forget(names, text=text or None, session=session or None, dry_run=not is_sure)
            shortened = replace(result, removed=result.removed[:_REMOVALS_GIVEN])
            data = {**asdict(shortened), "places": len(result.removed)}
            advice = _NOT_KEPT_OUT if text and not result.removed else _UNCONFIRMED
            return data, "\n".join([wording.forgotten(result), *[advice] * result.dry_run]), ()

        return call(work)

    return forget
