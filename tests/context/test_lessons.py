"""What of the lessons reaches an agent."""

from xml.etree import ElementTree

import pytest
from scripted_model import RULE, SAID, answer, id_of, lesson, section, told
from scripted_session import Session
from shell import write

MIX = "Run mix through `direnv exec .`; it is not on PATH."


@pytest.fixture
def crowded(memory):
    """More lessons than a start holds, the oldest of which has a `when`."""
    told(memory, "old", "How do I compile?", reply="mix only runs through direnv exec")
    answer(memory, lesson(MIX, "mix only runs through direnv", "command", when=["mix", "not found", "mix.exs", "编译"]))
    told(memory, "one", SAID, day=2)
    told(memory, "two", SAID, day=3, reply="Each buoy has a quirk of its own")
    quirks = [
        lesson(f"Buoy {n} {'drifts and ' * 12}sinks.", "Each buoy has a quirk", "gotcha", when=["anchor"])
        for n in range(150)
    ]
    answer(memory, *quirks, lesson("Buoys twice.", SAID, "gotcha"), lesson(always=True))
    return Session(memory.root, "next")


def test_the_start_has_saved_memory_and_then_lessons_by_always_support_and_age(memory, crowded):
    memory.remember("The API listens on port 9090", to="project")
    context = crowded.start()
    ElementTree.fromstring(context)
    assert len(context.encode()) <= 9000
    assert context.index("port 9090") < context.index(RULE) < context.index("Buoys twice") < context.index("Buoy 0 ")
    assert MIX not in context
    assert f"{153 - context.count(' (2026-01-0')} of lessons" in section(context, "omitted")


def test_a_lesson_that_nothing_calls_for_gives_way_at_the_start_and_is_still_found(memory, crowded):
    told(memory, "three", "Why was the chart blank?", day=4, reply="The chart was blank since its fonts came late")
    answer(memory, lesson("The chart was blank since its fonts came late.", "since its fonts came late", "gotcha"))
    assert "fonts came late" not in section(crowded.start(), "lessons")
    assert "lessons" in [hit.role for hit in memory.search("blank chart fonts", mode="keyword")]


def test_a_subagent_gets_the_lessons_that_every_session_needs(crowded):
    context = crowded.hook("SubagentStart", agent_id="a1", agent_type="Explore")
    assert RULE in context and "Buoy" not in context


@pytest.mark.parametrize(
    "act",
    [
        lambda session: session.prompt("Why is Mix so slow?"),
        lambda session: session.prompt("为什么编译这么慢"),
        lambda session: session.run("mix test"),
        lambda session: session.run("./build.sh", "elixir: command not found", fails=True),
        lambda session: session.edit("app/mix.exs"),
    ],
)
def test_a_lesson_comes_once_when_its_when_is_met(crowded, act):
    crowded.start()
    assert act(crowded).count(MIX) == 1
    assert MIX not in crowded.prompt("And what about mix?")


def test_a_cue_inside_a_word_or_in_good_output_calls_for_nothing(crowded):
    crowded.start()
    assert crowded.prompt("Draw the mixture") == crowded.run("./build.sh", "mix: not found, skipped. ok") == ""


def test_a_prompt_that_is_about_a_given_lesson_gets_none_that_it_only_touches(crowded, memory):
    told(memory, "three", "keep the changelog and the manual in step", day=4)
    docs = lesson("Keep the docs in step.", "changelog and the manual", always=True, when=["changelog", "manual"])
    answer(memory, docs)
    assert docs["text"] in crowded.start()
    assert crowded.prompt("Mention in the changelog and the manual that mix needs direnv") == ""
    assert MIX in crowded.prompt("Mention in the manual that mix needs direnv")


def test_what_a_host_loads_by_itself_is_not_repeated_but_its_opposite_is_given(memory, project):
    told(memory, "one", SAID, "use pnpm here, and not npm")
    answer(memory, lesson(), lesson("Use pnpm, not npm.", "use pnpm here, and not npm"))
    write(project / "AGENTS.md", "# Rules\n\n- **Never** push to `main`: open the pull request\n- Use npm, not pnpm\n")
    assert section(memory.context(), "learned-rules") == "\n- Use pnpm, not npm. (2026-01-01)\n"
    assert id_of(memory)


def test_the_skill_is_mentioned_now_and_then_when_several_sessions_wait(memory):
    for day in (1, 2):
        told(memory, f"s{day}", SAID, day=day)
    assert "/memory-learn" not in Session(memory.root, "a").start()
    told(memory, "s3", SAID, day=3)
    assert ["/memory-learn" in Session(memory.root, name).start() for name in "bc"] == [True, False]
    assert memory.status().learning.tokens_today == 0


def test_a_damaged_file_costs_the_start_nothing_else(memory):
    memory.remember("The API listens on port 9090", to="project")
    write(memory.data_dir / "lessons.md", b"\xff\xfe\xfd")
    assert "port 9090" in Session(memory.root).start()
    assert "lessons.md" in memory.status().learning.stopped and memory.review().items == []
    assert [check.status for check in memory.doctor() if check.name == "learning"] == ["fault"]
