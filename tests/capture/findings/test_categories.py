import pytest

from memlore.capture.findings.categories import category_of


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Chose SQLite for the tide cache.", "decision"),
        ("Discovered that the guard blocks writes.", "learning"),
        ("Our convention is one class per file.", "pattern"),
        ("A global session is an anti-pattern.", "gotcha"),
        ("The export is broken by a regression.", "issue"),
        ("The merge is quadratic; debugging the bootstrap showed it.", "learning"),
        ("A warning about the bug and its error", "issue"),
        ("我们决定使用 SQLite", "decision"),
        ("全局会话是反模式", "gotcha"),
        ("登录页有bug", "issue"),
        ("", "learning"),
    ],
)
def test_whole_words_name_the_category(text, category):
    assert category_of(text) == category
