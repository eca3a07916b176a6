import json
import zipfile

import pytest

from memlore.importers.chat_exports import exported_messages, is_export

NOON = 1772452800.5
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def node(parent, role, *parts, kind="text", time=NOON, **more):
    content = {"content_type": kind, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": time, "content": content, **more}}


def chatgpt(identity="c1", **more):
    answer = 'Use \ue200entity\ue202["software", "Caddy", 0]\ue201. \ue200cite\ue202turn0search3\ue201'
    mapping = {
        "root": {"parent": None, "message": None},
        "system": node("root", "system", "You are helpful", time=None),
        "hidden": node("system", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        "ask": node("hidden", "user", {"asset_pointer": "file-1"}, None, "Which proxy?", kind="multimodal_text"),
        "call": node("ask", "assistant", "search('proxy')", recipient="web"),
        "result": node("call", "tool", "Ten results"),
        "thought": node("result", "assistant", "Hmm", kind="thoughts"),
        "empty": node("thought", "assistant", ""),
        "answer": node("empty", "assistant", answer, time=None, recipient="all"),
        "aloud": node("answer", "user", {"content_type": "audio_transcription", "text": "Thanks"}, time=NOON + 60),
        "abandoned": node("ask", "assistant", "Use Squid.", time=NOON + 1),
    }
    return {"title": "Harbour", "create_time": NOON, "mapping": mapping, "current_node": "aloud", "id": identity} | more


def said(uuid, parent, sender, text, **more):
    time = f"2026-03-02T12:00:0{uuid}.000000Z"
    return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": text, "created_at": time, **more}


def claude():
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "tool_use"}, {"type": "text", "text": "Use Caddy."}]
    messages = [
        said("1", "0", "human", f"Which proxy? My token is {KEY} \ud83d", content=[]),
        said("2", "1", "assistant", "Use Squid."),
        said("3", "1", "assistant", "Hmm Use Caddy.", content=blocks),
        said("4", "3", "human", None, content=None),
    ]
    return {"uuid": "c2", "name": "Harbour", "created_at": "2026-03-02T12:00:00Z", "chat_messages": messages}


def export(folder, *conversations):
    path = folder / "conversations.json"
    path.write_text(json.dumps(conversations))
    return path


def read(path):
    return [message for _, message in exported_messages(path, pytest.fail)]


@pytest.mark.parametrize("current", ["aloud", None])
def test_chatgpt_gives_what_was_said_on_the_current_branch(tmp_path, current):
    assert [(each.role, each.text, each.time) for each in read(export(tmp_path, chatgpt(current_node=current)))] == [
        ("file", "Harbour", "2026-03-02T12:00:00Z"),
        ("user", "Which proxy?", "2026-03-02T12:00:00Z"),
        ("assistant", "Use Caddy.", "2026-03-02T12:00:00Z"),
        ("user", "Thanks", "2026-03-02T12:01:00Z"),
    ]


def test_the_current_branch_need_not_be_the_latest(tmp_path):
    assert read(export(tmp_path, chatgpt(current_node="abandoned")))[-1].text == "Use Squid."


def test_claude_gives_the_latest_branch_without_secrets(memory, tmp_path, cli):
    cli("import", str(export(tmp_path, claude(), {"uuid": "c3", "chat_messages": []}, None)))
    items = memory.list(role="conversations")
    assert [(item.origin, item.text[:12], item.session) for item in items] == [
        ("file", "Harbour", "c2"),
        ("user", "Which proxy?", "c2"),
        ("agent", "Use Caddy.", "c2"),
    ]
    assert KEY not in items[1].text and items[1].date


def test_an_older_claude_export_is_read_in_order(tmp_path):
    conversation = claude()
    for message in conversation["chat_messages"]:
        del message["parent_message_uuid"]
    assert [each.text for each in read(export(tmp_path, conversation))][2:] == ["Use Squid.", "Use Caddy."]


def test_a_zip_is_imported_and_a_later_export_adds_only_what_is_new(memory, tmp_path, cli):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("user.json", "{}")
        for number in range(2):
            archive.writestr(f"data/conversations-00{number}.json", json.dumps([chatgpt(f"c{number}")]))
    later = export(tmp_path, chatgpt("c0"), chatgpt("c1"), chatgpt("c2", title=None))
    counts = [json.loads(cli("import", str(path), "--json").stdout) for path in (tmp_path / "export.zip", later, later)]
    assert [count["messages"] for count in counts] == [8, 3, 0]
    assert {hit.session for hit in memory.search("Harbour", mode="keyword") if hit.text == "Harbour"} <= {"c0", "c1"}
    assert memory.search("Harbour", mode="keyword") and not memory.search("Squid", mode="keyword")


def test_a_large_file_is_read_up_to_where_it_was_cut_off(tmp_path):
    path, warnings = export(tmp_path, *(chatgpt(f"c{number}", title="é" * 300_000) for number in range(4))), []
    path.write_bytes(path.read_bytes()[:-50])
    assert {session for session, _ in exported_messages(path, warnings.append)} == {"c0", "c1", "c2"}
    assert "damaged" in warnings[0]


@pytest.mark.parametrize("content", ['[{"mapping": {"title": {"type": "text"}}}]', "PK", "[]", '"mapping"'])
def test_other_data_is_no_export(tmp_path, content):
    (tmp_path / "conversations.json").write_text(content)
    assert not is_export(tmp_path / "conversations.json")
