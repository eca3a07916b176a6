"""Read what a person typed: which sentences are their own, and which of those state a lasting rule."""
