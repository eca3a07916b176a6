"""The usual forms of `memlore search`, read without Typer, which takes longer to load than a search takes."""

from __future__ import annotations

from collections.abc import Sequence

from memlore import wording
from memlore.cli.console import report, typed
from memlore.cli.opening import opened
from memlore.recall.search import MODES

_WITH_VALUE = ("--limit", "--mode", "--project")


def run_plain_search(arguments: Sequence[str]) -> bool:
    """Search, if the arguments are only words, `--json` and valid values for the commonest options.

    Says whether it did. Anything else is left to the full parser, and so are all errors of usage.
    """
    words, values = [], {"--limit": "5", "--mode": "hybrid", "--project": "."}
    rest = (argument for argument in arguments if argument != "--json")
    for argument in rest:
        if argument in _WITH_VALUE:
            values[argument] = next(rest, "-")
        else:
            words.append(argument)
    limit = int(values["--limit"]) if values["--limit"].isdecimal() and len(values["--limit"]) < 10 else 0
    if not (words and limit and values["--mode"] in MODES) or any(
        each[:1] == "-" for each in (*words, *values.values())
    ):
        return False
    text = typed(" ".join(words))
    with opened(values["--project"]) as memory:
        hits = memory.search(text, limit, mode=values["--mode"])
    report({"query": text, "hits": hits}, wording.results(memory, text, hits), "--json" in arguments)
    return True
