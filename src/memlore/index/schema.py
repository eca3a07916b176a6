"""The catalog's tables. It is derived from the files, so a change here needs a new version and no migration."""

# Raise it also when the reader or the tokenizer changes: every catalog is then rebuilt.
VERSION = 4

# The terms are split before they get here, and the text itself is in `entries`.
TERMS = (
    "CREATE VIRTUAL TABLE terms USING fts5(body, context, content='', tokenize='porter unicode61 remove_diacritics 2')"
)

STATEMENTS = (
    "CREATE TABLE meta(name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    "INSERT INTO meta VALUES ('birth', random()), ('removed', 0)",
    # `view` is the checkout that a project file was seen from, and empty for what all worktrees share.
    """CREATE TABLE files(
        id INTEGER PRIMARY KEY, view TEXT NOT NULL, path BLOB NOT NULL, role TEXT NOT NULL, scope TEXT NOT NULL,
        signature TEXT NOT NULL DEFAULT '', digest TEXT NOT NULL DEFAULT '', fault TEXT,
        size INTEGER NOT NULL DEFAULT 0, UNIQUE(view, path))""",
    # A long entry has one row for each piece. `position` orders a file's rows, and `key` names the row's vector.
    # `until` is the day on which a replaced fact stopped holding.
    """CREATE TABLE entries(
        number INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL, position INTEGER NOT NULL,
        line INTEGER NOT NULL, id TEXT NOT NULL, piece INTEGER NOT NULL, role TEXT NOT NULL, kind TEXT NOT NULL,
        origin TEXT NOT NULL, date TEXT, until TEXT, session TEXT, ref TEXT, speaker TEXT, retired INTEGER NOT NULL,
        closing INTEGER NOT NULL, finding_shape TEXT,
        key INTEGER NOT NULL, priority INTEGER NOT NULL, heading TEXT NOT NULL, trail TEXT NOT NULL,
        lead TEXT NOT NULL, text TEXT NOT NULL)""",
    "CREATE INDEX entries_by_file ON entries(file, position)",
    "CREATE INDEX entries_by_id ON entries(id)",
    "CREATE INDEX entries_by_key ON entries(key, priority)",
    "CREATE INDEX entries_by_date ON entries(date)",
    "CREATE INDEX entries_replaced ON entries(until) WHERE until IS NOT NULL",
    TERMS,
    # The graph: for each node, the rows that name it.
    "CREATE VIRTUAL TABLE links USING fts5(nodes, content='', detail=none, columnsize=0, tokenize='ascii')",
    "CREATE VIEW embeddable AS SELECT number, key, lead || text AS text, priority FROM entries",
)

# The row id in `terms` and `links` holds the row's file and number, below a bit for what is not captured. So a match
# is placed without reading its row, and in falling order the project's own files come first and then the newest.
CURATED_BIT = 1 << 62
FILE_SHIFT = 36
NUMBER_MASK = (1 << FILE_SHIFT) - 1


def posting_of(file: int, number: int, *, curated: bool) -> int:
    return (CURATED_BIT if curated else 0) | file << FILE_SHIFT | number


def file_of(posting: int) -> int:
    return (posting & ~CURATED_BIT) >> FILE_SHIFT
