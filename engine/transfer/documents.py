"""Stores a document as its next version, in passages, unless it is unchanged."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from whilom.engine.ledger import modes
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.ledger.versions import History, Name, name_of, stands
from whilom.engine.model.errors import InputError
from whilom.engine.model.passages import DELETION, PASSAGE, Document, Section, marks_a_deletion
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.trust import STANDARD, VERIFIED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import suppression
from whilom.engine.privacy.minimisation import Filtered, Scrubber
from whilom.engine.privacy.pieces import Pieces
from whilom.engine.timeline.supersession import dated
from whilom.engine.transfer import intake

PASSAGE_CHARS = 600
"""About a paragraph, so that several fit a prompt. Only a single sentence can make a passage longer."""
_SENTENCE_CHARS = 4_000
DELETED = Document(None, (Section((), None, DELETION),))


class Stored(NamedTuple):
    passages: list[Record]
    """Those of the version, whether or not it is new."""
    is_new: bool
    replaces: bool
    filtered: Filtered


def store(ledger: Ledger, document: Document, like: Record) -> Stored:
    """`like` has the passages' scope, trust, origin and time, and their `uri` unless the document has no name."""
    content = suppression.keyed(ledger.tx, json.dumps(document))
    like = like._replace(at=ledger.now if like.at is None else like.at, uri=like.uri or f"urn:whilom:{content[:16]}")
    name, key = Name(like.scope, "episode", like.uri or ""), intake.key("document", content)
    history = History(ledger.tx, like.scope, name.session(ledger.tx), name)
    if (held := _unchanged(history, like, key)) is not None:
        return Stored(held, False, False, Filtered())
    earlier = history.current()
    if like.trust == STANDARD and any(text.trust == VERIFIED for text in earlier):
        raise InputError("The document is stored as verified. Give --trust verified to replace it.")
    numbers = (text.version or "" for text in (*history.texts, *history.heads.values()))
    number = 1 + max((int(text) for text in numbers if text.isascii() and text.isdigit() and len(text) < 10), default=0)
    like = like._replace(version=str(number))
    head = like._replace(id=(id := new_id()), kind="version", uri=None, session=history.session, key=f"{key}:{id}")

    filtered, scrubber = Filtered(), ledger.write_filter.scrubber(ledger.tx)
    drafts = _passages(document, like._replace(op=PASSAGE, sources=(head.id,)), scrubber)
    admitted = [one for n, draft in enumerate(drafts, 1) if (one := filtered.admit(ledger.filtered, n, draft))]
    filtered.removed += scrubber.removed
    if not admitted:
        return Stored([], False, False, filtered)
    _, *written = ledger.write([head, *admitted], modes.IMPORT)
    return Stored([one.record for one in written], True, bool(earlier) and like.trust >= STANDARD, filtered)


def under(tx: Reader, folder: str, like: Record) -> set[str]:
    """The `uri`s of the documents that came from this folder, and that an import `like` this may replace."""
    own = (one for one in scanning.containing(tx, folder) if one.op == PASSAGE and stands(one))
    found = [(name.uri, one) for one in own if (name := name_of(one)) and name.scope == like.scope]
    above = {uri for uri, one in found if max(one.trust, STANDARD) > like.trust}
    latest = dict(sorted(found, key=lambda pair: pair[1].seq))
    current = {uri for uri, one in latest.items() if one.origin == like.origin and not marks_a_deletion(one)}
    return {uri for uri in current - above if uri.startswith(folder)}


def _unchanged(history: History, like: Record, key: str) -> list[Record] | None:
    """The passages of the version in force, if it is this one. What was cut from it or retracted stays so."""
    rivals = [head for head in history.heads.values() if head.trust >= min(like.trust, STANDARD)]
    begun = [head for head in rivals if dated(head) <= dated(like)] or rivals[-1:]
    head = max(begun, key=lambda head: (dated(head), head.seq), default=None)
    if head is None or not (head.key or "").startswith(key) or head.trust < like.trust:
        return None
    parts = [part for part in history.parts if head.id in part.sources and part.kind in ("episode", "stub")]
    later = (ending for ending in history.endings if dated(ending) <= dated(like) and not ending.audience)
    past = {id for ending in later for id in ending.supersedes}
    return parts if parts and not all(part.id in past for part in parts) else None


def _passages(document: Document, like: Record, scrubber: Scrubber) -> Iterator[Record]:
    for headings, page, text in document.sections:
        place = {"title": document.title, "headings": headings, "page": page}
        metadata = json.dumps({field: value for field, value in place.items() if value}, ensure_ascii=False)
        # Scrubbed whole, since a secret such as a private key may be longer than a passage.
        for passage in split(scrubber.text(text)):
            yield like._replace(id=new_id(), text=passage, metadata=None if metadata == "{}" else metadata)


def split(text: str) -> Iterator[str]:
    """Cuts a text into passages: between paragraphs where they fit, and else between sentences."""
    start = end = 0
    for first, last in _units(text):
        if end > start and last - start > PASSAGE_CHARS:
            yield text[start:end].strip()
            start = first
        end = last
    if text[start:end].strip():
        yield text[start:end].strip()


def _units(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for line in text.split("\n"):
        # The dash keeps a line of JSON from being read as its values alone.
        whole = [(1, len(line) + 1)] if line.strip() else []
        for first, last in Pieces(f"-{line}").sentences if len(line) > PASSAGE_CHARS else whole:
            first, last = start + max(first - 1, 0), start + last - 1
            while last - first > _SENTENCE_CHARS:
                space = text.rfind(" ", first + PASSAGE_CHARS // 2, first + PASSAGE_CHARS)
                yield first, (first := space if space > 0 else first + PASSAGE_CHARS)
            yield first, last
        start += len(line) + 1
