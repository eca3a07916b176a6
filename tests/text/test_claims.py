from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.text.claims import relation, replaced_among


def pairs(label):
    lines = Path(__file__).with_name("claim_pairs.txt").read_text(encoding="utf-8").partition(f"[{label}]\n")[2]
    return [tuple(line.split(" | ")) for line in lines.partition("\n\n")[0].splitlines()]


def test_changes_replace():
    assert [pair for pair in pairs("replaced") if relation(*pair) != "replaces"] == []


def test_at_least_85_of_100_changes_are_seen():
    changes = pairs("replaced") + pairs("missed")
    assert sum(relation(*pair) == "replaces" for pair in changes) >= 0.85 * len(changes)


def test_facts_that_can_both_hold_never_replace():
    assert [pair for pair in pairs("kept") if relation(*pair) == "replaces"] == []


def test_a_change_is_found_among_many_facts():
    olds = [old for old, _ in pairs("kept")]
    for old, new in pairs("replaced")[::40]:
        assert len(olds) in replaced_among([*olds, old], new), new


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("The staging timeout is 30 s", "The staging timeout is 30 s at most for uploads", "similar"),
        ("tabs over spaces", "spaces over tabs", "similar"),
        ("The API port is 8080", "the api port is 8080.", "similar"),
        ("The API port is 8080", "Invoices go out monthly", "unrelated"),
    ],
)
def test_what_is_not_replaced_is_similar_or_unrelated(old, new, expected):
    assert relation(old, new) == expected


def test_a_long_text_is_never_replaced_for_one_of_its_values():
    assert relation("The API port is 8080 because " + "it is so " * 40, "The API port is 9090") != "replaces"


WORDS = """the API port is was not now from to by with instead of moved replaced owns 8080 1.2.x 2 s npm , ; : ( ? `
    是 从 由 被 在 改为 十 点"""
SENTENCES = st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=30)


@given(SENTENCES, SENTENCES)
def test_any_two_texts_have_a_relation_and_none_replaces_itself(old, new):
    assert relation(old, new) in ("replaces", "similar", "unrelated")
    assert relation(old, old) != "replaces"
