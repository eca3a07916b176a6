from memlore.capture.event_filter import condensed
from memlore.events import COMMAND, PROMPT, Event


def test_half_a_secret_is_not_kept_when_a_removal_moves_the_cut_up():
    hidden = "<private>".ljust(43_976, "x") + "</private>"
    assert condensed(Event(PROMPT, "s", f"{hidden} gh" + "p_" + "q7Zk2Xw9Lm4Rt8Vb3N" * 2)).text == "[REDACTED] "


def test_a_private_span_that_opens_in_the_middle_of_an_output_covers_its_end():
    filler = "working\n" * 4000
    output = f"{filler}<private>{filler}KeyError: 'salary'"
    assert "salary" not in condensed(Event(COMMAND, "s", "make", output=output, failed=True)).output


def test_a_command_of_very_many_steps_is_still_known_by_its_start():
    event = condensed(
        Event(COMMAND, "s", "pytest; " + "ls a-long-name-of-a-folder; " * 500_000, output="4 passed", exit_code=0)
    )
    assert (len(event.text), event.output) == (12_000, "4 passed")
