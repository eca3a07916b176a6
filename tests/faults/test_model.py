"""Whatever is done to it in whatever order, the store holds what a few sets say it should."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from faults.steps import FULL
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from shell import files_holding, texts

from memlore import Memory

SUBJECTS = ("The API port", "The cache timeout", "The Zürich batch size")
facts = st.builds("{} is {}".format, st.sampled_from(SUBJECTS), st.sampled_from([4101, 4202, 4303]))


def subject_of(fact):
    return fact.partition(" is ")[0]


@dataclass
class Model:
    """Each subject has one fact at most, and scratch a list of them."""

    current: dict = field(default_factory=dict)
    scratch: list = field(default_factory=list)

    def copy(self):
        return Model(dict(self.current), list(self.scratch))

    def drop(self, unwanted):
        self.current = {subject: fact for subject, fact in self.current.items() if not unwanted(fact)}
        self.scratch = [fact for fact in self.scratch if not unwanted(fact)]


class Store(RuleBasedStateMachine):
    def __init__(self, base, clock):
        super().__init__()
        self.clock = clock
        self.folder = Path(tempfile.mkdtemp(dir=base))
        os.environ["MEMLORE_HOME"] = str(self.folder / "home")
        self.warnings = []
        self.memory = Memory.init(self.folder / "app", on_warning=self.warnings.append)
        self.file = self.memory.root / ".memory/project.md"
        self.model, self.backups = Model(), {}

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder)

    def pick(self, data):
        return data.draw(st.sampled_from(self.memory.list(role="project")))

    @rule(fact=facts)
    def remember(self, fact):
        old = self.model.current.get(subject_of(fact))
        status = self.memory.remember(fact, to="project").status
        assert status == ("added" if old is None else "duplicate" if old == fact else "replaced")
        self.model.current[subject_of(fact)] = fact

    @precondition(lambda self: self.model.current)
    @rule(data=st.data(), value=st.sampled_from([4101, 4404]))
    def replace_by_id(self, data, value):
        old = self.pick(data)
        fact = f"{subject_of(old.text)} is {value}"
        self.memory.remember(fact, replaces=old.id)
        self.model.current[subject_of(fact)] = fact

    @rule(fact=facts)
    def note_by_hand(self, fact):
        with (self.memory.root / ".memory/scratch.md").open("a", encoding="utf-8") as file:
            file.write(f"- {fact}\n")
        self.model.scratch.append(fact)

    @precondition(lambda self: self.model.scratch)
    @rule()
    def compact(self):
        # A note does not replace a fact of its own day.
        self.clock.move(days=1)
        self.memory.compact(keep=[note.line for note in self.memory.compact(dry_run=True).notes])
        self.model.current.update({subject_of(fact): fact for fact in self.model.scratch})
        self.model.scratch = []

    @rule(subject=st.sampled_from(SUBJECTS))
    def forget(self, subject):
        self.memory.forget(text=subject)
        assert files_holding(subject.partition(" ")[2], self.folder) == []
        for model in (self.model, *self.backups.values()):
            model.drop(lambda fact: subject_of(fact) == subject)

    @precondition(lambda self: self.model.current)
    @rule(data=st.data(), delete=st.booleans(), newline=st.sampled_from(["\n", "\r\n"]))
    def edit_by_hand(self, data, delete, newline):
        old, lines = self.pick(data), self.file.read_text(encoding="utf-8").splitlines()
        subject = subject_of(old.text)
        lines[old.line - 1 : old.line] = [] if delete else [f"- {subject} is 4505"]
        self.file.write_text("\n".join(lines) + "\n", encoding="utf-8", newline=newline)
        self.model.current[subject] = f"{subject} is 4505"
        self.model.current = {name: fact for name, fact in self.model.current.items() if not delete or name != subject}

    @rule(reopen=st.booleans())
    def lose_the_index(self, reopen):
        shutil.rmtree(self.memory.data_dir / "index")
        if reopen:
            self.memory.close()
            self.memory = Memory.open(self.memory.root, on_warning=self.warnings.append)

    @rule()
    def back_up(self):
        done = self.memory.backup()
        self.backups[done.backup.name] = self.model.copy()

    @precondition(lambda self: self.backups)
    @rule(data=st.data())
    def restore(self, data):
        kept = {backup.name for backup in self.memory.backups()}
        name = data.draw(st.sampled_from([name for name in self.backups if name in kept]))
        self.memory.restore(name)
        self.model = self.backups[name].copy()

    @invariant()
    def the_store_is_as_the_model(self):
        assert sorted(texts(self.memory.list(role="project"))) == sorted(self.model.current.values())
        assert set(texts(self.memory.list(role="scratch"))) == set(self.model.scratch)
        for subject, fact in self.model.current.items():
            hits = self.memory.search(subject, 20, mode="keyword")
            assert [hit.text for hit in hits if hit.role == "project" and subject in hit.text] == [fact]
        assert self.warnings == []


def test_the_store_follows_the_model(tmp_path, clock):
    size = settings(max_examples=30 if FULL else 4, stateful_step_count=30 if FULL else 20, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Store(tmp_path, clock), settings=size)
