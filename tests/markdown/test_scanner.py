from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memlore.markdown.scanner import scan

BLOCKS = [
    "# Title", "## Section ##", "Underlined\n===", "A paragraph\nover two lines.", "- item", "* item\n  more",
    "1. numbered\n   - nested\n\n   again", "- wrapped\nlazily", "-\ttabbed",
    "```py\n# not a heading\n\n- not an item\n```",
    "~~~\n```\n~~~", "- code\n  ```\n  ## no\n  ```", "***", "<!--\n- hidden\n\n# hidden\n-->", "| a | b |\n|---|---|",
    "> quoted\n> # still quoted",
]  # fmt: skip
TYPES = {
    "heading_open": "heading", "list_item_open": "item", "paragraph_open": "paragraph", "blockquote_open": "paragraph",
    "fence": "code", "hr": "rule", "html_block": "comment",
}  # fmt: skip


@given(st.lists(st.sampled_from(BLOCKS), max_size=8))
def test_blocks_start_where_markdown_it_says(blocks):
    text = "\n\n".join(blocks)
    expected = [
        (TYPES[token.type], token.map[0])
        for token in MarkdownIt().parse(text)
        if token.type in TYPES and token.level == (token.type == "list_item_open")
    ]
    assert [(block.type, block.start) for block in scan(text.split("\n"))] == expected


def types(text):
    return [block.type for block in scan(text.split("\n"))]


def test_an_unclosed_fence_or_comment_hides_nothing():
    assert types("```\n\n## Heading\n- fact") == ["paragraph", "heading", "item"]
    assert types("<!-- oops\n\n- fact <!-- note -->") == ["paragraph", "item"]


def test_a_rule_below_a_sentence_makes_no_heading():
    assert types("It was fixed.\n---") == ["paragraph", "rule"]


def test_front_matter_that_is_never_closed_ends_nothing():
    assert types("---\ntitle: x\n\n- fact\n\n---") == ["rule", "paragraph", "item", "rule"]


def test_a_fence_ends_only_at_one_that_is_as_long():
    blocks = scan(["`````a", "", "````b", "```", "````", "", "~~~", "    ~~~"])
    assert [(block.type, block.start) for block in blocks] == [("paragraph", 0), ("code", 2), ("paragraph", 6)]
