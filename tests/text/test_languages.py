import pytest

from memlore.text.languages import function_words
from memlore.text.words import content_words


@pytest.mark.parametrize(
    ("prompt", "subject"),
    [
        ("Kannst du bitte jede Migration nochmal prüfen", {"migration", "prüfen"}),
        ("Пожалуйста, проверь миграцию ещё раз", {"проверь", "миграцию"}),
        ("Limit AI calls per user", {"limit", "ai", "calls", "per", "user"}),
        ("Move the comment", {"move", "comment"}),
    ],
)
def test_only_the_small_words_of_a_prompts_own_language_are_set_aside(prompt, subject):
    words = content_words(prompt)
    assert words - function_words(words) == subject
