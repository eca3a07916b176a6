import sys

from scripted_model import SAID, answer, lesson, told

from memlore.capture.own_text import without_own_text
from memlore.cli.app import app


def test_every_line_that_remember_prints_is_recognised(memory, cli):
    memory.remember("The API port is 8080")
    memory.remember("The staging timeout is 30 s")
    printed = cli("remember", "The API port is 9090").stdout
    printed += cli("remember", "The staging timeout is 30 s at most for uploads").stdout
    assert "REPLACED" in printed and "SIMILAR" in printed
    assert without_own_text(f"Look:\n{printed}Is that right?") == "Look:\nIs that right?"


def test_hits_that_are_pasted_from_a_terminal_are_recognised(memory, monkeypatch, capsys):
    told(memory, "one", SAID, reply="Pushes to main are refused.\n\nSo I open a pull request for each change to it.")
    answer(memory, lesson())
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    app.main(["search", "pull request", "--mode", "keyword", "--project", str(memory.root)], standalone_mode=False)
    printed = capsys.readouterr().out
    assert "\n\n2. " in printed
    assert without_own_text(f"Look:\n{printed}Is that right?") == "Look:\nIs that right?"


def test_what_forget_would_remove_is_not_captured_again(memory, cli):
    told(memory, "one", "The walrus is called Otto")
    printed = cli("forget", "--text", "walrus", "--dry-run").stdout
    assert "[session one]" in printed
    assert "Otto" not in without_own_text(f"Look:\n{printed}Is that right?")


def test_nor_is_the_rest_of_a_preview_that_was_cut_short(memory, cli):
    told(memory, "one", *(f"The walrus Otto has {number} tusks" for number in range(12)))
    told(memory, "two", "The walrus is called Otto", day=2)
    printed = cli("forget", "--text", "walrus", "--dry-run").stdout
    assert "[session two]" in printed.partition("more there")[2]
    assert "Otto" not in without_own_text(f"Look:\n{printed}Is that right?")
