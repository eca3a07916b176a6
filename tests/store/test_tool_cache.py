from memlore.store.tool_cache import safe_output


def test_a_private_span_that_opens_in_the_part_left_out_still_hides_the_end():
    filler = "\n" * 700_000
    safe = safe_output(f"start{filler}<private>{filler}heron</private> end")
    assert "heron" not in safe and safe.startswith("start") and safe.endswith("end")
