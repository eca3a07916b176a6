"""What a prompt is given. Most get nothing."""

import pytest
from scripted_model import answer, lesson, told
from scripted_session import Session
from shell import write

from memlore.embeddings.client import stop_worker

ASKED = "Why does the harbour importer drop readings at midnight?"
CAUSE = "The harbour importer drops readings because `parse_day` rounds midnight to the day before."


def given(project, prompt, **env):
    return Session(project, "later", env=env).prompt(prompt)


def said(memory, session, *texts):
    roles = ("user", *["assistant"] * (len(texts) - 1))
    memory.add_conversation(session, [{"role": role, "text": text} for role, text in zip(roles, texts, strict=True)])
    memory.list(limit=1)


def test_a_conclusion_comes_with_its_request_and_without_its_question(memory, project):
    said(
        memory,
        "one",
        ASKED,
        "Let me look at the harbour importer and its midnight readings.",
        f"{CAUSE}\nShall I fix it?",
    )
    context = given(project, "Harbour readings around midnight are missing again")
    assert CAUSE in context and f"answer to “{ASKED}”" in context
    assert "Let me look" not in context and "Shall I" not in context


def test_a_question_without_its_answer_is_not_given(memory, project):
    said(memory, "one", ASKED)
    said(memory, "two", "Any news?", "Does the harbour importer still drop readings at midnight?")
    assert given(project, "Harbour readings around midnight are missing again") == ""


def test_the_report_of_a_daily_chore_is_not_given_for_the_next_one(memory, project):
    for number in range(6):
        said(
            memory,
            f"s{number}",
            "Refresh the tide glossary and the harbour index",
            "Glossary and harbour index refreshed.",
        )
    assert given(project, "Refresh the glossary and the harbour index") == ""


@pytest.mark.parametrize(("path", "is_given"), [("NOTES.md", False), ("importer.py", True)])
def test_a_conclusion_is_not_given_if_its_turn_changed_only_documents(memory, project, path, is_given):
    earlier = Session(project)
    earlier.prompt(ASKED)
    earlier.edit(path)
    earlier.stop(CAUSE)
    assert (CAUSE in given(project, "Harbour readings around midnight are missing again")) == is_given


def test_addresses_match_only_by_their_last_part(memory, project):
    memory.remember("The mooring plan is at https://docs.example.org/spaces/engineering/mooring-plan", to="learnings")
    assert given(project, "See https://docs.example.org/spaces/engineering/payroll") == ""
    assert "The mooring plan" in given(project, "See https://docs.example.org/spaces/engineering/mooring-plan")


@pytest.mark.parametrize(
    ("filler", "subject"),
    [
        ("Kannst du bitte noch einmal schauen, warum das nicht geht?", "Logo Startseite Pfad"),
        ("Est-ce que tu peux regarder encore une fois, s'il te plaît ?", "logo accueil chemin"),
        ("¿Puedes mirar otra vez por qué no funciona, por favor?", "logotipo portada ruta"),
        ("Можешь, пожалуйста, ещё раз посмотреть, почему это не работает?", "логотип главная путь"),
    ],
)
def test_everyday_words_of_other_languages_recall_nothing(memory, project, filler, subject):
    said(memory, "one", f"{filler} {subject}", f"{filler.replace('?', '.')} {subject}.")
    assert given(project, filler) == ""
    assert subject in given(project, subject)


def test_one_cue_by_chance_calls_for_no_lesson(memory, project):
    told(memory, "one", "fetch the tags before every release, or the changelog is empty")
    text = "Fetch the tags before a release, or the changelog is empty."
    answer(memory, lesson(text, "fetch the tags before every release", when=["release"]))
    assert given(project, "Draft a blog post about mooring fees, tide tables and yesterday's release") == ""
    assert text in given(project, "/release minor")


def test_a_running_worker_finds_a_saved_entry_by_meaning(memory, project, home, cli):
    facts = ("Invoices are rendered with WeasyPrint", "The map tiles come from a CDN", "Tide tables are cached hourly")
    for fact in (*facts, "Logins expire after twenty idle minutes"):
        memory.remember(fact, to="learnings")
    prompt = "Users get signed out when they are inactive for a while"
    assert given(project, prompt, MEMLORE_WORKER="1") == ""
    try:
        cli("search", "warm up", env={"MEMLORE_WORKER": "1"})
        # A busy machine may miss the hook's deadline.
        context = next(filter(None, (given(project, prompt, MEMLORE_WORKER="1") for _ in range(10))), "")
        assert "Logins expire" in context and not any(fact in context for fact in facts)
        assert given(project, "Rename the sidebar button to Export", MEMLORE_WORKER="1") == ""
    finally:
        stop_worker(home / "memlore")


@pytest.mark.parametrize("settings", ["memlore/config.toml", ".memory/config.toml"])
def test_a_setting_turns_recall_off_for_prompts_only(memory, project, home, settings):
    memory.remember("The harbour importer needs UTC midnight")
    assert "UTC midnight" in Session(project, "first").prompt(ASKED)
    write((project if settings.startswith(".") else home) / settings, "prompt_recall = false\n")
    assert given(project, ASKED) == ""
    assert "UTC midnight" in Session(project, "third").start()


def test_a_session_without_recall_is_given_nothing_and_is_still_recorded(memory, project):
    memory.remember("The harbour importer needs UTC midnight")
    session = Session(project, env={"MEMLORE_RECALL": "0"})
    assert (session.start(), session.prompt(ASKED), session.compact()) == ("", "", "")
    assert [item.text for item in memory.list(role="conversations")] == [ASKED]


def test_the_background_of_a_question_is_no_standing_rule(memory, project):
    assert "<standing-rule>" in given(project, "From now on, always lint before you commit.")
    assert given(project, "I had a hook to always stop rm and use git rm instead.. why did it not work?") == ""


def test_a_long_prompt_gets_the_lesson_with_which_it_shares_words_that_few_sessions_have(memory, project):
    for number in range(30):
        said(memory, f"s{number}", f"Update the importer and its readings, part {number}", "The importer is updated.")
    rare, usual = "Sonar pings are buffered for each buoy.", "The importer sorts its readings."
    by_chance = "The importer keeps readings from Tuesday."
    write(memory.data_dir / "lessons.md", f"- {rare}\n- {usual}\n- {by_chance}\n")
    memory.list(limit=1)
    context = given(
        project,
        "Since Tuesday the importer loses readings whenever storms delay the sonar feed from one buoy, and operators "
        "complain about gaps in their charts, so investigate thoroughly",
    )
    assert rare in context and usual not in context and by_chance not in context
