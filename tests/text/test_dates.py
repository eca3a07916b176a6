import pytest

from memlore.text.dates import date_order, find_date, split_leading_date


@pytest.mark.parametrize(
    "label",
    [
        "[2026-03-02] ", "[2026/3/2] ", "(2026.03.02) ", "[2026-03-02 10:57:17] - ", "2026-03-02: ",
        "**2026-03-02** — ",
        "[2 March 2026] ", "[Mar 2, 2026] ", "[02.03.2026] ", "[2026年3月2日] ", "2026年3月2日：",
        "[2026-03-02T10:00:00] ", "[2-Mar-2026] ", "**2026-03-02:** ",
    ],
)  # fmt: skip
def test_a_date_label_is_read_in_any_spelling(label):
    assert split_leading_date(label + "Tides are cached") == ("2026-03-02", "Tides are cached")


@pytest.mark.parametrize("text", ["2026-03-31 is the deadline", "[2026-13-45] odd", "[draft] 2026-03-02", "1.2.2026b"])
def test_what_is_no_date_label_stays_in_the_text(text):
    assert split_leading_date(text) == (None, text)


def test_day_and_month_swap_only_when_the_usual_order_is_impossible():
    assert find_date("on 25/12/2026") == "2026-12-25"
    assert find_date("on 2026-25-12") is None


@pytest.mark.parametrize(
    ("others", "day"),
    [("25/03/2026", "2026-03-02"), ("3-25-2026", "2026-02-03"), ("4/4/2026", ""), ("25/03/2026, 03/25/2026", "")],
)
def test_f51_the_other_dates_tell_the_order_or_no_day_is_given(others, day):
    assert find_date("02/03/2026", date_order(others)) == find_date("2-3-2026", date_order(others)) == day
    assert find_date("02.03.2026", date_order(others)) == "2026-03-02"
