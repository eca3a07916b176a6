"""What the hooks give to tool calls: import a project's past sessions, then replay its later ones call by call.

python benchmarks/failures.py FOLDER OUTPUT [--lessons FOLDER] [--projects NAME ...]

FOLDER has a folder for each project, with sessions/ID.jsonl and a labels.json that lists the ids under `past` and
`future`. `--lessons` has a PROJECT.md for each, to use as its lessons.md. OUTPUT gets a JSON line for each failed
command and for each other call that was given something, for a reader to judge.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from html import unescape
from pathlib import Path

from memlore import Memory
from memlore.capture.commands import has_failed, outcome_line
from memlore.events import COMMAND, EDIT, PROMPT, REPLY, TURN_END, Event
from memlore.hooks.handler import respond
from memlore.hosts import hook_call
from memlore.hosts.hook_call import HookCall
from memlore.importers.formats import format_of, read_events
from memlore.layouts.roles import LESSONS_FILE
from memlore.store.project import find_store

MOMENTS = {PROMPT: hook_call.PROMPT, REPLY: hook_call.OTHER, TURN_END: hook_call.STOP}


def hook(project: Path, session: str, moment: str, *events: Event) -> str:
    takes_context = moment not in (hook_call.OTHER, hook_call.STOP, hook_call.END)
    agent = events[0].agent if events else ""
    call = HookCall(moment, moment, session, str(project), "", events, takes_context, agent, "claude-code")
    return unescape(respond(call, False, print))


def replay(project: Path, transcript: Path) -> Iterator[tuple[Event, str, str]]:
    """Yield each command and edit of a session, with what it was given before it ran and after."""
    session = transcript.stem
    hook(project, session, hook_call.START)
    for event in read_events(transcript, format_of(transcript)):
        if event.type in (COMMAND, EDIT):
            planned = event._replace(output="", failed=False, exit_code=None)
            before = hook(project, session, hook_call.BEFORE_TOOL, planned)
            yield event, before, hook(project, session, hook_call.AFTER_TOOL, event)
        elif event.type in MOMENTS:
            hook(project, session, MOMENTS[event.type], event)
    hook(project, session, hook_call.END)


def calls_of(folder: Path, project: Path, lessons: Path | None) -> Iterator[dict[str, object]]:
    labels = json.loads((folder / "labels.json").read_text())
    past, future = ([folder / "sessions" / f"{name}.jsonl" for name in labels[part]] for part in ("past", "future"))
    with Memory.init(project) as memory:
        memory.import_files(past)
    if lessons:
        shutil.copy(lessons / f"{folder.name}.md", find_store(project).data_dir / LESSONS_FILE)
    for transcript in future:
        for event, before, after in replay(project, transcript):
            failed = event.type == COMMAND and has_failed(event)
            yield {
                "project": folder.name,
                "session": transcript.stem,
                "call": event.text if event.type == COMMAND else f"Edit {' '.join(event.files)}",
                "failed": failed,
                "error": (outcome_line(event) or event.output[-300:]) if failed else "",
                "before": before,
                "after": after,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--lessons", type=Path)
    parser.add_argument("--projects", nargs="+")
    options = parser.parse_args()
    folders = [labels.parent for labels in sorted(options.folder.glob("*/labels.json"))]
    with tempfile.TemporaryDirectory() as work, options.output.open("w") as output:
        os.environ.update(MEMLORE_HOME=f"{work}/home", MEMLORE_WORKER="0")
        for folder in (each for each in folders if each.name in (options.projects or [each.name])):
            counts: Counter[str] = Counter()
            for call in calls_of(folder, Path(work, folder.name), options.lessons):
                counts["calls"] += 1
                counts["given something before"] += bool(call["before"])
                counts["failures"] += bool(call["failed"])
                counts["failures given something"] += bool(call["failed"] and call["after"])
                if call["failed"] or call["before"] or call["after"]:
                    print(json.dumps(call, ensure_ascii=False), file=output, flush=True)
            print(f"{folder.name}: {', '.join(f'{count} {name}' for name, count in counts.items())}")


if __name__ == "__main__":
    main()
