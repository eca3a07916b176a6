"""Score the judge on labelled statements, or list what it would save or ask about in real prompts.

python benchmarks/judge/score.py STATEMENTS.jsonl      one {"text", "verdict", "store"} a line
python benchmarks/judge/score.py TRANSCRIPT_FOLDER
"""

import json
import sys
from pathlib import Path

from memlore.events import PROMPT
from memlore.importers.formats import format_of, read_events
from memlore.personal.judge.verdict import judge


def score_statements(path: Path) -> None:
    items = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    right = sum(judge(item["text"])[:2] == (item["verdict"], item["store"]) for item in items)
    print(f"{right} of {len(items)} right ({right / len(items):.1%})")


def list_prompts(folder: Path) -> None:
    files = ((path, format_of(path)) for path in sorted(folder.rglob("*")) if path.is_file())
    events = (event for path, format in files if format for event in read_events(path, format))
    prompts = dict.fromkeys(event.text for event in events if event.type == PROMPT and not event.agent)
    noticed = [(verdict, prompt) for prompt in prompts if (verdict := judge(prompt).verdict) != "skip"]
    for verdict, prompt in noticed:
        print(verdict, repr(prompt[:200]))
    print(f"{len(noticed)} of {len(prompts)} distinct prompts are not skipped")


if __name__ == "__main__":
    source = Path(sys.argv[1])
    (list_prompts if source.is_dir() else score_statements)(source)
