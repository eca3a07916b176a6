"""Run a command, and turn its errors into an exit code. A plain `search` skips Typer, which is slow to load."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from memlore import result_text
from memlore.cli.console import fail, opened, report, typed, use_utf8
from memlore.errors import MemloreError, UsageError, os_error_message
from memlore.search.search import MODES


def run() -> None:
    """Exit 0 for success, 1 for a failure and 2 for wrong usage."""
    use_utf8()
    as_json = "--json" in sys.argv[1:]
    try:
        sys.exit(_command(sys.argv[1:], as_json))
    except UsageError as error:
        fail(str(error), as_json)
        sys.exit(2)
    except MemloreError as error:
        fail(str(error), as_json)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        sys.stdout = None
        sys.exit(0)
    except OSError as error:
        fail(os_error_message(error), as_json)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(1)


def _command(arguments: list[str], as_json: bool) -> int:
    if arguments[:1] == ["search"] and _run_plain_search(arguments[1:]):
        return 0
    import typer

    from memlore.cli.app import app

    try:
        # Typer prints usage errors itself, unless they are wanted as JSON.
        return int(app(list(map(_as_text, arguments)), prog_name="memlore", standalone_mode=not as_json) or 0)
    except typer.TyperException as error:
        fail(error.format_message(), as_json)
        return error.exit_code


def _as_text(argument: str) -> str:
    """Keep Typer from taking a text such as "-5 is the least offset" for an option, by a leading space."""
    return f" {argument}" if argument.startswith("-") and len(argument.partition("=")[0].split()) > 1 else argument


def _run_plain_search(arguments: Sequence[str]) -> bool:
    """Search, if the arguments are only words, `--json` and valid values for the commonest options.

    Return whether it did. Anything else is left to the full parser, and so are all errors of usage.
    """
    words, values = [], {"--limit": "5", "--mode": "hybrid", "--project": "."}
    rest = (argument for argument in arguments if argument != "--json")
    for argument in rest:
        if argument in values:
            values[argument] = next(rest, "-")
        else:
            words.append(argument)
    limit = int(values["--limit"]) if values["--limit"].isdecimal() and len(values["--limit"]) < 10 else 0
    has_other_option = any(each.startswith("-") for each in (*words, *values.values()))
    if has_other_option or not (words and limit and values["--mode"] in MODES):
        return False
    text = typed(" ".join(words))
    with opened(values["--project"]) as memory:
        hits = memory.search(text, limit, mode=values["--mode"])
    report({"query": text, "hits": hits}, result_text.results(memory, text, hits), "--json" in arguments)
    return True
