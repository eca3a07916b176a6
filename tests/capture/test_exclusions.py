from pathlib import Path

import pytest

from memlore.capture.exclusions import Exclusions


@pytest.mark.parametrize(
    ("pattern", "covered", "free"),
    [
        ("secrets/", "a/secrets/key.txt", "a/secrets.py"),
        ("secrets/**", "secrets/a/b", "nosecrets/a"),
        ("*.csv", "/work/app/data/x.csv", "x.csv.py"),
        ("/build", "./build/out.js", "src/build/out.js"),
        ("docs/private", "docs/private/a.md", "old/docs/private/a.md"),
        ("**/hr/pay", "a/hr/pay/b", "a/pay/b"),
        ("/srv/clients", "../../srv/clients/a", "clients/a"),
        ("", ".env", ".env.example"),
    ],
)
def test_patterns_read_as_in_gitignore(pattern, covered, free):
    exclusions = Exclusions(Path("/work/app"), [pattern])
    assert exclusions.cover_path(covered) and exclusions.cover_command(f"cat '{covered}' | head")
    assert not exclusions.cover_path(free) and not exclusions.cover_project
