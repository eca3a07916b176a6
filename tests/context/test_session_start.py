from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import write

from memlore.context.budget import Line, Section, fit


def test_small_memory_is_given_whole(memory):
    memory.remember("we use pnpm not npm")
    memory.remember("Never deploy on Fridays", to="rules", field={"Reason": "nobody is on call"})
    root = ElementTree.fromstring(memory.context())
    assert root.find("user").text == "\n## Package Manager\n- we use pnpm not npm\n"
    assert root.find("rules").text == "\n- Never deploy on Fridays (Reason: nobody is on call)\n"
    assert root.find("omitted") is None


@pytest.mark.parametrize("role", ["rules", "core", "user", "project", None])
def test_f5_a_large_memory_is_cut_between_entries_and_keeps_the_last_rule(memory, project, role):
    facts = [
        f"服务 {number} 的缓存保存在本地磁盘 & <cache> number {number} is kept on the local disk"
        for number in range(600)
    ]
    for position, block in enumerate(("core", "user", "project")):
        write(project / f".memory/{block}.md", "".join(f"- [2099-01-01] {fact}\n" for fact in facts[position::3]))
    memory.remember("Never push straight to main", to=role)
    xml = memory.context()
    assert 8000 < len(xml.encode()) <= 9000
    root = ElementTree.fromstring(xml)
    given_lines = [line[2:] for element in root for line in element.text.split("\n") if line.startswith("- ")]
    given_lines.remove("Never push straight to main")
    assert set(given_lines) <= set(facts)
    assert all(
        root.find(block) is not None and block in root.find("omitted").text for block in ("core", "user", "project")
    )
    assert "core.md has" in root.find("warning").text


def test_what_no_longer_holds_is_not_given(memory, project):
    memory.remember("Use the old linter", to="rules", field={"Status": "Inactive"})
    write(project / ".memory/plans.md", "- [x] Ship the walrus\n- [ ] Ship the otter\n")
    xml = memory.context()
    assert ("old linter" in xml, "walrus" in xml, "otter" in xml) == (False, False, True)


lines = st.lists(
    st.builds(Line, st.uuids().map(str), st.sampled_from(["", "A", "标题"]), st.text(max_size=150)), max_size=12
)


@given(lines, lines, st.integers(200, 2000))
def test_any_text_fits_any_budget_as_well_formed_xml(first, second, budget):
    sections = [Section("a", first, 0.5), Section("b", second, 0.3)]
    fitted = fit(Section("memory", (), 1.0, (("project", '"<&\x01'),)), [], sections, budget)
    assert len(fitted.xml.encode()) <= budget
    assert ElementTree.fromstring(fitted.xml).tag == "memory"
    assert len(fitted.included) + sum(fitted.omitted.values()) == len(first) + len(second)
