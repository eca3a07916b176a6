"""Words, identifiers, CJK and dates."""
