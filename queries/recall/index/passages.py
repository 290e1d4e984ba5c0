"""The text by which a record is found, in passages. `Meaning` cuts further those that overflow the embedder's window.

A stored vector belongs to one of these passages. A change here needs a new `vectors.SCHEME`.
"""

import re

from whilom.engine.model import blobs, values, wording
from whilom.engine.model.kinds import SEARCHABLE
from whilom.engine.model.passages import marks_a_deletion, place
from whilom.engine.model.records import Record

_LONGEST = 800
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "\u3002", " ")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def searchable(record: Record) -> bool:
    """Whether a record is indexed for search.

    A quarantined one is, since it may be released. `Visible` decides what a reader can find.
    """
    if record.kind == "claim":
        return record.object is not None and record.op != "end"
    return record.kind in SEARCHABLE and record.text != blobs.ELIDED and not marks_a_deletion(record)


def predicate(claim: Record) -> str:
    name = claim.predicate or ""
    return (name if name.islower() else _CAMEL.sub(" ", name)).replace("_", " ")


def whole(record: Record) -> str:
    """Returns a record's searchable text, without any encoded bytes."""
    return blobs.without(_as_stored(record))


def _as_stored(record: Record) -> str:
    if record.kind == "claim":
        triple = f"{record.subject} {predicate(record)}: {wording.value(values.decode(record.object or 's:'))}"
        return f"{triple}. {record.text}" if record.text else triple
    return f"{record.subject}: {record.text}" if record.subject else record.text or ""


def passages(record: Record) -> list[str]:
    text, start, found = whole(record), 0, []
    while len(text) - start > _LONGEST:
        end = start + _LONGEST
        cuts = ((text.rfind(mark, start + _LONGEST // 2, end), len(mark)) for mark in _BREAKS)
        end = next((cut + size for cut, size in cuts if cut >= 0), end)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]


def searched(record: Record) -> list[str]:
    """Its passages as they are indexed and embedded: a document's are each under its title and headings."""
    names = found.names if (found := place(record)) else ()
    return [f"{' > '.join(names)}\n{text}" for text in passages(record)] if names else passages(record)
