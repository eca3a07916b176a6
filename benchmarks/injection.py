"""How often a prompt gets memory from another project's store, and how often a question gets its own session.

python benchmarks/injection.py CODING_FOLDER [--questions FILE] [--others FOLDER]
"""

import argparse
import os
import tempfile
from pathlib import Path

from sets import coding_items

from memlore import Memory
from memlore.capture.prompts import is_substantial
from memlore.context.prompt_recall import related
from memlore.importers.formats import format_of, read_events
from memlore.store.project import find_store


def prompts_in(folder: Path) -> list[str]:
    files = ((path, format_of(path)) for path in sorted(folder.rglob("*.json*")))
    events = (event for path, format in files if format for event in read_events(path, format))
    return [event.text for event in events if event.type == "prompt" and not event.agent]


def injected(project: Path, prompt: str) -> str:
    lines = related(find_store(project), prompt, "now", (), print) if is_substantial(prompt) else []
    return "\n".join(line.text for line in lines)


def report(what: str, outcomes: list[bool]) -> None:
    print(f"{what}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coding", type=Path, help="the folder with sessions/ and questions.jsonl")
    parser.add_argument("--questions", type=Path, help="other questions in the same format")
    parser.add_argument("--others", type=Path, help="transcripts of further projects")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ.update(MEMLORE_HOME=f"{work}/home", MEMLORE_WORKER="0")
        prompts = {}
        for sessions in sorted((options.coding / "sessions").iterdir()):
            with Memory.init(Path(work, sessions.name)) as memory:
                memory.import_files(sessions)
            prompts[sessions.name] = prompts_in(sessions)
        projects = list(prompts)
        prompts.update({"others": prompts_in(options.others)} if options.others else {})
        for project in projects:
            for source in (name for name in prompts if name != project):
                outcomes = [bool(injected(Path(work, project), prompt)) for prompt in prompts[source]]
                report(f"Prompts of {source} that get memory of {project}", outcomes)
        items = coding_items(options.questions or options.coding / "questions.jsonl")
        answers = [(item, injected(Path(work, item["project"]), item["prompt"])) for item in items]
        answerable = [(item, text) for item, text in answers if not item["abstain"]]
        report("Answerable questions that get memory", [bool(text) for _, text in answerable])
        report(
            "Answerable questions that get a right session",
            [any(piece["session"] in text for piece in item["evidence"]) for item, text in answerable],
        )
        report("Unanswerable questions that get memory", [bool(text) for item, text in answers if item["abstain"]])


if __name__ == "__main__":
    main()
