"""E-mail as conversations, one for each subject."""

from __future__ import annotations

import email.policy
import email.utils
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage, MIMEPart
from email.parser import BytesParser
from html.parser import HTMLParser
from pathlib import Path
from typing import cast

from memlore.entry import short_hash
from memlore.redaction.redact import safe_start
from memlore.store.conversations import Message
from memlore.text.document import read_bytes
from memlore.text.encoding import encoding_of, text_of
from memlore.text.excerpts import one_line

MAIL_SUFFIXES = (".eml", ".mbox")

_REPLY_MARKS = re.compile(r"^(?:(?:re|fwd?|aw|回复|转发)\s*[:：]\s*)+", re.IGNORECASE)
_BLOCK_TAGS = ("p", "br", "div", "li", "tr", "h1", "h2", "h3")
# The standard parser takes time by the square of a header's length. No sender, subject or type needs more.
_LONGEST_HEADER = 1000
_UNREADABLE_BODY = "[The body of this mail cannot be read.]"


def mails_of(path: Path) -> Iterator[tuple[str, Message]]:
    """Each mail with its thread's name. Attachments and quoted earlier mails are left out."""
    if path.suffix.casefold() != ".mbox":
        yield _mail(read_bytes(path) or b"")
        return
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            yield _mail(box.get_bytes(key))


class _Headers(HeaderRegistry):
    """The standard parser fails in many ways on headers that real mailers write. Such a header counts as empty."""

    def __call__(self, name: str, value: str) -> BaseHeader:
        try:
            return super().__call__(name, value[:_LONGEST_HEADER])
        except Exception:
            return super().__call__(name, "")


def _mail(data: bytes) -> tuple[str, Message]:
    parser = BytesParser(policy=email.policy.default.clone(header_factory=_Headers()))
    data = data.removeprefix(encoding_of(data)[0])
    try:
        mail = parser.parsebytes(data)
        written = _body(mail)
    except (RecursionError, AttributeError, ValueError):
        # Parts that nest without end, or that are not what their header says. One such mail must not stop a mailbox.
        mail, written = parser.parsebytes(data, headersonly=True), _UNREADABLE_BODY
    subject, time = one_line(_header(mail, "Subject")), ""
    with suppress(ValueError, TypeError, OverflowError):
        # The zone -0000 is UTC, and the parser would leave it out.
        time = email.utils.parsedate_to_datetime(_header(mail, "Date").replace(" -0000", " +0000")).isoformat()
    body = "\n".join(line for line in written.splitlines() if not line.startswith(">"))
    text = "\n\n".join(filter(None, [subject, body.strip()]))
    sender = email.utils.parseaddr(_header(mail, "From"))[0]
    # A message id has the form of an address, and may be one.
    ref = short_hash(_header(mail, "Message-ID")) if _header(mail, "Message-ID") else ""
    thread = safe_start(_REPLY_MARKS.sub("", subject), _LONGEST_HEADER)
    return f"mail: {thread}", Message("file", text, sender, time, ref)


def _header(mail: EmailMessage, name: str) -> str:
    return str(mail.get(name, ""))


def _body(mail: EmailMessage) -> str:
    part = mail.get_body(("plain", "html"))
    if part is None:
        return ""
    text = _text_in(part)
    return _Page(text).text if part.get_content_subtype() == "html" else text


def _text_in(part: MIMEPart) -> str:
    """The `email` package reads a declared charset. It would take a body without a usable one for ASCII, or fail."""
    with suppress(LookupError, ValueError):
        if part.get_content_charset():
            return str(part.get_content())
    return text_of(cast(bytes, part.get_payload(decode=True)), "replace")


class _Page(HTMLParser):
    """The words of an HTML mail."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._hidden = False
        # The parser fails on a `<![` that it does not know, and holds back text that no tag follows.
        self.feed(html.replace("<![", "<!") + "<br>")
        self.text = "\n".join(filter(None, map(one_line, "".join(self._parts).split("\n"))))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("script", "style")
        self._parts.append("\n" if tag in _BLOCK_TAGS else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False

    def handle_data(self, data: str) -> None:
        self._parts.append("" if self._hidden else data.replace("\n", " "))
