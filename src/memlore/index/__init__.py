"""The SQLite catalog, which follows the files."""
