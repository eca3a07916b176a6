"""The verb that learns from sessions. Its modules load on first use, so that a search starts quickly."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from memlore.errors import InputError, UsageError
from memlore.memory.opened import Opened

if TYPE_CHECKING:
    from memlore.lessons.exchange import Learned


class Learning(Opened):
    def learn(
        self,
        *,
        command: str | None = None,
        agent: str | None = None,
        prompt: bool = False,
        answer: str | Mapping[str, object] | None = None,
        retry: bool = False,
        dry_run: bool = False,
    ) -> Learned:
        """Have a model write lessons from the finished sessions, check them and store them.

        It sends all waiting sessions to the shell `command`, to the `agent` (`claude-code` or `codex`), or else to the
        user's usual one. With `prompt` it sends nothing, and the result's `request` has the text to answer; give that
        `answer` in the next call. `retry` takes back what was set aside. Raises `LearnError` at the first failure.
        """
        from memlore.lessons import run
        from memlore.lessons.exchange import Exchange, Learned
        from memlore.lessons.progress import Progress

        if (command is not None) + (agent is not None) + bool(prompt) + (answer is not None) > 1:
            raise UsageError("Give only one of command, agent, prompt and answer.")
        if not isinstance(command, str | None) or not isinstance(answer, str | Mapping | None):
            raise InputError("The command must be text, and the answer JSON text or a dict.")
        self._record_waiting()
        store, result = self._store, Learned(dry_run)
        if retry:
            Exchange(store, self._warn, result).retry()
        if prompt:
            run.next_request(store, self._warn, result)
        elif answer is not None:
            run.take_answer(store, answer if isinstance(answer, str) else json.dumps(answer), self._warn, result)
        else:
            run.learn_all(store, command, agent, self._warn, self._index.progress, result)
        result.waiting = sum(1 for _ in Progress(store).waiting())
        return result
