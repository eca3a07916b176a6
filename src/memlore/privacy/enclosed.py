"""Find what lies between an opening and a closing marker: private spans and private keys."""

from collections.abc import Iterator

from memlore.privacy import patterns
from memlore.privacy.scan import Span, View, compiled


def private_spans(view: View) -> Iterator[Span]:
    if "<private" not in view.lower:
        return
    depth = start = 0
    for tag in compiled(patterns.PRIVATE_TAG).finditer(view.lower):
        if not depth and view.text[tag.start() - 1 : tag.end() + 1] == f"`{view.text[tag.start() : tag.end()]}`":
            continue  # In backticks of its own, the tag is spoken of and not used.
        if not tag["closing"]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), "private span"
    if depth:
        yield start, len(view.text), "private span"


def private_keys(view: View) -> Iterator[Span]:
    if "private key" not in view.lower:
        return
    text, done = view.text, 0
    while header := compiled(patterns.KEY_HEADER).search(text, done):
        done = header.end()
        # Without a footer, only what looks like key material goes, so a note that names the header survives.
        body = compiled(patterns.KEY_TO_FOOTER).match(text, done) or compiled(patterns.KEY_BODY).match(text, done)
        if body:
            done = body.end()
            yield header.start(), done, "private key"
