from memlore.capture.own_text import without_own_text


def test_every_line_that_remember_prints_is_recognised(memory, cli):
    memory.remember("The API port is 8080")
    memory.remember("The staging timeout is 30 s")
    printed = cli("remember", "The API port is 9090").stdout
    printed += cli("remember", "The staging timeout is 30 s at most for uploads").stdout
    assert "REPLACED" in printed and "SIMILAR" in printed
    assert without_own_text(f"Look:\n{printed}Is that right?") == "Look:\nIs that right?"
