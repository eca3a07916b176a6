"""A session's working state as sections of a context: in full after a compaction, and in short for the next one."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping

from memlore.capture.live_sessions import live_states
from memlore.context.budget import QUOTED, Line, Section
from memlore.entry import short_hash
from memlore.store import working_state as headings
from memlore.store.project import Store
from memlore.store.working_state import WorkingState, read_state_file, state_files
from memlore.system.processes import running_processes
from memlore.text.excerpts import one_line

_RESTORE_SHARE = 0.6
_LEFT_OFF_SHARE = 0.15
# How many of each list's newest items the next session is given.
_LEFT_OFF = {headings.TASK: 1, headings.PLAN: 3, headings.PENDING: 3, headings.FILES: 5, headings.EXCHANGES: 1}
_LEFT_OFF_LENGTH = 300
# These hold commands, which are of no use when they are cut.
_LEFT_OFF_LENGTHS = {headings.FACTS: 1100, headings.PROCESSES: 1100}
_LEFT_OFF_FACTS = 2
_LATER_TOPICS = 2
_TOPIC_LENGTH = 95
# Sessions that only said hello have no task; the latest few are enough to find one that has.
_SESSIONS_TRIED = 5
_PID = re.compile(r"\(pid (\d{1,9})\)$")
_NOT_THE_PROGRAM = re.compile(r"\d*[<>]+&?\s*\S*|\b[A-Z_]+=\S*|\b(?:nohup|exec|setsid|disown)\b|[\"'()…]")


def restored_state(state: WorkingState) -> Section:
    """Return the whole state as a section. Where room is short, every list keeps its newest items."""
    lists = with_process_status(state)
    lines = [
        Line("", heading, item, (position - len(items), "", -order))
        for order, (heading, items) in enumerate(lists.items())
        for position, item in enumerate(items)
    ]
    return Section("working-state", lines, _RESTORE_SHARE, QUOTED)


def where_we_left_off(store: Store, session: str) -> Section:
    """Return a short account of the latest session, other than `session`, that had a task and is over."""
    # Without a session, a person asks, and no agent could take another's task for its own.
    passed = {session, *(state.session for state in live_states(store))} if session else set()
    states = (read_state_file(path) for path in state_files(store, len(passed) + _SESSIONS_TRIED))
    state = next((state for state in states if state.session not in passed and state.task), WorkingState(""))
    lists = {heading: state.lists[heading][-count:] for heading, count in _LEFT_OFF.items()}
    lists[headings.PLAN] = state.lists[headings.PLAN][: _LEFT_OFF[headings.PLAN]]
    lists[headings.PROCESSES] = [
        item for item in with_process_status(state)[headings.PROCESSES] if item.endswith("alive")
    ]
    lists[headings.FACTS] = state.lists[headings.FACTS][-_LEFT_OFF_FACTS:]
    # The first topic is what the session was started for.
    topics = state.lists[headings.TOPICS]
    lists[headings.TOPICS] = [one_line(topic, _TOPIC_LENGTH) for topic in (*topics[:1], *topics[1:][-_LATER_TOPICS:])]
    lines = [
        Line(
            "",
            "",
            f"{heading}: {one_line('; '.join(items), _LEFT_OFF_LENGTHS.get(heading, _LEFT_OFF_LENGTH))}",
            (-order, "", 0),
            (short_hash(state.session),),
        )
        for order, (heading, items) in enumerate(lists.items())
        if items
    ]
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(state.updated))
    return Section("where-we-left-off", lines, _LEFT_OFF_SHARE, (("time", when), *QUOTED))


def with_process_status(state: WorkingState) -> dict[str, list[str]]:
    """The state's lists, with each process marked as `alive` or `ended`."""
    items = state.lists[headings.PROCESSES]
    running = running_processes() if items else None
    marked = (
        items
        if running is None
        else [f"{item}: {'alive' if _is_running(item, running) else 'ended'}" for item in items]
    )
    return {**state.lists, headings.PROCESSES: marked}


def _is_running(item: str, running: Mapping[int, str]) -> bool:
    """Whether the process in `item` is among the `running` ones, by its pid or else by its command line."""
    if pid := _PID.search(item):
        return int(pid[1]) in running
    command = _NOT_THE_PROGRAM.sub(" ", item.strip("`"))
    # What was left running is the last step before a lone `&`, or else the last step of all.
    steps = re.split(r"&&|;", re.split(r"(?<!&)&(?!&)", command)[0])
    words = steps[-1].partition("|")[0].split()
    pattern = r".*".join(rf"(?<![\w-]){re.escape(word.rpartition('/')[2])}" for word in words[:4])
    return bool(words) and any(re.search(pattern, line[:2000]) for line in running.values() if "memlore" not in line)
