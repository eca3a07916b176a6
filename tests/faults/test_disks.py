"""A disk that is really full, and one that is really read-only."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

APART = ["unshare", "--mount", "--map-root-user"]


def test_a_command_names_the_cause_search_goes_on_and_afterwards_the_command_works(tmp_path):
    trial = " ".join([*APART, "mount", "-t", "tmpfs", "tmpfs", "."])
    if subprocess.run(["sh", "-c", trial], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("mount namespaces are not available here")
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent)}
    command = [*APART, sys.executable, "-m", "faults.mounted", tmp_path]
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-40:] + done.stderr
