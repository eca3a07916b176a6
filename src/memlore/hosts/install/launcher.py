"""How a host reaches memlore.

Settings files are committed, so they can name no path of one machine, and memlore's environment is often not on the
host's PATH. So they name a small script at a fixed place in the user's home, and PATH after it.
"""

from __future__ import annotations

import shlex
import sys
from pathlib import Path

import memlore
from memlore.files.writing import naming_failures, overwrite
from memlore.system import make_private_folder

# Not below MEMLORE_HOME: a host may hide that variable. And no `$HOME`, which some hosts expand without quoting it.
LAUNCHER = "~/.local/share/memlore/launch"

SERVER_SCRIPT = f"test -x {LAUNCHER} && exec {LAUNCHER} mcp; exec memlore mcp"
"""What `sh -c` runs to start the MCP server."""

# -P keeps the project's own modules off Python's path, and -c starts sooner than -m.
_SCRIPT = """\
#!/bin/sh
# Written by `memlore install`. Agents' hooks and MCP entries start memlore through this file.
python={python}
if [ -x "$python" ] && [ -e {package} ]; then
    exec "$python" -P -c 'from memlore.__main__ import main; main()' "$@"
fi
exec memlore "$@"
"""


def hook_command(arguments: str) -> str:
    """The shell command of a hook. It exits 0 whatever is missing, because exit code 2 would block the prompt."""
    return f"{LAUNCHER} hook {arguments} 2>/dev/null || memlore hook {arguments} 2>/dev/null || exit 0"


def launcher_path() -> Path:
    return Path(LAUNCHER).expanduser()


def write_launcher() -> None:
    """Point the launcher at the memlore that is running."""
    path = launcher_path()
    with naming_failures(path):
        make_private_folder(path.parent)
        overwrite(path, _SCRIPT.format(python=shlex.quote(sys.executable), package=shlex.quote(memlore.__file__)))
        path.chmod(0o700)
