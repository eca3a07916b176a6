import pytest

from memlore.hosts.codex.settings import read_toml
from memlore.hosts.json_editor import UnreadableError, parse


def test_settings_that_nest_too_deeply_say_so():
    with pytest.raises(UnreadableError, match="more than 100 levels"):
        parse('{"a":' * 101 + "1" + "}" * 101)


def test_toml_with_an_endless_number_is_unreadable(tmp_path):
    (tmp_path / "config.toml").write_text("a = " + "9" * 5000)
    assert read_toml(tmp_path / "config.toml") is None
