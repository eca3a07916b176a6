"""Run as a script in a mount namespace of its own: the store's disk really is full, or really is read-only."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from faults.scenes import SCENES, entries, furnish, markdown, quiet
from faults.steps import FULL

from memlore import Memory
from memlore.errors import NotFoundError, StorageError

PAGE = 4096


def mount(*arguments):
    subprocess.run(["mount", *map(str, arguments)], check=True)


def fill(disk, pages_left):
    space = os.statvfs(disk)
    (disk / "ballast").write_bytes(bytes(max(space.f_bavail * space.f_frsize - pages_left * PAGE, 0)))


def attempt(project, command, cause):
    """The command works, or names the cause. Either way the store can still be searched."""
    with Memory.open(project, on_warning=quiet) as memory:
        try:
            command(memory)
        except StorageError as error:
            assert cause in str(error) or "cannot be written" in str(error), error
    with Memory.open(project, on_warning=quiet) as memory:
        assert "tabs" in memory.search("tabs", mode="keyword")[0].text
        assert "tabs" in memory.context()
        return entries(memory), [check for check in memory.doctor() if check.status == "fault"]


def try_scene(disk, scene, pages_left):
    """With None for `pages_left`, the disk is read-only."""
    project = disk / "app"
    project.mkdir()
    furnish(project, None)
    with Memory.open(project, on_warning=quiet) as memory:
        command, before = scene(memory), entries(memory)
    files = markdown(disk)
    if pages_left is None:
        mount("-o", "remount,ro,bind", disk)
        between, faults = attempt(project, command, "Read-only")
        assert (between, markdown(disk)) == (before, files)
        mount("-o", "remount,rw,bind", disk)
    else:
        fill(disk, pages_left)
        between, faults = attempt(project, command, "No space")
        (disk / "ballast").unlink()
    assert faults or pages_left
    with Memory.open(project, on_warning=quiet) as memory:
        with suppress(NotFoundError):
            command(memory)
        after = entries(memory)
        assert [check for check in memory.doctor() if check.status == "fault"] == []
    assert markdown(disk) != files
    assert set(before & after) <= set(between) <= set(before | after)
    return after


def main(folder):
    os.environ["MEMLORE_MODELS"] = str(folder / "no-models")
    disk = folder / "disk"
    disk.mkdir()
    os.environ["MEMLORE_HOME"] = str(disk / "home")
    for scene in SCENES if FULL else (scene for scene in SCENES if scene.__name__ in ("replace", "forget_text")):
        results = []
        for pages_left in (None, 0, 3) if FULL else (None, 0):
            print(scene.__name__, pages_left, flush=True)
            mount("-t", "tmpfs", "-o", "size=4m", "tmpfs", disk)
            results.append(try_scene(disk, scene, pages_left))
            subprocess.run(["umount", "--lazy", disk], check=True)
        assert all(result == results[0] for result in results)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
