"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
from shell import git, write
from surface import REFERENCE, commands, flags, reference

ROOT = Path(__file__).parent.parent
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", CONTRIBUTING, *sorted((ROOT / "docs").glob("*.md"))]
# These need a host, a server, a terminal or entries that exist. Their own tests run them; here their flags count.
NOT_RUN = re.compile(
    r"^memlore (setup|install|team|ui|restore|review|forget(?!.*--yes))\b|--team\b|--deep\b|\bID\b|\b[0-9a-f]{8,12}\b"
)
# What differs from one run to the next: ids, dates, scores, estimates of tokens, and whatever a page leaves out.
VARIES = re.compile(r"\b[0-9a-f]{12}\b|\d{4}-\d\d-\d\d|\d{4}/\d\d|(?<=score: )[\d.]+|[\d,]+(?= tokens)|\.\.\.")


@pytest.fixture
def project(tmp_path):
    """A folder with the name of the manual's project."""
    folder = tmp_path / "tidewatch"
    folder.mkdir()
    return folder


def blocks(page, kinds):
    return re.findall(rf"^```({kinds})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def examples(page):
    """Each command with the output that the page shows for it, or None."""
    for kind, block in blocks(page, "console|sh"):
        block = block.replace("\\\n", " ")
        if kind == "sh":
            yield from ((line, None) for line in block.split("\n") if line.startswith("memlore "))
        else:
            yield from re.findall(r"^\$ (memlore .*)\n((?:(?!\$ ).*\n)*)", block, re.M)


def files_written(page):
    """The name and text of each file that the page has its reader create."""
    return re.findall(r"^cat > (\S+) <<'EOF'\n(.*?)^EOF$", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, project, cli):
    git(project, "init")
    cli("init")
    for name, text in files_written(page):
        write(project / name, text)
    for line, shown in examples(page):
        words = shlex.split(line, comments=True)[1:]
        if not words[0].startswith("--"):
            command = commands().get(" ".join(words[:2])) or commands()[words[0]]
            assert {word for word in words if word.startswith("--")} <= {"--help", *flags(command)}, line
        if not NOT_RUN.search(line):
            printed = cli(*words).stdout
            pattern = ".*".join(map(re.escape, VARIES.split((shown or "").strip())))
            assert not shown or re.fullmatch(pattern, printed.strip()), f"{line}\n{printed}"


def test_the_python_examples_run(project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    for _, code in blocks(ROOT / "docs/python.md", "python"):
        exec(code, {})
    printed = capsys.readouterr().out
    assert "The API listens on port 9090" in printed
    assert "committing ['Run the linter before each commit.']" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], anchor


def test_every_source_path_that_contributing_names_exists():
    text = CONTRIBUTING.read_text(encoding="utf-8")
    quoted = re.findall(r"`([\w.-]+/[\w./-]*|\w+\.(?:py|toml))`", text)
    in_commands = re.findall(r"(?<= )(?:tests|benchmarks|\.ci)/[\w./-]+", text)
    names = {*quoted, *in_commands} - {".cache/"}
    assert "facts/remember.py" in names
    assert [name for name in names if not (ROOT / name).exists() and not (ROOT / "src/memlore" / name).exists()] == []


def test_the_map_in_contributing_has_every_layer():
    (contract,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    cells = re.findall(r"^\| (`[^|]+(?:/|\.py)`) \|", CONTRIBUTING.read_text(encoding="utf-8"), re.M)
    assert [" | ".join(re.findall(r"`(\w+)", cell)) for cell in cells] == contract["layers"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_path_from_the_top_folder_exists(page):
    names = re.findall(r"\b(?:src/memlore|tests|benchmarks)/[\w/-]+\.\w+", page.read_text(encoding="utf-8"))
    assert [name for name in names if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in PAGES[0].read_text(encoding="utf-8")
    ] == []


def test_the_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference(), "Run `make reference`."
