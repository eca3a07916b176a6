"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import re
import shlex
from pathlib import Path

import pytest
from shell import git
from surface import REFERENCE, commands, flags, reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a host, a server, a terminal or entries that exist. Their own tests run them; here their flags count.
NOT_RUN = re.compile(
    r"^memlore (setup|install|team|ui|restore|review|forget)\b|--team\b|--deep\b|\bID\b|\b[0-9a-f]{8,12}\b"
)


def examples(page):
    """Each command with the output that the page shows for it, or None."""
    for kind, block in re.findall(r"^```(console|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        block = block.replace("\\\n", " ")
        if kind == "sh":
            yield from ((line, None) for line in block.split("\n") if line.startswith("memlore "))
        else:
            yield from re.findall(r"^\$ (memlore .*)\n((?:(?!\$ ).*\n)*)", block, re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, project, cli):
    git(project, "init")
    cli("init")
    for line, shown in examples(page):
        words = shlex.split(line, comments=True)[1:]
        command = commands().get(" ".join(words[:2])) or commands()[words[0]]
        assert {word for word in words if word.startswith("--")} <= set(flags(command)), line
        if not NOT_RUN.search(line):
            printed = cli(*words).stdout
            pattern = re.sub(r"\b[0-9a-f]{12}\b|(\\\.){3}", ".*", re.escape((shown or "").strip()))
            assert not shown or re.fullmatch(pattern, printed.strip()), f"{line}\n{printed}"


def test_the_python_example_runs(project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1], {})
    assert "The API listens on port 9090" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], anchor


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in PAGES[0].read_text(encoding="utf-8")
    ] == []


def test_the_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference(), "Run `make reference`."
