"""Words that thousands of entries have."""

from shell import write


def test_an_old_entry_with_two_very_common_words_is_found(memory, project):
    others = (f"- {word} {number}\n" for number in range(5100) for word in ("tide", "gauge"))
    write(project / ".memory/learnings.md", "".join(["- The tide broke the gauge\n", *others]))
    assert memory.search("gauge tide", mode="keyword")[0].text == "The tide broke the gauge"
