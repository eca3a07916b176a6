"""The tools over a project. They are few and briefly described: their text costs the user tokens in every session.

Models often send an empty string for an argument that they mean to leave out, so the two are the same here.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from memlore import result_text
from memlore.capture.event_filter import safe_id
from memlore.errors import MemloreError, os_error_message
from memlore.memory import Memory, store_of
from memlore.search.details_excerpt import excerpt_of
from memlore.search.ids import is_place, names_in
from memlore.search.other_projects import agents_may_search_all, check_agent_may_search_all
from memlore.store.project import existing_folder
from memlore.store.session_folder import noted_folder
from memlore.text.encoding import visible

Answer = tuple[dict[str, object] | None, str, Sequence[str]]
"""A result as data, the same as text, and its warnings."""

_ROLES = "core, user, project, scratch, decisions, rules, issues, learnings, patterns, gotchas, errors, tools, plans"
_Text = Annotated[str, Field(coerce_numbers_to_str=True)]

Call = Callable[[Callable[[Memory], Answer]], CallToolResult]

_UNCONFIRMED = "Nothing was removed. Show the user this list, and if they agree call again with confirm."
_NOT_KEPT_OUT = "Nothing was changed. If the user wants the phrase kept out, call again with confirm."
# A common phrase is in thousands of places, and each would cost the user tokens.
_REMOVALS_GIVEN = 50
# About 6,000 characters.
_LISTED = 25


class Tools:
    """The tools over one project. It is opened on first use, so the server also starts where there is no store yet."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._memory: Memory | None = None
        self._warnings: list[str] = []
        self._lock = threading.Lock()
        self._started = time.time()

    def search(
        self,
        query: str,
        limit: int = 5,
        mode: Literal["hybrid", "keyword", "vector", "graph"] = "hybrid",
        kind: Annotated[str | None, Field(description="Such as decision, rule, gotcha, issue or message")] = None,
        since: Annotated[str | None, Field(description="A date, or 7d")] = None,
        until: str | None = None,
        as_of: Annotated[str | None, Field(description="What was known on this date")] = None,
        file: str | None = None,
        session: str | None = None,
        deep: Annotated[bool, Field(description="Slower, in another order")] = False,
        team: Annotated[bool, Field(description="Also the team's other projects")] = False,
        all_projects: Annotated[bool, Field(description="Also the user's other projects")] = False,
    ) -> CallToolResult:
        """Find saved facts, decisions and past conversations by keyword and meaning."""

        def work(memory: Memory) -> Answer:
            if all_projects:
                check_agent_may_search_all()
            hits = memory.search(
                query,
                limit,
                mode=mode,
                kind=kind or None,
                since=since or None,
                until=until or None,
                as_of=as_of or None,
                file=file or None,
                session=session or None,
                deep=deep,
                team=team,
                all_projects=all_projects,
            )
            data: dict[str, object] = {"query": query, "hits": [asdict(hit) for hit in hits]}
            return data, result_text.results(memory, query, hits), ()

        return self._call(work)

    def show(
        self, id: str, team: Annotated[bool, Field(description="For a hit of the team's")] = False
    ) -> CallToolResult:
        """Read an entry with what surrounds it, a session in brief, or a commit."""

        def work(memory: Memory) -> Answer:
            entry = excerpt_of(memory.show(id, team=team, all_projects=agents_may_search_all()), id)
            return asdict(entry), result_text.details(entry), ()

        return self._call(work)

    def remember(
        self,
        text: Annotated[str, Field(description="One fact that stands on its own")],
        to: Annotated[str | None, Field(description=f"Name the role: {_ROLES}")] = None,
        category: Annotated[str | None, Field(description="Name the heading, or the tool")] = None,
        fields: Annotated[dict[str, _Text] | None, Field(description="Such as Reason, Context or Solution")] = None,
        private: Annotated[bool, Field(description="Keep out of git")] = False,
        replaces: Annotated[str | None, Field(description="Ids of the facts that this ends, or none")] = None,
    ) -> CallToolResult:
        """Save a fact for later sessions. Give `to` and `category`. Settle any `similar` facts with `replaces`."""

        def work(memory: Memory) -> Answer:
            old = replaces and [name for name in map(str.strip, replaces.split(",")) if name]
            result = memory.remember(
                text,
                to=to or None,
                category=category,
                field=fields,
                private=private,
                origin="agent",
                replaces=old or None,
            )
            # Some hosts show the model only the data, in which `similar` has nothing but ids.
            asking = {"settle": result_text.settle_text(memory, result)} if result.similar else {}
            return asdict(result) | asking, result_text.remembered(memory, result, by_tool=True), result.warnings

        return self._call(work)

    def compact(
        self,
        dry_run: Annotated[bool, Field(description="Only list the notes by line")] = False,
        keep: Annotated[list[int | str] | None, Field(description="Move exactly these lines and lessons")] = None,
        session: str | None = None,
    ) -> CallToolResult:
        """Archive the scratch notes and move the lasting ones to permanent memory."""

        def work(memory: Memory) -> Answer:
            thread = session or os.environ.get("CLAUDE_CODE_SESSION_ID")
            result = memory.compact(dry_run=dry_run, keep=keep, session=thread)
            return asdict(result), result_text.compaction(result), result.warnings

        return self._call(work)

    def capture(
        self,
        text: Annotated[str, Field(description="What happened and why it matters")],
        agent: str | None = None,
        task_id: _Text | None = None,
        category: Literal["decision", "learning", "pattern", "gotcha", "issue"] | None = None,
    ) -> CallToolResult:
        """Store a finding for search only. Use remember for what every session should know."""

        def work(memory: Memory) -> Answer:
            result = memory.capture(text, agent=agent, task_id=task_id, category=category)
            return result, str(result["message"]), ()

        return self._call(work)

    def state(
        self,
        task: str | None = None,
        topic: str | None = None,
        fact: Annotated[str | None, Field(description="Something verified")] = None,
        pending: Annotated[str | None, Field(description="A decision that waits for the user")] = None,
        process: Annotated[str | None, Field(description="A command left running")] = None,
        pid: int | None = None,
        plan: Annotated[str | None, Field(description="Add to the open plans")] = None,
        done: Annotated[str | None, Field(description="Tick off a plan or decision by its words")] = None,
        session: str | None = None,
    ) -> CallToolResult:
        """Read or add to the working state, which survives compaction."""

        def work(memory: Memory) -> Answer:
            lists = {"topic": topic, "fact": fact, "pending": pending, "plan": plan, "done": done}
            given = {name: text for name, text in lists.items() if text}
            result = memory.state(session, task=task or None, process=process, pid=pid or None, **given)
            return asdict(result), result_text.state(result), ()

        return self._call(work)

    def learn(self, answer: dict[str, object] | str | None = None) -> CallToolResult:
        """For /memory-learn. Gives a request about past sessions, or takes its JSON answer."""
        asking = answer in (None, "")

        def work(memory: Memory) -> Answer:
            result = memory.learn(prompt=True) if asking else memory.learn(answer=answer)
            # As text alone: hosts cut a long result, and some pass on both forms.
            return None if result.request else asdict(result), result.request or result_text.learned(result), ()

        return self._call(work)

    def close(self) -> None:
        if self._memory:
            self._memory.close()

    def _call(self, work: Callable[[Memory], Answer]) -> CallToolResult:
        with self._lock, as_tool_errors():
            self._memory = self._memory or Memory.open(self._project, on_warning=self._warnings.append)
            self._memory = self._following_session(self._memory)
            data, text, warnings = work(self._memory)
            result = result_of(data, text, [*warnings, *self._warnings])
            self._warnings.clear()
        return result

    def _following_session(self, memory: Memory) -> Memory:
        """The memory as seen from the package or worktree that the session is in. The server stays where it began."""
        if not (session := os.environ.get("CLAUDE_CODE_SESSION_ID")):
            return memory
        store = store_of(memory)
        folder = noted_folder(store, safe_id(session), existing_folder(self._project), self._started)
        if folder == store.folder:
            return memory
        memory.close()
        return Memory.open(folder, on_warning=self._warnings.append)


