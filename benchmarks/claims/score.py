"""Save labelled pairs of facts as a user would, and count what is replaced.

python benchmarks/claims/score.py [FILE] [--crowded]

The default file is held-out.txt, which nothing is trained on. With MEMLORE_CHANGE_MODEL=0 it scores the rules alone.
"""

import argparse
import os
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from examples import Pair, pairs_in

from memlore import Memory
from memlore.files.store import store_at
from memlore.index.places import space_of
from memlore.semantic.client import stop_worker
from memlore.semantic.engine import open_engine
from memlore.semantic.space import CHANGE_MODEL


def outcome(project: Path, pair: Pair, others: list[str]) -> str:
    with Memory.init(project) as memory:
        (project / ".memory/project.md").write_text(
            "# Project\n\n" + "".join(f"- {text}\n" for text in others), "utf-8"
        )
        old = memory.remember(pair.old).id
        result = memory.remember(pair.new)
    if set(result.replaced) - {old}:
        return "replaced another"
    return "replaced" if result.replaced else "similar" if old in result.similar else "kept"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("held-out.txt"))
    parser.add_argument("--crowded", action="store_true", help="each store holds all the old facts")
    arguments = parser.parse_args()
    pairs = list(pairs_in([arguments.file]))
    olds = list(dict.fromkeys(pair.old for pair in pairs)) if arguments.crowded else []
    counts: Counter[tuple[str, str, str]] = Counter()
    with tempfile.TemporaryDirectory() as work:
        store = store_at(Path(work))
        if store.user_settings().change_model:
            with closing(open_engine(store.home)) as engine:
                engine.prepare(space_of(store)._replace(model=CHANGE_MODEL))
        os.environ.update(MEMLORE_MODELS=str(store.user_settings().models), MEMLORE_HOME=f"{work}/home")
        for number, pair in enumerate(pairs):
            found = outcome(Path(work, str(number)), pair, olds)
            language = "Chinese" if any("\u4e00" <= letter <= "\u9fff" for letter in pair.old) else "English"
            counts["changes" if pair.is_change else "look-alikes", language, found] += 1
        stop_worker(Path(work, "home"))
    for key in sorted(counts):
        print(*key, counts[key], sep="\t")


if __name__ == "__main__":
    main()
