"""Git's merge driver for memory files."""
