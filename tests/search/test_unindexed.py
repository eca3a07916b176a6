"""Entries that are in no catalog are found with the others."""


def test_personal_memory_is_found_and_reaches_no_index(memory, cli):
    cli("procedure", "save", "Sign the walrus tag before releasing", "--topic", "releases")
    memory.remember("Tags are pushed by CI")
    hit = memory.search("signing walrus tags")[0]
    assert (hit.scope, hit.kind) == ("personal", "rule")
    assert memory.show(hit.id).text == hit.text
    assert "procedure delete releases" in cli("forget", hit.id, expect=1).stderr
    assert memory.search("walrus", kind="decision", mode="keyword") == []
    assert b"walrus" not in b"".join(path.read_bytes() for path in memory.data_dir.rglob("*") if path.is_file())
