"""The terminal: results to stdout, everything else to stderr, always as UTF-8 and always as plain text."""

from __future__ import annotations

import dataclasses
import io
import json
import os
import sys
from pathlib import Path

from memlore.errors import InputError, UsageError
from memlore.files.document import MAX_FILE_BYTES, decode
from memlore.system import becomes_readable
from memlore.text.controls import storable, visible


def use_utf8() -> None:
    """Speak UTF-8 whatever the locale says, as the agents that call memlore do."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def typed(argument: str) -> str:
    """An argument as it was typed. Under an ASCII locale, Python hands over UTF-8 bytes as lone surrogates."""
    try:
        return argument if argument.isascii() or argument == storable(argument) else os.fsencode(argument).decode()
    except UnicodeError as error:
        raise UsageError("An argument is not valid UTF-8.") from error


def read_stdin(patience: float | None = None) -> str:
    """All of standard input, if it starts to arrive within `patience` seconds."""
    if patience and not sys.stdin.isatty() and not becomes_readable(sys.stdin.fileno(), patience):
        raise InputError(f"Nothing arrived on standard input in {patience:g} seconds.")
    return decode(sys.stdin.buffer.read(MAX_FILE_BYTES), Path("Standard input")).text


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def agrees(question: str, default: bool) -> bool:
    """Ask in the terminal. Without one, or when the user breaks off, the answer is no."""
    import typer

    try:
        return can_ask() and typer.confirm(question, default=default, err=True)
    except typer.Abort:
        return False


def report(result: object, text: str, as_json: bool) -> None:
    """Print a result, as `text` or as JSON."""
    print(to_json(result) if as_json else visible(text))


def to_json(result: object) -> str:
    return json.dumps(result, default=dataclasses.asdict, ensure_ascii=False, indent=2)


def warn(message: str) -> None:
    print(f"warning: {visible(message)}", file=sys.stderr)


def fail(message: str, as_json: bool) -> None:
    line = json.dumps({"ok": False, "error": message}, ensure_ascii=False) if as_json else f"error: {visible(message)}"
    print(line, file=sys.stderr)
