from hypothesis import given
from hypothesis import strategies as st

from memlore.text.excerpts import first_sentence, one_line, pieces


@given(st.text(alphabet="ab .\n。", max_size=400), st.integers(10, 80))
def test_pieces_fit_the_limit_and_lose_nothing(text, limit):
    cut = pieces(text, limit)
    assert all(len(piece) <= limit for _, piece in cut)
    assert "".join("".join(piece for _, piece in cut).split()) == "".join(text.split())


def test_a_piece_knows_its_line():
    assert pieces("first line here\n\nsecond line here", 20) == [(0, "first line here"), (2, "second line here")]


def test_a_title_is_the_first_sentence():
    assert first_sentence("Use v1.2, e.g. in a.py. It is faster.", 80) == "Use v1.2, e.g. in a.py"
    assert one_line("one two three four", 15) == "one two three…"
