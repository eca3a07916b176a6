import pytest

BODY = "# Box\n\n## Care\n\n### After changes\n\nRestart it with systemctl.\n"


@pytest.mark.parametrize(
    "front",
    [
        "---\ntags:\n  - oncall\n  - nightjar\n---",
        "---\ntags:\n- oncall\n\n  - nightjar\nauthor: Ana\n---",
        "---\naliases: [Relay, 'The Nightjar']\n---",
        "---\naliases: [\n  Relay,\n  Nightjar\n]\n---",
        "---\nTags: oncall, nightjar\n---",
        "---\nmetadata:\n  tags: ['#birds/nightjar']\n---",
        "---\ntitle: Nightjar\n---",
        "---\ntitle: >\n  The\n  Nightjar\nname: relay\n---",
        '+++\ntitle = "Relay"\ntags = [\n"nightjar",\n]\n+++',
    ],
)
def test_names_and_tags_find_the_note(memory, project, front):
    (project / "MEMORY.md").write_text(f"{front}\n\n{BODY}")
    assert [hit.text for hit in memory.search("nightjar", mode="keyword")] == ["Restart it with systemctl."]
    assert not memory.search("Ana", mode="keyword")


@pytest.mark.parametrize(
    "value", [">-\n  Pages the\n\n  nightjar", '"Pages the\n  nightjar"', "\n  Pages the nightjar"]
)
def test_a_description_of_several_lines_is_one_entry(memory, project, value):
    (project / "MEMORY.md").write_text(f"---\ndescription: {value}\ntype: note\n---\n{BODY}")
    assert [(hit.text, hit.line) for hit in memory.search("nightjar", mode="keyword")] == [("Pages the nightjar", 2)]


def test_a_note_without_a_body_is_found(memory, project):
    (project / "MEMORY.md").write_text("---\ntitle: Relay box\ntags: [nightjar]\n---\n")
    assert [hit.text for hit in memory.search("nightjar", mode="keyword")] == ["Relay box"]


def test_a_new_tag_changes_no_id(memory, project):
    ids = []
    for tag in ("oncall", "nightjar"):
        (project / "MEMORY.md").write_text(f"---\ntags: [{tag}]\n---\nRestart it.\n")
        ids += [hit.id for hit in memory.search(tag, mode="keyword")]
    assert len(ids) == 2 and ids[0] == ids[1]
