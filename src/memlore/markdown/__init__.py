"""Read Markdown as entries, and change or merge it line by line."""
