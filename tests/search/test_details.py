"""`show` gives a long entry a part at a time."""

import re

import pytest
from shell import write

from memlore import result_text
from memlore.search.details_excerpt import excerpt_of

STEPS = [f"Step {number} moves buoy{number} to the next berth." for number in range(1000)]


def long_message(memory, text):
    memory.add_conversation("chat", [{"role": "user", "text": text, "ref": "m1"}])
    return memory.list(kind="message")[0].id


def parts(memory, name):
    """What a reader gets who follows every "read on"."""
    for _ in range(100):
        yield (text := excerpt_of(memory.show(name), name).text)
        if not (more := re.search(r"To read on, show (\S+)\]$", text)):
            return
        name = more[1]
    pytest.fail("Reading on never ends.")


@pytest.mark.parametrize("text", ["\n".join(STEPS), " ".join(STEPS), f"{STEPS[0]}{' ' * 9000}{STEPS[1]}"], ids=len)
def test_reading_on_gives_all_of_a_long_message(memory, text):
    read = list(parts(memory, long_message(memory, text)))
    assert max(map(len, read)) < 4200
    assert set(re.findall(r"buoy\d+", "\n".join(read))) == set(re.findall(r"buoy\d+", text))


def test_a_hit_is_shown_with_what_surrounds_it_by_its_id_or_its_place(memory, cli):
    long_message(memory, "\n".join(STEPS))
    (hit,) = memory.search("buoy700", 1, mode="keyword")
    place = result_text.place(memory, memory.search("buoy700", mode="keyword")[0])
    for name in (hit.id, place):
        shown = cli("show", name).stdout
        assert shown.startswith("[… ") and hit.text in shown and len(shown) < 5000


@pytest.mark.parametrize(("piece", "step"), [(0, 0), (99999, -1)])
def test_a_piece_that_is_not_there_means_the_nearest(memory, piece, step):
    name = f"{long_message(memory, ' '.join(STEPS))}.{piece}"
    assert STEPS[step] in excerpt_of(memory.show(name), name).text


def test_json_and_python_give_the_whole_text(memory, cli):
    identity = long_message(memory, text := "\n".join(STEPS))
    assert cli("show", identity, "--json").json["text"] == memory.show(identity).text == text


def test_memlores_own_marks_are_not_printed(memory, project, cli):
    write(project / ".memory/project.md", "- The ferry is late <!-- memlore key=9f2c shape=fix ticket=T-7 -->\n")
    shown = cli("show", "project.md:L1").stdout
    assert "ticket: T-7" in shown
    assert "9f2c" not in shown and "shape" not in shown


def test_the_marks_of_a_replacement_are_for_json_only(memory, cli):
    old, new = (memory.remember(f"The API port is {port}").id for port in (8080, 9090))
    assert not re.search("^(by|was):", cli("show", memory.list(role="archive")[0].id).stdout, re.MULTILINE)
    memory.bring_back(old)
    assert "beside" not in cli("show", old).stdout
    assert cli("show", old, "--json").json["provenance"]["beside"] == new


def test_an_entry_that_shares_several_links_is_listed_once(memory, project, cli):
    facts = ("src/tides.py calls `fetch_levels()` for TIDE-12", "TIDE-12 moved `fetch_levels()` out of src/tides.py")
    write(project / ".memory/project.md", f"- {facts[0]}\n")
    write(project / ".memory/core.md", f"- {facts[1]}\n")
    assert cli("show", "project.md:L1").stdout.count(facts[1]) == 1
