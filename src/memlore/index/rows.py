"""Turn entries into rows of the catalog, and keep the full-text tables in step with them."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlore.entry import (
    ARCHIVE,
    CAPTURED_ROLES,
    CONVERSATIONS,
    DAILY,
    DOCUMENTS,
    FINDINGS,
    FOUND,
    LESSONS,
    Entry,
    blake2b,
)
from memlore.index.catalog import NO_VECTOR, posting_of
from memlore.index.queries import Row
from memlore.markdown.tables import Piece, pieces_by_row
from memlore.text.entities import name_node, nodes_of, session_node
from memlore.text.excerpts import one_line, pieces
from memlore.text.stems import IndexTerms, index_terms, stemmer_version

# The most that a hit may hold. With its heading it also fits the model's 512 tokens.
_ENTRY_PIECE = 1500
# A long message covers several subjects. With pieces of this length, more answers fit an agent's context than with
# 1,000 characters, and as many as with 400.
_MESSAGE_PIECE = 600
_LONGEST_HEADING = 200
# A request says in its opening what it is about, and a very short one ("yes, go on") does not replace the one before.
_REQUEST = 150
_ACKNOWLEDGEMENT = 30
# Within a turn, an agent's message below this length mostly announces its next step.
_PROGRESS_REMARK = 200
_PAGE_ROLES = ("people", "projects", FOUND, DOCUMENTS)


class Content(NamedTuple):
    """All of a row but its place in the file. While this is unchanged, the row and its terms stay."""

    id: str
    piece: int
    role: str
    kind: str
    origin: str
    date: str | None
    until: str | None
    session: str | None
    ref: str | None
    speaker: str | None
    retired: int
    closing: int
    """It is the agent's last word in a turn."""
    finding_shape: str | None
    heading: str
    trail: str
    lead: str
    text: str


_COLUMNS = ", ".join(Content._fields)
_INSERT = f"INSERT INTO entries(file, position, line, key, priority, {_COLUMNS}) VALUES ({', '.join('?' * 22)})"


class _Context(NamedTuple):
    """The title that an entry is indexed under besides its headings, and whether it ends a turn."""

    title: str
    closing: bool = False


def replace_rows(connection: sqlite3.Connection, file: int, entries: Sequence[Entry], name: str = "") -> bool:
    """Make a file's rows match `entries`, touching only those that differ. Says whether any came or went.

    The file's `name` counts as a heading above them all.
    """
    old: dict[tuple[object, ...], list[tuple[int, int, int]]] = defaultdict(list)
    stored = f"SELECT number, position, line, {_COLUMNS} FROM entries WHERE file = ? ORDER BY position DESC"
    for row in connection.execute(stored, (file,)):
        old[row[3:]].append(row[:3])
    changed = False
    rows = [row for entry, context in _with_contexts(entries, name) for row in _rows(entry, context)]
    for position, (line, content) in enumerate(rows):
        if old.get(content):
            number, *place = old[content].pop()
            if place != [position, line]:
                connection.execute(
                    "UPDATE entries SET position = ?, line = ? WHERE number = ?", (position, line, number)
                )
        else:
            _insert(connection, (file, position, line), content)
            changed = True
    gone = [(number, Content._make(values)) for values, places in old.items() for number, _, _ in places]
    for number, content in gone:
        _delete(connection, file, number, content)
    if gone:
        connection.execute("UPDATE meta SET value = value + ? WHERE name = 'removed'", (len(gone),))
    connection.execute("UPDATE files SET size = ? WHERE id = ?", (len(rows), file))
    return changed or bool(gone)


def pieces_of(text: str, role: str) -> list[Piece]:
    """An entry's text, cut into the pieces that its rows hold."""
    if role in (CONVERSATIONS, DAILY):
        return [Piece(*piece) for piece in pieces(text, _MESSAGE_PIECE)]
    return pieces_by_row(text, _ENTRY_PIECE)


def text_key(text: str) -> int:
    """The key of the vector for `text`."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def node_token(node: str) -> str:
    """A node as the one word that `links` stores."""
    return blake2b(node.encode("utf-8", "replace"), digest_size=6).hexdigest()


def linked_nodes(row: "Content | Row") -> list[str]:
    """Return a row's graph nodes: what it names, who wrote it, its page, and its session if it is a prompt or note."""
    nodes = nodes_of(f"{row.text}\n{row.trail if row.role == FINDINGS else row.heading}")
    if row.speaker:
        nodes.append(name_node(row.speaker))
    if row.role in _PAGE_ROLES:
        nodes += [name_node(title) for title in row.trail.split(" / ")[:2] if title.strip(" /")]
    if row.session and (row.role != CONVERSATIONS or (row.origin == "user" and not row.piece)):
        nodes.append(session_node(row.session))
    return nodes


