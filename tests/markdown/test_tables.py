import pytest

from memlore.markdown.tables import pieces_by_row


def table(rows):
    lines = (f"| svc-{n:03d} | {8000 + n} | team{n // 2} |\n" for n in range(rows))
    return f"| Name | Port | Owner |\n|---|:-:|---|\n{''.join(lines)}| ledger | 9352 | payments |"


@pytest.mark.parametrize("rows", [15, 300])
def test_a_row_is_found_with_its_columns_names(memory, project, rows):
    (project / "MEMORY.md").write_text(f"# Services\n\n{table(rows)}\n")
    [hit] = memory.search("ledger port", mode="keyword")
    assert (hit.text, hit.line) == ("| Name: ledger | Port: 9352 | Owner: payments |", rows + 5)
    assert {hit.line for hit in memory.search("team3", mode="keyword")} == {11, 12}


def test_a_row_is_shown_under_its_header(memory, project, cli):
    (project / "MEMORY.md").write_text(table(300))
    shown = cli("show", memory.search("ledger", mode="keyword")[0].id).stdout
    assert "| Name | Port | Owner |\n| svc-299 |" in shown and "9352" in shown


def test_text_around_a_table_stays():
    text = "Ports:\nName | Note\n--- | ---\n" + "a | b \\| c\n" * 40 + "d |\nAsk Ana."
    first, second, *_, short, last = pieces_by_row(text, 1500)
    assert [piece.labelled for piece in (first, second, short, last)] == [
        "Ports:",
        "| Name: a | Note: b \\| c |",
        "| Name: d |",
        "Ask Ana.",
    ]


@pytest.mark.parametrize("text", [table(3), f"```\n{table(20)}\n```"])
def test_a_short_table_and_one_in_code_stay_whole(text):
    assert [piece.labelled for piece in pieces_by_row(text, 1500)] == [text]
