"""The catalog's tables. It is derived from the files, so a change here needs a new version and no migration."""

# Raise it also when the reader or the tokenizer changes: every catalog is then rebuilt.
VERSION = 1

STATEMENTS = (
    "CREATE TABLE meta(name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    # `view` is the checkout that a project file was seen from, and empty for what all worktrees share.
    """CREATE TABLE files(
        id INTEGER PRIMARY KEY, view TEXT NOT NULL, path BLOB NOT NULL, role TEXT NOT NULL, scope TEXT NOT NULL,
        signature TEXT NOT NULL DEFAULT '', digest TEXT NOT NULL DEFAULT '', fault TEXT, UNIQUE(view, path))""",
    # A long entry has one row for each piece. `position` orders a file's rows, and `key` names the row's vector.
    """CREATE TABLE entries(
        number INTEGER PRIMARY KEY, file INTEGER NOT NULL, position INTEGER NOT NULL, line INTEGER NOT NULL,
        id TEXT NOT NULL, piece INTEGER NOT NULL, role TEXT NOT NULL, kind TEXT NOT NULL, origin TEXT NOT NULL,
        date TEXT, session TEXT, ref TEXT, speaker TEXT, retired INTEGER NOT NULL, key INTEGER NOT NULL,
        priority INTEGER NOT NULL, heading TEXT NOT NULL, trail TEXT NOT NULL, lead TEXT NOT NULL,
        text TEXT NOT NULL)""",
    "CREATE INDEX entries_by_file ON entries(file, position)",
    "CREATE INDEX entries_by_id ON entries(id)",
    "CREATE INDEX entries_by_key ON entries(key, priority)",
    # The terms are split before they get here, and the text itself is in `entries`.
    "CREATE VIRTUAL TABLE terms USING fts5(body, context, content='', tokenize='porter unicode61 remove_diacritics 2')",
    "CREATE VIEW embeddable AS SELECT key, lead || text AS text, priority FROM entries",
)
