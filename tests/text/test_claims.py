from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.text.claims import changes_among, relation
from memlore.text.claims.rules import finds_change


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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The theme editor is experimental", "The theme editor is stable"),
        ("The payout job has a memory leak", "The memory leak in the payout job is fixed"),
        ("项目是闭源的", "项目已经开源"),
        ("The user works part-time", "The user works full-time"),
        ("座位预订使用悲观锁", "座位预订使用乐观锁"),
    ],
)
def test_the_regression_sees_changes_that_the_rules_miss(old, new):
    assert not finds_change(old, new)
    assert relation(old, new) == "replaces"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Generated code is checked in", "Generated code is not checked in"),
        ("The planning meeting is on Mondays", "Planning takes place on Thursdays"),
        ("The upload timeout is 30 s", "The timeout is now 45 s"),
    ],
)
def test_a_change_is_seen_in_other_words(old, new):
    assert relation(old, new) == "replaces"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The queue holds at most 25,000 jobs", "The dead-letter queue holds at most 500 jobs"),
        ("The installer is signed", "The nightly installer is unsigned"),
        ("We use Kafka", "We removed the Kafka dashboard"),
        ("The pool holds at most 40 connections", "The pool keeps at least 4 connections"),
        ("The user is allergic to peanuts", "The user is allergic to shellfish"),
    ],
)
def test_a_narrower_subject_another_limit_and_a_further_item_replace_nothing(old, new):
    assert relation(old, new) != "replaces"


def test_the_regression_overrules_the_rules_on_a_look_alike():
    old, new = "The orders table has 12 columns.", "The orders table has 4 indexes."
    assert finds_change(old, new)
    assert relation(old, new) != "replaces"


def test_facts_about_unrelated_subjects_never_replace():
    changes = [pair for pair in pairs("replaced") if pair[0].startswith("The ")]
    changes = list({old.split()[1]: (old, new) for old, new in changes}.values())[::3]
    crossed = [(one[0], other[1]) for one, other in permutations(changes, 2)]
    assert [pair for pair in crossed if relation(*pair) == "replaces"] == []


def test_a_change_is_found_among_many_facts():
    olds = [old for old, _ in pairs("kept")]
    for old, new in pairs("replaced")[::40]:
        assert len(olds) in changes_among([*olds, old], new).sure, new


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
