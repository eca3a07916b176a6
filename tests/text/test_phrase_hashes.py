import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.text.phrase_hashes import phrase_of, spans_of, without_phrases

FILLER = "Nothing of note is on this line.\n" * 20


def found(phrase, text, **options):
    return [text[start:end] for start, end in spans_of(text, [phrase_of(phrase, typed=True)], **options)]


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("blue heron", "The BLUE   Heron flew", "BLUE   Heron"),
        ("blue heron", "> the blue\n> heron", "blue\n> heron"),
        ("blue heron", "the **blue** `heron`", "blue** `heron"),
        ("blue heron", "call getBlueHerons()", "BlueHeron"),
        ("blue heron", r'{"text": "blue\nheron"}', r"blue\nheron"),
        ("notes.txt", r"C:\notes.txt", "notes.txt"),
        ("use <b> tags", r"use \<b> tags", r"use \<b> tags"),
        ("蓝鹭 计划", "我们的蓝鹭计划下周开始", "蓝鹭计划"),
        ("café", r'"caf\u00e9 au lait"', "caf\\"),
        ("José", "Ask Jose\u0301 first", "Jose\u0301"),
        ("Ann.", "It is Ann's turn", "Ann"),
        ("ABC", "用ＡＢＣ方案", "ＡＢＣ"),
    ],
)
def test_a_phrase_is_found_however_it_is_written(phrase, text, expected):
    assert found(phrase, text) == [expected]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("Ann", "planning to announce"),
        ("atom", "that omega"),
        ("the port is 80", "the port is 8080"),
        ("we need Python 3", "we need Python 3.12"),
        ("we use C++", "we use C#"),
        ("8080", "18080"),
    ],
)
def test_a_look_alike_is_not_the_phrase(phrase, text):
    assert found(phrase, text) == []


def test_a_start_that_was_cut_short_counts_only_when_asked_for():
    phrase, title = "the spare key lies under the third flowerpot", "Note: the spare key lies under the…"
    assert found(phrase, title) == []
    assert found(phrase, title, cut=True) == ["the spare key lies under the"]
    assert found(phrase, "the spare key lies under the mat", cut=True) == []


def test_a_short_text_goes_whole_and_a_long_one_loses_the_line():
    phrases = [phrase_of("blue heron")]
    assert without_phrases("Hello.\nThe blue heron pays late.", phrases) == ""
    assert without_phrases(f"{FILLER}The blue heron pays late.\n{FILLER}", phrases) == f"{FILLER}[forgotten]\n{FILLER}"


def test_a_very_long_line_loses_the_sentence():
    prose = FILLER.replace("\n", " ")
    assert (
        without_phrases(f"{prose}The blue heron pays. {prose}", [phrase_of("blue heron")])
        == f"{prose}[forgotten] {prose}"
    )


@given(st.text(), st.text(min_size=1), st.text())
def test_no_text_keeps_a_phrase_that_was_put_into_it(before, words, after):
    phrases = [phrase_of(f"heron {words} egret")]
    text = f"{before} heron {words} egret {after}"
    assert spans_of(text, phrases)
    assert not spans_of(without_phrases(text, phrases, short=0), phrases)


def test_a_character_that_is_newer_than_python_counts_as_a_letter():
    assert phrase_of("a \U0001fae9 b").size == phrase_of("a \U0001f600 b").size == 6


@pytest.mark.parametrize(
    ("phrase", "text"),
    [("database", "the data based on it"), ("Honeycomb", "a honey combination"), ("password", "we pass words on")],
)
def test_one_word_is_not_found_in_parts_of_two(phrase, text):
    assert found(phrase, text) == []
    assert found(phrase, f"{phrase[:4]} {phrase[4:]}.") == [f"{phrase[:4]} {phrase[4:]}"]
