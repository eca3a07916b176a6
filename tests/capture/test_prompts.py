import pytest

from memlore.capture.prompts import is_substantial, open_questions


@pytest.mark.parametrize(
    "prompt",
    [
        *("", "continue", "Thanks!", "yes", "ok go ahead", "hi", "2", "👍", "Excellent work, thank you!"),
        *("continue where we left off", "sounds good, let's do it", "try again", "/compact", "/crit:crit"),
        *("继续", "谢谢", "好的，继续吧", "执行方案吧"),
    ],
)
def test_keeping_the_conversation_going_is_not_substantial(prompt):
    assert not is_substantial(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        *("Fix the failing test", "use pnpm", "ok, now add a logout button", "Why is login slow?", "fix #1234"),
        *("/review src/auth.py", "/etc/hosts is wrong", "继续修复登录超时", "почини тесты"),
    ],
)
def test_a_request_or_a_real_question_is_substantial(prompt):
    assert is_substantial(prompt)


@pytest.mark.parametrize(
    ("reply", "questions"),
    [
        ("Done. **Should I drop the old table too?**", ["Should I drop the old table too?"]),
        ("Redis or SQLite would do. Which one?", ["Redis or SQLite would do. Which one?"]),
        ("Would you like me to:\n1. Keep v1\n2. Remove it", ["Would you like me to: Keep v1; Remove it"]),
        ("Let me know whether the limit stays at 30.", ["Let me know whether the limit stays at 30."]),
        ("测试已补上。要不要同时更新文档？", ["测试已补上。 要不要同时更新文档？"]),
        ("Done. Is there anything else you would like me to do?", []),
        ("Hi! What would you like to work on?", []),
        ("Should we cache it? No, it changes hourly.", []),
        ("```\nprint('Should I stop?')\n```\nThat is the prompt.", []),
    ],
)
def test_open_questions_are_the_decisions_left_to_the_user(reply, questions):
    assert open_questions(reply) == questions
