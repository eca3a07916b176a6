import json
import sys

import pytest
from scripted_session import Session
from shell import files_holding, texts, windows_only, write

from memlore.hooks.handler import respond
from memlore.hosts.claude_code import hooks
from memlore.hosts.cursor import hooks as cursor
from memlore.system import data_home, with_slashes

SPELLINGS = {
    "native": lambda path: str(path),
    "lower case": lambda path: str(path).lower(),
    "slashes": lambda path: path.as_posix(),
    "extended": lambda path: f"\\\\?\\{path}",
    "git bash": lambda path: f"/{path.drive[0].lower()}{path.as_posix()[2:]}",
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the variable")
def test_a_relative_data_folder_of_the_desktop_is_ignored(home, monkeypatch):
    monkeypatch.delenv("MEMLORE_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", "share")
    assert data_home().is_relative_to(home)


@pytest.mark.parametrize("path", ["C:\\work\\a.py", "c:/work\\a.py", "\\\\?\\C:\\work\\a.py", "/c:/work/a.py"])
def test_a_path_of_windows_has_one_spelling(path):
    assert with_slashes(path) == "C:/work/a.py"


def after_tool(project, tool, arguments, output=""):
    call = {"tool_name": tool, "tool_input": arguments, "tool_response": {"stdout": output}}
    return respond(hooks.parse(Session(project).payload("PostToolUse", **call), {}), False, pytest.fail)


@windows_only
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_edit_brings_its_files_gotcha_and_is_recorded_by_its_short_name(memory, project, spelling):
    memory.remember("Gotcha: api/tides.py is generated, so edits are lost", to="learnings", category="Gotchas")
    edit = {"file_path": SPELLINGS[spelling](project / "api/tides.py"), "old_string": "a", "new_string": "b"}
    assert "is generated" in after_tool(project, "Edit", edit)
    memory.list()  # It records what waits in the inbox.
    assert "- api/tides.py" in next(memory.data_dir.glob("state/*/SESSION-STATE.md")).read_text("utf-8")


@windows_only
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("pattern", ["notes/vault", "Notes\\Vault", "{project}\\notes\\vault"])
def test_an_excluded_file_is_not_captured_under_any_spelling(memory, project, home, spelling, pattern):
    write(home / "memlore/config.toml", f"[capture]\nexclude = [{json.dumps(pattern.format(project=project))}]\n")
    path = SPELLINGS[spelling](write(project / "notes/vault/plan.txt", "kestrel"))
    after_tool(project, "Write", {"file_path": path, "content": "kestrel"})
    for command in (f"Get-Content {path}", "type .\\notes\\VAULT\\plan.txt", "cat api\\.ENV"):
        after_tool(project, "PowerShell", {"command": command}, "kestrel " * 200)
    after_tool(project, "PowerShell", {"command": "rg kes"}, f"{path}:1:" + "kestrel " * 200)
    after_tool(project, "PowerShell", {"command": "type notes\\open.txt"}, "osprey " * 200)
    assert (files_holding("kestrel", memory.data_dir), bool(files_holding("osprey", memory.data_dir))) == ([], True)


@windows_only
def test_cursor_names_the_workspace_as_in_a_url(memory, project):
    payload = {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "one", "prompt": "Remember that we use pnpm"}
    respond(cursor.parse(payload | {"workspace_roots": [f"/{project.as_posix().lower()}"]}, {}), False, pytest.fail)
    assert texts(memory.list(role="user")) == ["we use pnpm"]
