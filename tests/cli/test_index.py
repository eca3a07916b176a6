"""What the commands say of an index that is empty or incomplete."""

import json
import shutil
import signal
import subprocess

from shell import MEMLORE, write


def warned(cli):
    return {check["name"] for check in cli("doctor", "--json").json["checks"] if check["status"] == "warning"} - {
        "hosts"
    }


def test_setup_of_an_empty_store_says_what_comes_next(cli):
    printed = cli("setup").stdout
    assert "Memory fills as" in printed and "INDEXED" not in printed


def test_an_interrupted_rebuild_says_so_and_doctor_sees_it(memory, project, cli):
    write(project / ".memory/learnings.md", "".join(f"- Buoy {number} is red\n" for number in range(20_000)))
    command = [*MEMLORE, "index", "--rebuild", "--json"]
    # A test run in the background hands down an ignored SIGINT.
    hearing = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True, **hearing) as process:
        next(line for line in process.stderr if line.startswith("Embedding"))
        process.send_signal(signal.SIGINT)
        error = json.loads(process.stderr.readlines()[-1])["error"]
    assert process.returncode == 130
    assert "Interrupted" in error and "memlore index" in error
    assert warned(cli) == {"model"}


def test_doctor_names_captured_files_that_the_index_lacks(memory, cli):
    memory.add_conversation("chat", [{"role": "user", "text": "The ferry is late"}])
    memory.index()
    memory.close()
    shutil.rmtree(memory.data_dir / "index")
    assert warned(cli) == {"index"}
    cli("index")
    assert warned(cli) == set()
    write(memory.data_dir / "daily/2026-03-02.md", "# 2026-03-02\n")
    assert "lacks 1 of " in cli("doctor").stdout
