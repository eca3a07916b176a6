"""Where memory lives, and how Markdown becomes entries and back."""
