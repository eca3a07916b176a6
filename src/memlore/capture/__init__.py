"""What was said and done, kept without a language model."""
