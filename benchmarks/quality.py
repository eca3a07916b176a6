"""How often search finds the right thing, through the public API and with the default settings.

python benchmarks/quality.py locomo FILE | longmemeval FILE | coding FOLDER [--questions FILE] | next_session FOLDER
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import sets
from vector_cache import cache_vectors

from memlore import Hit, Memory
from memlore.memory import store_of
from memlore.search.duplicates import without_duplicates
from memlore.search.hits import hits_of
from memlore.search.noise import without_noise
from memlore.search.ranking import Ranked, best_first, scored
from memlore.search.reversals import Clock, latest_first
from memlore.search.search import Found

ABLATED = ("keyword", "vector", "neighbours", "reply", "session", "speaker", "date", "substance")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["locomo", "longmemeval", "coding", "next_session"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--questions", type=Path, help="other coding questions in the same format")
    parser.add_argument("--work", type=Path, default=Path(".cache/benchmarks"), help="keeps stores and vectors")
    parser.add_argument("--mode", default="hybrid")
    parser.add_argument("--deep", action="store_true")
    parser.add_argument("--ablate", action="store_true", help="also rank without each signal in turn")
    parser.add_argument("--stores", type=int, help="only the first stores")
    parser.add_argument("--every", type=int, default=1, help="only every nth question")
    return parser.parse_args()


def opened(case: sets.Case, given: argparse.Namespace) -> Memory:
    """A store that an earlier run filled is used again. Delete the work folder's stores after a change to capture."""
    folder = given.work / "stores" / case.name
    is_new = not folder.exists()
    memory = Memory.init(folder)
    if is_new:
        case.fill(memory)
    if given.mode != "keyword":
        memory.index()
    return memory


def ablations(memory: Memory, question: str, limit: int, mode: str) -> Iterator[tuple[str, list[Hit]]]:
    """The same candidates, ranked with one signal at zero or one step left out."""
    with patch("memlore.search.search.without_noise", wraps=without_noise) as spy:
        memory.search(question, limit, mode=mode)
    candidates, evidence = spy.call_args.args
    ranked, store, clock = without_noise(candidates, evidence), store_of(memory), Clock()

    def first(items: Iterable[Ranked]) -> list[Hit]:
        return hits_of(store, Found(best_first(list(islice(items, limit))), {}), explain=False)

    for name in ABLATED:
        reordered = best_first([scored(item.row, item.signals._replace(**{name: 0.0})) for item in ranked])
        yield f"without {name}", first(without_duplicates(latest_first(reordered, evidence, clock), evidence, clock))
    yield "without later", first(without_duplicates(ranked, evidence, clock))
    yield "with near copies", first(latest_first(ranked, evidence, clock))


def main() -> None:
    given = options()
    os.environ.update(MEMLORE_HOME=str(given.work / "home"), MEMORAX_CODE_HOME=str(given.work / "personal"))
    cases = sets.coding(given.path, given.questions) if given.set == "coding" else getattr(sets, given.set)(given.path)
    scores = defaultdict(list)
    for case in islice(cases, given.stores):
        with cache_vectors(given.work / "vectors.db"), opened(case, given) as memory:
            for question in case.questions[:: given.every]:
                hits = memory.search(question.text, case.limit, mode=given.mode, deep=given.deep)
                scores["all signals"].append(question.score(hits))
                for name, hits in ablations(memory, question.text, case.limit, given.mode) if given.ablate else ():
                    scores[name].append(question.score(hits))
    for name, values in scores.items():
        print(f"{name:20} {mean(values):.3f}  ({len(values)} questions)")


if __name__ == "__main__":
    main()
