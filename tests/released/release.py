"""Keep a small store that this version wrote, and the names that it promises, for later versions to honour.

python tests/released/release.py     # once for each version; never for one that is released
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from scripted_model import answer, id_of, lesson, told
from scripted_session import Session
from shell import run_memlore, write
from surface import promises

from memlore import Memory, __version__
from memlore.layouts.registry import layout_named
from memlore.settings import FORMAT

CHAT = '{"role": "user", "speaker": "Ana", "text": "潮汐表每六小时更新", "time": "2026-03-02T10:00:00", "ref": "m1"}\n'
# What is derived, and what names a path or a process of the machine that made the store.
LEFT_OUT = (
    "index",
    "trust",
    ".trust",
    ".lock",
    "imported.json",
    "tool_result",
    "folders",
    "checkout",
    "owner",
    "running",
)


def fill(memory, work):
    for role in layout_named("default").PLACES:
        memory.remember(f"A tide note for {role}, with <tags> and a line\n## like a heading", to=role)
    memory.remember("Cache tide tables in SQLite", to="decisions", field={"Context": "The provider throttles us"})
    memory.remember("The salary review is in June", to="issues", private=True)
    for status in ("Open", "Resolved"):
        memory.remember("The chart clips spring tides", to="issues", field={"Status": status})
    memory.remember("The API port is 8080")
    memory.remember("The API port is 9090")
    memory.compact(session="one")
    memory.remember("WIP: halfway through the tooltips")
    memory.capture("The tide API omits the UTC offset, which is a pitfall", agent="qa", task_id="t-1")
    memory.import_files([write(work / "chat.jsonl", CHAT), write(work / "notes.md", "The ferry leaves at dawn.\n")])
    session = Session(memory.root, hidden=True)
    session.start()
    session.mend_a_failure()
    memory.remember("The walrus is called Otto")
    memory.forget(text="walrus")
    learn(memory)
    memory.backup()
    run_memlore("procedure", "save", "Sign the tag before releasing", cwd=work)
    run_memlore("profile", "add", "--type", "profile", "--description", "Be brief", "--applies-when", "", cwd=work)


def learn(memory):
    """Leave a pinned rule, a lesson that replaced another, and a session that still waits."""
    told(memory, "rules", "never push to main, always open a pull request", "we deploy the gauges on Tuesdays")
    answer(memory, lesson(always=True), lesson("Deploy on Tuesdays.", "we deploy the gauges on Tuesdays"))
    memory.pin(id_of(memory))
    told(memory, "later", "we now deploy the gauges on Thursdays", day=2)
    replaced = [id_of(memory, "Deploy on Tuesdays.")]
    labels = {"when": ["deploy"], "question": "Which day do we ship?"}
    answer(memory, lesson("Deploy on Thursdays.", "deploy the gauges on Thursdays", replaces=replaced, **labels))
    told(memory, "waiting", "the harbour master reads the charts on paper", day=3)


def entries(memory):
    roles = memory.status().roles
    found = (item for role in roles for item in memory.list(role=role))
    return sorted(
        {(item.id, item.role, item.kind, item.origin, item.scope, item.date or "", item.text) for item in found}
    )


def main():
    target = Path(__file__).parent / f"format-{FORMAT}-{__version__}"
    shutil.rmtree(target, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ.update(HOME=folder, MEMLORE_HOME=f"{folder}/home", MEMLORE_WORKER="0", MEMLORE_MODEL="./none")
        with Memory.init(work / "tidewatch") as memory:
            fill(memory, work)
            places = {"project": memory.root, "data": memory.data_dir, "personal": work / ".memorax-code"}
            for name, place in places.items():
                shutil.copytree(place, target / name, ignore=shutil.ignore_patterns(*LEFT_OUT))
            write(target / "entries.json", json.dumps(entries(memory), ensure_ascii=False, indent=0) + "\n")
        # Under their own name they would hide the store's private files from this repository.
        for path in list(target.rglob(".git*")):
            path.rename(path.with_name("dot" + path.name))
        write(target / "promises.txt", "\n".join(promises(memory.root, work / "chat.jsonl")) + "\n")


if __name__ == "__main__":
    main()
