"""A year of working days, with the clock moved: the start context keeps its budget, and no fact is lost."""

import random
from xml.etree import ElementTree

from clock import Clock
from scripted_session import Session
from shell import texts

SERVICES = ("billing", "search", "gateway", "mailer", "importer")
TOPICS = ("tide", "harbour", "moon", "current", "buoy", "chart", "wind", "depth", "beacon", "ferry", "anchor")
ROLES = ("project", "learnings", "decisions", "gotchas", "rules", "issues", "user", "tools")


class DatedSession(Session):
    def __init__(self, project, name, clock):
        super().__init__(project, name, hooks=False)
        self.clock = clock

    def write(self, role, content, **more):
        super().write(role, content, timestamp=self.clock.now().astimezone().isoformat(), **more)


def work(session, topic):
    session.prompt(f"Make the {topic} tests pass again, for ticket {session.name}")
    session.run("pytest -q", f"ModuleNotFoundError: No module named '{topic}'", fails=True)
    session.run(f"pip install -e ./{topic}", f"Successfully installed {topic}-1.0")
    session.run("pytest -q", "4 passed in 0.12s")
    session.stop()


def test_a_year_of_daily_use(memory, project, monkeypatch, warnings):
    clock, chance = Clock(monkeypatch), random.Random(7)
    facts, ports, sessions = ["Never deploy without a backup of the ledger"], {name: [] for name in SERVICES}, []
    memory.remember(facts[0], to="core")
    for day in range(365):
        clock.move(days=1)
        if day % 7 > 4:
            continue
        topic = chance.choice(TOPICS)
        facts.append(f"Station{day} reports its {topic} readings through relay{day}")
        memory.remember(facts[-1], to=ROLES[day % len(ROLES)])
        sessions.append(DatedSession(project, f"day{day}", clock))
        work(sessions[-1], topic)
        # Daily for the first weeks and then weekly, since doing it daily throughout takes three times as long.
        if day < 35 or day % 7 == 0:
            memory.import_files([session.transcript for session in sessions[-5:]])
            assert memory.maintain().faults == []
            context = memory.context()
            assert len(context.encode()) <= 9000
            assert facts[0] in "".join(ElementTree.fromstring(context).itertext())
        if day % 7 == 2:
            service = chance.choice(SERVICES)
            ports[service].append(f"The {service} port is {8000 + day}")
            memory.remember(ports[service][-1], to="project")
        if day % 7 == 4:
            facts += [f"Decided to keep ledger{day} because audit{day} needs it", f"Looking into flake{day}"]
            for note in facts[-2:]:
                memory.remember(note, to="scratch")
            memory.compact()

    searched = "\n".join(texts(memory.list()))
    assert [fact for fact in facts if fact not in searched] == []
    archived = texts(memory.list(role="archive"))
    for service, values in ports.items():
        assert memory.search(f"{service} port", mode="keyword")[0].text == values[-1]
        assert [text for text in values[:-1] if text in searched or text not in archived] == []
    assert len(memory.list(role="daily")) == len(sessions)
    assert len(list((memory.data_dir / "daily").iterdir())) <= 31
    assert len(memory.list(role="errors")) == len(TOPICS)
    assert 52 <= len(list((memory.data_dir / "archive/snapshots").iterdir())) <= 54
    assert len(memory.backups()) <= 20
    (memory.data_dir / "imported.json").unlink()
    assert memory.import_files(sessions[0].transcript).messages == 0
    assert warnings == []
