"""A command is killed, or its disk fills, at each step of writing. `FAULTS=full` tries every step, else a few."""

import shutil
import zipfile
from contextlib import suppress

import pytest
from faults.scenes import SCENES, entries, furnish, markdown, quiet
from faults.steps import FULL, NEED_ROOM, Kill, NoSpace, run_with
from shell import files_holding

from memlore import Memory
from memlore.errors import NotFoundError, StorageError

# In ReMe's layout several roles share one file. What happens in the data folder is the same in every layout.
IN_THE_PROJECT = ("remember", "replace", "replace_by_id", "bring_back", "update", "undo_update", "compact", "restore")
CASES = [("default", scene) for scene in SCENES]
CASES += [("reme", scene) for scene in SCENES if FULL and scene.__name__ in IN_THE_PROJECT]


class Trial:
    """Runs one command from the same start again and again, and compares with a run that nothing disturbed."""

    def __init__(self, folder, layout, scene):
        self.world, self.start, self.project = folder / "world", folder / "start", folder / "world/app"
        self.scene = scene.__name__
        self.project.mkdir(parents=True)
        furnish(self.project, layout)
        with self.open() as memory:
            self.command = scene(memory)
            self.before = entries(memory)
        shutil.copytree(self.world, self.start)
        unchanged, self.checked = markdown(self.world), set()
        self.run()
        self.files = markdown(self.world)
        assert self.files != unchanged
        with self.open() as memory:
            self.after = entries(memory)
        self.steps = self.disturb(Kill())

    def open(self, on_warning=quiet):
        return Memory.open(self.project, on_warning=on_warning)

    def run(self):
        with self.open() as memory:
            self.command(memory)

    def disturb(self, fault):
        def run():
            try:
                self.run()
            except StorageError as error:
                assert "No space left" in str(error) and str(self.world) in str(error)

        shutil.rmtree(self.world)
        shutil.copytree(self.start, self.world)
        return run_with(fault, run)

    def is_new(self, step):
        """Most kills leave what the one before left, but for the length of a temporary file, and are checked once."""
        done = sum(kind not in ("write", "fsync") for kind in self.steps[:step])
        sizes = ((path, path.stat().st_size) for path in self.world.rglob("*.*") if "index" not in path.parts[-2:])
        left = (done, *sorted(min(size, 1) if path.suffix in (".tmp", ".zip") else size for path, size in sizes))
        known = left in self.checked
        self.checked.add(left)
        return not known

    def check(self, step):
        where, warnings = f"step {step} of {len(self.steps)}, {self.steps[step]}", []
        with self.open(warnings.append) as memory:
            between = entries(memory)
            assert warnings == [], where
            assert not set(self.before & self.after) - set(between), f"lost at {where}"
            assert not set(between) - set(self.before | self.after), f"half written at {where}"
            # The id of a command that had done all its work names nothing now.
            with suppress(NotFoundError):
                self.command(memory)
            assert markdown(self.world) == self.files, where
            assert entries(memory) == self.after, where
            backups = [backup.path for backup in memory.backups()]
        for path in backups:
            with zipfile.ZipFile(path) as backup:
                held = b"".join(map(backup.read, backup.namelist()))
            assert not (self.scene.startswith("forget") and b"Heron" in held), where
        if self.scene.startswith("forget"):
            assert files_holding("Heron", self.project, self.world / "home") == [], where


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0]}-{case[1].__name__}")
def trial(request, tmp_path, monkeypatch, clock):
    monkeypatch.setenv("MEMLORE_HOME", str(tmp_path / "world/home"))
    return Trial(tmp_path, *request.param)


def spread(steps, count):
    return sorted({steps[(2 * number + 1) * len(steps) // (2 * count)] for number in range(count)})


def test_nothing_is_lost_or_doubled_and_the_same_command_finishes_the_work(trial, record_property):
    every = range(len(trial.steps))
    kills = every if FULL else spread(every, 2)
    for step in kills:
        assert trial.disturb(Kill(step)) is None
        if trial.is_new(step):
            trial.check(step)
    full_disks = spread([step for step in every if trial.steps[step] in NEED_ROOM], 4 if FULL else 1)
    for step in full_disks:
        assert trial.disturb(NoSpace(step))
        trial.check(step)
    record_property("kills", len(kills))
    record_property("states", len(trial.checked))
    record_property("full disks", len(full_disks))
