"""Run a command, and turn its errors into a message and an exit code."""

import sys

from memlore.cli.console import fail, use_utf8
from memlore.errors import MemloreError, UsageError, unusable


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
        fail(unusable(error), as_json)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(1)


def _command(arguments: list[str], as_json: bool) -> int:
    from memlore.cli.plain_search import run_plain_search

    if arguments[:1] == ["search"] and run_plain_search(arguments[1:]):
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
    """No option's name has a space, so "-5 is the least offset" is text. A leading space tells Typer that."""
    return f" {argument}" if argument.startswith("-") and len(argument.partition("=")[0].split()) > 1 else argument
