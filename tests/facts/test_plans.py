"""Ticking a plan off."""

import pytest
from shell import write


@pytest.mark.parametrize("marks", ["- [ ] ", "• ", "12) ", "*\xa0"])
def test_a_plan_is_ticked_whatever_its_bullet(memory, project, marks):
    path = write(project / ".memory/plans.md", f"{marks}Ship the importer - soon\n")
    assert memory.state(done="importer").plans == []
    assert path.read_text() == f"{marks.removesuffix('[ ] ')}[x] Ship the importer - soon\n"