def _with_contexts(entries: Sequence[Entry], name: str) -> Iterator[tuple[Entry, _Context]]:
    """Give each entry its context. An agent's message is indexed under the request that it answers."""
    # The request of a turn that was taken back counts only within that turn.
    request = standing = ""
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        request = request if entry.retired else standing
        if entry.shape != "message" or entry.origin != "agent":
            request = (
                entry.text[:_REQUEST] if entry.origin == "user" and len(entry.text) > _ACKNOWLEDGEMENT else request
            )
            standing = standing if entry.retired else request
            yield entry, _Context(name)
        else:
            closing = entry.kind == "message" and (following is None or following.origin == "user")
            yield entry, _Context(request, closing)


def _rows(entry: Entry, context: _Context) -> Iterator[tuple[int, Content]]:
    speaker = entry.noted("speaker")
    # A subagent goes by its kind, such as Plan, which is no name.
    person = None if entry.noted("agent") else speaker
    is_finding = entry.role == FINDINGS
    heading = "" if is_finding else one_line(entry.heading, _LONGEST_HEADING)
    # A record's text begins with its heading already.
    above = entry.headings[:-1] if entry.shape == "record" and not is_finding else entry.headings
    trail = [context.title, *above[-3:]]
    # A later piece stands under the entry's own beginning too.
    opening = heading if entry.shape == "record" and heading else entry.text[:_REQUEST].partition("\n")[0]
    trails = [one_line(" / ".join(filter(None, titles)), 2 * _LONGEST_HEADING) for titles in (trail, [*trail, opening])]
    if labels := ", ".join(label for label in entry.labels if label not in trail):
        trails = [f"{titles} / {labels}" for titles in trails]
    # Looked up once: a record may have as many fields as pieces.
    noted = (entry.noted("replaced"), entry.noted("session"), entry.noted("ref"), person, int(entry.retired))
    finding_shape = entry.noted("shape") if is_finding else None
    for piece, part in enumerate(pieces_of(entry.text, entry.role)):
        lead = speaker or ("" if entry.shape == "record" and not piece else heading)
        # A lesson is terse and full of names, and its question is closer to what a search asks.
        lead = labels if entry.role == LESSONS else lead
        yield (
            min(entry.line + part.offset, entry.end_line),
            Content(
                entry.id, piece, entry.role, entry.kind, entry.origin, entry.date, *noted, int(context.closing),
                finding_shape, heading, trails[bool(piece)], lead and f"{lead}: ", part.labelled,
            ),
        )  # fmt: skip


def _insert(connection: sqlite3.Connection, place: tuple[int, int, int], content: Content) -> None:
    day = (content.date or "").replace("-", "")
    priority = _embedding_order(content) * 100_000_000 + (int(day) if day.isdecimal() and len(day) == 8 else 0)
    key = text_key(content.lead + content.text) if _needs_vector(content) else NO_VECTOR
    number = connection.execute(_INSERT, (*place, key, priority, *content)).lastrowid
    posting = posting_of(place[0], number or 0, curated=content.role not in CAPTURED_ROLES)
    body, context, languages = _terms(content)
    connection.execute("INSERT INTO terms(rowid, body, context) VALUES (?, ?, ?)", (posting, body, context))
    for language in languages:
        connection.execute("INSERT OR IGNORE INTO languages VALUES (?, ?)", (language, stemmer_version()))
    if links := _links(content):
        connection.execute("INSERT INTO links(rowid, nodes) VALUES (?, ?)", (posting, links))


def _needs_vector(content: Content) -> bool:
    """Whether a row is worth a vector. The others, most of a coding session, are found by their words."""
    if content.role == DAILY:
        # A session's summary repeats its requests and final answers.
        return not content.session
    if content.role != CONVERSATIONS or content.origin == "user" or content.closing:
        return True
    # Of a report, a plan or a written document, the opening says what it is about.
    return content.origin != "tool" and not content.piece and len(content.text) >= _PROGRESS_REMARK


def _embedding_order(content: Content) -> int:
    """Return how soon a row gets its vector: the higher, the sooner."""
    if content.role not in (*CAPTURED_ROLES, ARCHIVE):
        return 3
    if content.role == CONVERSATIONS and content.origin != "user":
        return 0 if content.piece or content.kind == "action" else 1
    return 2


def _delete(connection: sqlite3.Connection, file: int, number: int, content: Content) -> None:
    # FTS5 stores no text here, so it can delete a row only when it is given the same terms again.
    posting = posting_of(file, number, curated=content.role not in CAPTURED_ROLES)
    removal = "INSERT INTO terms(terms, rowid, body, context) VALUES ('delete', ?, ?, ?)"
    body, context, _ = _terms(content)
    connection.execute(removal, (posting, body, context))
    if links := _links(content):
        connection.execute("INSERT INTO links(links, rowid, nodes) VALUES ('delete', ?, ?)", (posting, links))
    connection.execute("DELETE FROM entries WHERE number = ?", (number,))


def _links(content: Content) -> str:
    return " ".join(map(node_token, linked_nodes(content)))


def _terms(content: Content) -> IndexTerms:
    return index_terms(content.text, f"{content.trail} {content.speaker or ''}")
