"""Replay a project's later sessions through the hooks, and write down all that they give the model.

python benchmarks/injection.py FOLDER OUTPUT [--lessons FOLDER] [--no-worker]

FOLDER has a folder for each project, with `sessions/ID.jsonl` and a `labels.json` that lists the `past` and the
`future` ids. The past sessions are imported. Then each future one is started, and all its prompts are sent in order.
OUTPUT gets the prompts that were given something, for a blind reader to judge. `--lessons` has a `PROJECT.md` for
each project: the `lessons.md` that `memlore learn` wrote from its past sessions.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from vector_cache import cache_vectors

from memlore import Memory
from memlore.embeddings.client import stop_worker
from memlore.hooks.handler import respond
from memlore.hosts.claude_code.hooks import parse
from memlore.importers.formats import read_events


def hook(project: Path, session: str, event: str, **fields: str) -> str:
    call = parse({"session_id": session, "cwd": str(project), "hook_event_name": event, **fields}, {})
    return respond(call, False, print) if call else ""


def replay(project: Path, transcript: Path) -> Iterator[dict[str, str]]:
    """Each prompt, with the reply before it and what the hook gives for it."""
    hook(project, transcript.stem, "SessionStart", source="startup")
    before = ""
    for event in (event for event in read_events(transcript, "claude-code") if not event.agent):
        if event.type == "reply":
            before = event.text
        elif event.type == "prompt":
            given = hook(project, transcript.stem, "UserPromptSubmit", prompt=event.text)
            yield {"project": project.name, "before": before[-600:], "prompt": event.text[:1500], "given": given}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--lessons", type=Path)
    parser.add_argument("--no-worker", action="store_true", help="recall by words alone")
    parser.add_argument("--work", type=Path, default=Path(".cache/benchmarks"), help="keeps vectors")
    options = parser.parse_args()
    prompts = []
    with tempfile.TemporaryDirectory() as work:
        os.environ.update(MEMLORE_HOME=f"{work}/home", MEMORAX_CODE_HOME=f"{work}/personal", MEMLORE_CAPTURE="0")
        for path in sorted(options.folder.glob("*/labels.json")):
            labels, project, sessions = (
                json.loads(path.read_bytes()),
                Path(work, path.parent.name),
                path.parent / "sessions",
            )
            with cache_vectors(options.work / "vectors.db"), Memory.init(project) as memory:
                memory.import_files([sessions / f"{name}.jsonl" for name in labels["past"]])
                if options.lessons:
                    shutil.copy(options.lessons / f"{project.name}.md", memory.data_dir / "lessons.md")
                memory.list(limit=1) if options.no_worker else memory.index()
                # A start would otherwise set off the day's chores, which change the store during the replay.
                memory.maintain()
            os.environ["MEMLORE_WORKER"] = "0" if options.no_worker else "1"
            with Memory.open(project) as memory:
                memory.search("warm up", mode="keyword" if options.no_worker else "hybrid")
            prompts += [each for name in labels["future"] for each in replay(project, sessions / f"{name}.jsonl")]
        stop_worker(Path(work, "home"))
    given = [each for each in prompts if each["given"]]
    options.output.write_text(json.dumps(given, indent=1, ensure_ascii=False), encoding="utf-8")
    print(f"{len(given)} of {len(prompts)} prompts were given something")


if __name__ == "__main__":
    main()
