"""What must never be captured, also not by a later import: paused times, sessions, and what was forgotten."""

import json
import os
import time
from typing import TYPE_CHECKING, NamedTuple

from memlore.entry import short_hash
from memlore.errors import StorageError
from memlore.store.project import Store
from memlore.store.writes import append
from memlore.text.document import read_document

if TYPE_CHECKING:
    from memlore.text.phrase_hashes import Phrase

BLOCKLIST_FILE = "withheld.jsonl"
OUTPUTS_FILE = "outputs"
"""In a session's folder, the names of its files in the tool cache."""
_STILL_PAUSED = float("inf")
# An event this close to now counts as happening now. A transcript lags behind its hooks, so a pause reaches further.
_PRESENT_SECONDS_PAUSED = 3600
_PRESENT_SECONDS_RESUMED = 60


class Blocklist(NamedTuple):
    """The blocklist as it was read.

    `pauses` are spans in seconds since 1970, `sessions` hashes of ids, and `entries` the ids of captured entries. The
    code for `phrases` is loaded only where there are some.
    """

    pauses: tuple[tuple[float, float], ...] = ()
    sessions: frozenset[str] = frozenset()
    phrases: tuple["Phrase", ...] = ()
    entries: frozenset[str] = frozenset()
    fact_lines: tuple[str, ...] = ()

    @property
    def facts(self) -> list["Phrase"]:
        """The forgotten facts that are too short to be kept out of capture. A take-over removes them."""
        return [*map(phrase_in, self.fact_lines)]

    @property
    def paused(self) -> bool:
        return bool(self.pauses) and self.pauses[-1][1] == _STILL_PAUSED

    def covers_time(self, seconds: float) -> bool:
        """Whether capture was paused at this time."""
        now = time.time()
        is_present = abs(now - seconds) < (_PRESENT_SECONDS_PAUSED if self.paused else _PRESENT_SECONDS_RESUMED)
        # A pause or resume in the future shows that the clock was put back. Then only the current state can be trusted.
        if is_present and any(now < moment < _STILL_PAUSED for span in self.pauses for moment in span):
            return self.paused
        return any(start <= seconds < end for start, end in self.pauses)

    def covers_session(self, session: str) -> bool:
        return bool(self.sessions) and short_hash(session) in self.sessions

    def covers_text(self, *texts: str) -> bool:
        """Whether one of `texts` holds something that was forgotten."""
        if not self.phrases:
            return False
        from memlore.text.phrase_hashes import spans_of

        return bool(spans_of("\n|\n".join(texts), self.phrases))

    def covers_name(self, name: str) -> bool:
        """Whether the name of a conversation or a document holds something that was forgotten."""
        # A random id holds "8080" or "cafe" by chance.
        typed = Blocklist(phrases=tuple(phrase for phrase in self.phrases if not phrase.statement))
        return bool(name.strip("0123456789abcdef-")) and typed.covers_text(name)

    def rest_of(self, text: str, *, by_line: bool = False) -> str:
        """What may be stored of `text`: the lines without a forgotten phrase, less the forgotten statements.

        A short text that holds a phrase is dropped whole, unless `by_line`.
        """
        if not self.phrases:
            return text
        from memlore.text.phrase_hashes import SHORT, without_phrases

        return without_phrases(text, self.phrases, short=0 if by_line else SHORT)


class BlocklistFile:
    """Reads the blocklist again whenever it changes, for work that may overlap a `forget`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = str(store.data_dir / BLOCKLIST_FILE)
        self._size = 0
        self._blocklist = Blocklist()

    def now(self) -> Blocklist:
        """The current blocklist. It is the same object for as long as the file has not changed."""
        try:
            size = os.stat(self._path).st_size
        except (FileNotFoundError, NotADirectoryError):
            size = 0
        except OSError:
            size = -1  # Reading it names the cause.
        if size != self._size:
            self._blocklist, self._size = read_blocklist(self._store), size
        return self._blocklist


def read_blocklist(store: Store) -> Blocklist:
    """Read the blocklist. A damaged line is an error, since it may be the one that forbids something."""
    path = store.data_dir / BLOCKLIST_FILE
    pauses: list[tuple[float, float]] = []
    hashes: dict[str, set[str]] = {"session": set(), "entry": set(), "fact": set()}
    phrases: list[Phrase] = []
    for number, line in enumerate(read_document(path).lines, start=1):
        try:
            what, value = json.loads(line) if line.endswith("]") else ("", "")  # Or a write was cut off.
            paused = Blocklist(tuple(pauses[-1:])).paused
            if what == "pause" and not paused:
                pauses.append((float(value), _STILL_PAUSED))
            elif what == "resume" and paused:
                pauses[-1] = (pauses[-1][0], float(value))
            elif what in hashes:
                hashes[what].add(str(value))
            elif what == "phrase":
                phrases.append(phrase_in(str(value)))
            elif what == "allow":
                phrases = [phrase for phrase in phrases if phrase.digest != value]
        except (ValueError, TypeError) as error:
            raise StorageError(f"{path} is damaged at line {number}. Delete that line.") from error
    sessions, entries = frozenset(hashes["session"]), frozenset(hashes["entry"])
    return Blocklist(tuple(pauses), sessions, tuple(phrases), entries, tuple(sorted(hashes["fact"])))


def add_to_blocklist(store: Store, what: str, *values: object) -> None:
    """Record a `pause` or a `resume` with its time, a `session` with its hash, an `entry`, `phrase` or `fact`.

    `allow`, with a phrase's digest, takes that phrase back. The file only grows, which is how readers see a change.
    """
    if values:
        append(store.make_data_dir() / BLOCKLIST_FILE, "".join(json.dumps([what, value]) + "\n" for value in values))


def phrase_line(phrase: "Phrase") -> str:
    """A phrase as it is stored."""
    return " ".join(map(str, phrase if phrase.statement else phrase[:-1]))


def phrase_in(line: str) -> "Phrase":
    """The phrase that `phrase_line` stored. Raises `ValueError` for anything else."""
    from memlore.text.phrase_hashes import Phrase

    hint, size, opening, digest, loose, spaced, *statement = line.split(" ")
    return Phrase(hint, int(size), opening, digest, loose == "True", spaced == "True", statement == ["True"])
