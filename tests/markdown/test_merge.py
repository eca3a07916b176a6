import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlore.layouts.roles import found_source
from memlore.markdown.edits import add_bullet, add_record, bullet_lines, record_lines, without_entries
from memlore.markdown.entries import parse_markdown
from memlore.markdown.merge import merge_lines
from memlore.text.document import Document

BASE = "# Project\n\n## Ports\n\n- The API port is 8080\n- Redis is local\n\n## Build\n\n- We build with make\n"


def merged(base, ours, theirs, *, clean=True):
    result = merge_lines(*(text.splitlines() for text in (base, ours, theirs)))
    assert result.is_clean == clean
    return "\n".join(result.lines) + "\n"


def adr(number, title, status="Accepted", date="2026-03-02"):
    fields = f"- **Date**: {date}\n- **Status**: {status}\n- **Decision**: {title}\n"
    return f"\n## [ADR-{number:03}] {title}\n\n{fields}"


def test_additions_stay_under_their_headings_and_a_removal_stays():
    ours = BASE.replace("- Redis is local\n", "") + "\n## Deploy\n\n- Fridays are frozen\n"
    theirs = BASE.replace("local\n", "local\n- Mail goes to 1025\n") + "- Docs need pandoc\n"
    assert merged(BASE, ours, theirs) == (
        "# Project\n\n## Ports\n\n- The API port is 8080\n- Mail goes to 1025\n\n"
        "## Build\n\n- We build with make\n- Docs need pandoc\n\n## Deploy\n\n- Fridays are frozen\n"
    )


def test_equal_additions_appear_once_whatever_their_day():
    ours, theirs = (f"{BASE}\n## Deploy\n\n- [2026-03-0{day}] Fridays are frozen\n" for day in (2, 3))
    assert merged(BASE, ours, theirs) == ours
    assert merged("# D\n", "# D\n" + adr(1, "Use Go"), "# D\n" + adr(1, "Use Go", date="2026-04-01")).count("ADR") == 1


def test_a_removal_holds_against_a_move_and_a_renamed_heading():
    ours = BASE.replace("- Redis is local\n", "")
    assert "Redis" not in merged(BASE, ours, ours + "- Redis is local\n")
    assert merged(BASE, ours, BASE.replace("Ports", "Network")) == ours.replace("Ports", "Network")


def test_a_removed_section_stays_only_for_what_the_other_side_added():
    ours = BASE.partition("\n## Build")[0]
    assert merged(BASE, ours, BASE.replace("8080", "9090")) == ours.replace("8080", "9090")
    assert merged(BASE, ours, BASE + "- Docs need pandoc\n") == ours + "\n## Build\n\n- Docs need pandoc\n"


def test_an_order_that_one_side_chose_is_kept():
    assert merged("- a1\n- b2\n", "- a1\n- b2\n- c3\n", "- b2\n- a1\n") == "- b2\n- c3\n- a1\n"


def test_one_entry_changed_in_two_ways_is_a_conflict_of_that_entry_alone():
    result = merged(BASE, BASE.replace("8080", "9090"), BASE.replace("8080", "7070"), clean=False)
    marked = "<<<<<<< ours\n- The API port is 9090\n=======\n- The API port is 7070\n>>>>>>> theirs\n"
    assert result == BASE.replace("- The API port is 8080\n", marked)


def test_a_record_that_is_removed_and_changed_is_a_conflict():
    result = merged("# D\n" + adr(1, "Use Go"), "# D\n", "# D\n" + adr(1, "Use Go", "Rejected"), clean=False)
    assert result == f"# D\n\n<<<<<<< ours\n======={adr(1, 'Use Go', 'Rejected')}>>>>>>> theirs\n"


def test_changes_to_different_fields_of_a_record_both_stay():
    base, ours, theirs = adr(1, "Use Go"), adr(1, "Use Go", "Rejected"), adr(1, "Use Go", date="2026-04-01")
    assert merged(base, ours, theirs) == adr(1, "Use Go", "Rejected", "2026-04-01").lstrip()


def test_their_record_gives_way_and_so_do_their_mentions_of_it():
    base = "# D\n" + adr(1, "Use Go")
    theirs = "# D\n" + adr(1, "Use Go", "Superseded by ADR-002") + adr(2, "Write it in Rust")
    assert merged(base, base + adr(2, "Deploy on Fly"), theirs) == (
        "# D\n" + adr(1, "Use Go", "Superseded by ADR-003") + adr(2, "Deploy on Fly") + adr(3, "Write it in Rust")
    )


@pytest.mark.parametrize("title", ["## [ISSUE-00{}] Trouble", "### Pattern {}"])
def test_issues_and_patterns_are_renumbered_too(title):
    def record(number, what):
        return f"\n{title.format(number)}\n\n- **Pattern**: {what}\n"

    result = merged("# L\n", "# L\n" + record(1, "Disk full"), "# L\n" + record(1, "Clock skew"))
    assert result == "# L\n" + record(1, "Disk full") + record(2, "Clock skew")


def entries_of(document):
    return parse_markdown(document.lines, found_source(Path("a.md"), "project"))


STEPS = st.lists(st.tuples(st.sampled_from(["bullet", "record", "remove"]), st.integers(0, 20)), max_size=8)


def after(document, steps, side):
    for step, (action, choice) in enumerate(steps):
        entries, text, heading = entries_of(document), f"{side}{step}x {side}{step}y", f"Part {'ABC'[choice % 3]}"
        if action == "bullet":
            document = add_bullet(document, heading, bullet_lines(text + f"\n{side}{step}z" * (choice % 2), None))[0]
        elif action == "record":
            number = 1 + max(map(int, re.findall(r"ADR-(\d+)", document.raw)), default=0)
            fields = (("Status", "Accepted"), ("Decision", text))
            document = add_record(document, heading, record_lines(f"[ADR-{number:03}] {text}", fields, 3))[0]
        elif entries:
            document = without_entries(document, [entries[choice % len(entries)]])
    return document


@given(STEPS, STEPS, STEPS)
def test_a_merge_has_all_that_was_added_and_nothing_that_was_removed(first, second, third):
    def said(document):
        return [(entry.headings[1], entry.statement, entry.fields) for entry in entries_of(document)]

    base = after(Document("# Title\n"), first, "base")
    ours, theirs = after(base, second, "our"), after(base, third, "their")
    result = Document(merged(base.raw, ours.raw, theirs.raw))
    old, our, their = (set(said(document)) for document in (base, ours, theirs))
    assert sorted(said(result)) == sorted((our & their) | ((our | their) - old))
    numbers = re.findall(r"ADR-(\d+)", result.raw)
    assert len(numbers) == len(set(numbers))
    assert merged(base.raw, ours.raw, base.raw) == merged(base.raw, base.raw, ours.raw) == ours.raw


def test_each_of_many_reworded_entries_is_known_again():
    base = [f"- The service s{number} listens on p{number}" for number in range(100)]
    ours = [f"{line} now" for line in reversed(base)]
    result = merge_lines(base, ours, [*base[:70], f"{base[70]} no more", *base[71:]])
    start = result.lines.index("<<<<<<< ours")
    assert result.lines[start + 1 : start + 4] == [f"{base[70]} now", "=======", f"{base[70]} no more"]
    assert result.lines.count("=======") == 1
