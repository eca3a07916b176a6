"""What a fault leaves behind is healed, or named, by the next command."""

import pytest
from faults.scenes import CHAT, SECRET, entries, furnish, quiet
from faults.steps import FULL, Kill, run_with
from shell import texts

from memlore import Memory

PAGE = 4096
HARMS = {
    "cut off": lambda data, at: data[: at + 100],
    "a page of zeros": lambda data, at: data[:at] + bytes(PAGE) + data[at + PAGE :],
    "the end of a page garbled": lambda data, at: data[: at + PAGE - 300] + b"\xff" * 300 + data[at + PAGE :],
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_catalog_that_is_damaged_at_any_page_gives_the_same_answers(project, harm):
    def answers():
        with Memory.open(project, on_warning=quiet) as memory:
            return entries(memory), texts(memory.search("Heron contract", mode="keyword")), memory.data_dir

    furnish(project, None)
    sound = answers()
    catalog = sound[-1] / "index/catalog.db"
    data = catalog.read_bytes()
    for at in range(0, len(data), PAGE * (1 if FULL else 5)):
        catalog.write_bytes(HARMS[harm](data, at))
        assert answers() == sound, at


def test_a_message_is_stored_whole_or_not_at_all(memory):
    memory.add_conversation("chat", CHAT[:1])
    step = 0
    while run_with(Kill(step), lambda: memory.add_conversation("chat", CHAT)) is None:
        with Memory.open(memory.root) as other:
            assert texts(other.list(role="conversations")) in (["yes"], [message["text"] for message in CHAT])
        step += 1
    assert texts(memory.list(role="conversations")) == [message["text"] for message in CHAT]


def test_doctor_names_a_forget_that_was_cut_short(project, monkeypatch, tmp_path):
    def forget():
        with Memory.open(project) as memory:
            memory.forget(text=SECRET)

    def faults():
        with Memory.open(project) as memory:
            return [str(check) for check in memory.doctor() if check.status == "fault"]

    monkeypatch.setenv("MEMLORE_MODELS", str(tmp_path / "no-models"))
    furnish(project, None)
    assert run_with(Kill(12), forget) is None
    (fault,) = faults()
    assert "same `memlore forget`" in fault
    forget()
    assert faults() == []