def list_tool(call: Call) -> Callable[..., CallToolResult]:
    """Return the `list` tool, which does its work through `call`."""

    def list(
        sessions: bool = False,
        file: str | None = None,
        kind: str | None = None,
        since: Annotated[str | None, Field(description="A date, or 7d")] = None,
        until: str | None = None,
        limit: int = _LISTED,
    ) -> CallToolResult:
        """Sessions by day; or a file's commits, sessions, decisions and traps; or entries of a kind."""

        def work(memory: Memory) -> Answer:
            # What memory holds is in the start context, so a bare call asks for the sessions.
            data, text = result_text.listed(
                memory, by_session=sessions or not (file or kind), file=file or None, role=None, kind=kind or None,
                since=since or None, until=until or None, limit=limit,
            )  # fmt: skip
            is_full = isinstance(entries := data.get("entries"), Sequence) and len(entries) == limit
            return data, text, ["There may be more entries. To see them, raise the limit."] * is_full

        return call(work)

    return list


def forget_tool(call: Call) -> Callable[..., CallToolResult]:
    """Return the `forget` tool, which does its work through `call`."""

    def forget(
        ids: list[str] | str | None = None,
        text: Annotated[str | None, Field(description="All that holds this phrase")] = None,
        session: str | None = None,
        keep: Annotated[str | None, Field(description="Id of a duplicate that stays")] = None,
        confirm: Annotated[bool, Field(description="Without it, all but ids only preview")] = False,
    ) -> CallToolResult:
        """Erase memories for good, when the user asks to. Give ids, text or session."""

        def work(memory: Memory) -> Answer:
            names, kept = names_in(ids or ()), names_in(keep or ())
            # Lines move, so a place may no longer mean the entry that it was printed for.
            is_sure = confirm or (bool(names) and not any(map(is_place, [*names, *kept])))
            result = memory.forget(names, text=text or None, session=session or None, keep=kept, dry_run=not is_sure)
            shortened = replace(result, removed=result.removed[:_REMOVALS_GIVEN])
            data = {**asdict(shortened), "places": len(result.removed)}
            advice = _NOT_KEPT_OUT if text and not result.removed else _UNCONFIRMED
            return data, "\n".join([result_text.forgotten(result), *[advice] * result.dry_run]), ()

        return call(work)

    return forget


def result_of(data: dict[str, object] | None, text: str, warnings: Sequence[str]) -> CallToolResult:
    lines = [text, *(f"Warning: {warning}" for warning in warnings)]
    return CallToolResult(content=[TextContent(type="text", text=visible("\n".join(lines)))], structured_content=data)


@contextmanager
def as_tool_errors() -> Iterator[None]:
    """Turn memlore's errors into the SDK's, since it hides the message of any other."""
    try:
        yield
    except MemloreError as error:
        raise ToolError(str(error)) from error
    except OSError as error:
        raise ToolError(os_error_message(error)) from error
