"""Where a fact belongs, by its wording."""
