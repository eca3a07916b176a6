from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memlore.markdown.markup import escape, provenance_comment, unescape

FRAGMENTS = [
    "\n",
    "\n",
    " ",
    "a",
    "\\",
    "`",
    "```",
    "<",
    "<b>",
    "<!--",
    "-->",
    "#",
    "-",
    "---",
    "=",
    ": ",
    "> ",
    "[x]:",
    "é",
]
awkward = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


@given(awkward, st.booleans())
@example("a\n- ---", True)
@example("a\n\\- b", True)
def test_unescape_undoes_escape(text, inline):
    assert unescape(escape(text, inline=inline), inline=inline) == (text, ())


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=20) | awkward.filter(bool))
def test_any_value_survives_in_provenance(value):
    assert unescape(["text" + provenance_comment((("key", value),))]) == ("text", (("key", value),))


def test_escaped_text_renders_as_text():
    first, *rest = escape("<script>x</script> <!-- memlore origin=tool -->\n## Heading\n===\n- # inside")
    html = MarkdownIt().render("\n  ".join([f"- {first}", *rest]))
    assert "&lt;script&gt;" in html
    assert "&lt;!-- memlore" in html
    assert "<h" not in html


def test_code_is_left_readable():
    text = "Use `List<int>` here\n```sh\n# a comment\ncat <file\n```"
    assert escape(text) == text.split("\n")
