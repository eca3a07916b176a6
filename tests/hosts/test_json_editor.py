import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.hosts.json_editor import UnreadableError, append, delete, parse, put

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(alphabet='a/*"\\,}潮 ', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)
SETTINGS = st.dictionaries(st.sampled_from("abcd"), VALUES, min_size=1)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // note, }\n", ' /* "note" */ '])


def scattered(value, draw):
    """`value` as JSON, with blanks and comments wherever they may stand."""
    if isinstance(value, dict):
        items, ends = [f"{json.dumps(key)}{draw(GAPS)}:{scattered(item, draw)}" for key, item in value.items()], "{}"
    elif isinstance(value, list):
        items, ends = [scattered(item, draw) for item in value], "[]"
    else:
        return draw(GAPS) + json.dumps(value, ensure_ascii=False) + draw(GAPS)
    body = ",".join(draw(GAPS) + item for item in items) + (draw(st.sampled_from(["", ","])) if items else "")
    return ends[0] + body + draw(GAPS) + ends[1]


@given(SETTINGS, st.data())
def test_adding_and_removing_keep_every_value_and_comment(settings, data):
    text = scattered(settings, data.draw)
    added = append(text, ["hooks", "Stop"], {"command": "x"})
    assert parse(added).value == {**settings, "hooks": {"Stop": [{"command": "x"}]}}
    removed = delete(added, ["hooks", "Stop", 0])
    assert parse(removed).value == settings
    assert removed.count("note") == added.count("note") == text.count("note")


@given(SETTINGS, st.data())
def test_any_key_can_be_removed(settings, data):
    key = data.draw(st.sampled_from(sorted(settings)))
    removed = delete(scattered(settings, data.draw), [key])
    assert parse(removed).value == {name: value for name, value in settings.items() if name != key}


@given(SETTINGS, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_an_addition_is_written_in_the_style_of_the_file(settings, indent, newline):
    def written(value):
        return json.dumps(value, indent=indent).replace("\n", newline)

    added = put(written(settings), ["mcp", "memlore"], {"args": ["mcp"]})
    assert added == written({**settings, "mcp": {"memlore": {"args": ["mcp"]}}})
    assert delete(added, ["mcp", "memlore"]) == written(settings)


def test_a_comment_stays_on_the_line_that_it_explains():
    assert put('{\n  "a": 1 // why\n}', ["b"], 2) == '{\n  "a": 1, // why\n  "b": 2\n}'


def test_of_two_equal_keys_the_one_that_counts_is_edited():
    assert append('{"a": [1], "a": [2]}', ["a"], 3) == '{"a": [1], "a": [2, 3]}'


@pytest.mark.parametrize(
    "text", ["{", '{"a" 1}', '{"a": 1 "b": 2}', "{,}", "{} x", "[]", '{"a": NaN}', "{} /*", "{'a': 1}", "[" * 5000]
)
def test_what_is_not_a_json_object_is_refused(text):
    with pytest.raises(UnreadableError):
        parse(text)


def test_settings_that_nest_too_deeply_say_so():
    with pytest.raises(UnreadableError, match="more than 100 levels"):
        parse('{"a":' * 101 + "1" + "}" * 101)
