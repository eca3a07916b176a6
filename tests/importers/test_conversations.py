from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import files_holding, texts

from memlore import MemloreError

ANA = {"role": "user", "speaker": "Ana", "text": "I adopted a greyhound", "time": "2026-03-02T10:00:00", "ref": "D1:3"}


def test_a_message_is_found_with_its_session_ref_and_date(memory):
    assert memory.add_conversation("chat/7", [ANA, {"role": "assistant", "text": "The build is green"}]) == 2
    hit = memory.search("what dog does she have?")[0]
    assert (hit.text, hit.session, hit.ref, hit.date) == (ANA["text"], "chat/7", "D1:3", "2026-03-02")
    assert (hit.kind, hit.origin, hit.scope) == ("message", "user", "private")
    assert hit.path.startswith(str(memory.data_dir / "conversations/2026/03"))
    assert [(other.speaker, other.text) for other in memory.show(hit.id).after] == [("assistant", "The build is green")]


def test_adding_again_stores_only_what_is_new(memory):
    yes = {"role": "user", "text": "yes"}
    assert memory.add_conversation("s", [ANA, yes, yes]) == 3
    assert memory.add_conversation("s", [ANA, yes, yes, {**yes, "time": datetime(2026, 4, 1)}]) == 1
    assert len(memory.list(kind="message")) == 4
    assert len(list(memory.data_dir.glob("conversations/*/*/*"))) == 1


def test_a_long_message_comes_in_pieces_and_show_gives_it_whole(memory):
    text = "\n".join(f"Sentence number{number} says little." for number in range(300))
    memory.add_conversation("s", [{"role": "user", "text": text}])
    (hit,) = memory.search("number250", mode="keyword")
    assert "number250" in hit.text
    assert len(hit.text) <= 1500
    assert memory.show(hit.id).text == text


@given(
    st.lists(
        st.sampled_from(["x", "\n", "## user", "> ", "<!-- memlore ref=1 -->", "```", " ", "\\", "<b>"]), max_size=8
    )
)
def test_any_text_stays_one_message(memory, parts):
    text = "\n".join(line.rstrip() for line in f"a{''.join(parts)}z".split("\n"))
    memory.add_conversation(repr(text), [{"role": "user", "text": text, "speaker": "<!-- `x", "ref": "a b-->"}])
    assert (
        memory.add_conversation(repr(text), [{"role": "user", "text": text, "speaker": "<!-- `x", "ref": "a b-->"}])
        == 0
    )
    assert (text, "a b-->") in [(item.text, item.ref) for item in memory.list(kind="message")]


def test_secrets_and_personal_data_are_redacted_and_the_caller_is_told(memory, home, warnings):
    memory.add_conversation("s", [{"role": "user", "text": "ana@corp.io set redis://u:Zx81kqPw@host"}])
    memory.list()
    assert files_holding("Zx81kqPw", home) == files_holding("ana@corp", home) == []
    assert warnings[0].startswith("Redacted") and warnings[0].endswith("(session s).")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [("hello", "must be a dict"), ({"role": "user"}, "no 'text'"), ({**ANA, "time": "soon"}, "not a date")],
)
def test_one_bad_message_is_named_and_none_is_stored(memory, bad, cause):
    with pytest.raises(MemloreError, match=f"Message 2.*{cause}"):
        memory.add_conversation("s", [ANA, bad])
    assert texts(memory.list(kind="message")) == []
