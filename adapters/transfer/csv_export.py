"""Facts, and the rows of an answer, as CSV in which no spreadsheet finds a formula."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from whilom.adapters.tables.layout import FIELDS
from whilom.adapters.tables.splitting import Splitter
from whilom.adapters.text import formulas
from whilom.adapters.text.notes import LINE_COLUMN
from whilom.adapters.transfer import entries, escapes
from whilom.engine.model import times, trust
from whilom.engine.model.records import Edge
from whilom.engine.model.scopes import SHARED

# The last tells the reader of other tables, too, to take off the apostrophes that guard formulas.
COLUMNS = (*FIELDS, "object_type", "trust", "scope", "contested", "statement", "escaped", LINE_COLUMN)
TEXT_COLUMNS = ("subject", "predicate", "object", "scope", "statement")

_UNSAFE = (
    "[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff]"
    # Spreadsheets for East Asia run the full-width signs too.
    r"|\A\s*[\uff1d\uff0b\uff0d\uff20]"
    # One that expects semicolons or tabs ignores these quotes, and starts a cell or a row at each.
    r"""|[;\t\n](?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])"""
    r"|\A\s+\Z"
)
_NEEDS_ESCAPES = re.compile(_UNSAFE)
_ESCAPED = re.compile(_UNSAFE + r"|\n")
_NEEDS_QUOTES = re.compile(r'[",;|\t\n]|^\s|\s$')


def lines(facts: Iterable[Edge]) -> Iterator[str]:
    # Without a byte-order mark, Excel reads UTF-8 as a legacy encoding.
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"
    for number, fact in enumerate(facts, 2):
        value, kind = entries.object_fields(fact.object)
        scope = "" if fact.scope == SHARED else fact.scope
        texts = [fact.subject, fact.predicate, value if isinstance(value, str) else fact.object[2:], scope]
        texts.append(fact.statement)
        cells = _cells(fact, kind, texts, "", number)
        if any(map(_NEEDS_ESCAPES.search, texts)) or not _splits_back(cells):
            cells = _cells(fact, kind, [escapes.escaped(text, _ESCAPED) for text in texts], "yes", number)
        yield _joined(cells) + "\r\n"


def table(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Any rows of JSON's types, the first being their header."""
    yield "\ufeff"
    for row in rows:
        # A row of one empty cell would be a blank line, which readers skip.
        yield (_joined([_safe(value) for value in row]) or '""') + "\r\n"


def _safe(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return text
    return formulas.guarded(escapes.escaped(text, _NEEDS_ESCAPES) if _NEEDS_ESCAPES.search(text) else text)


def _cells(fact: Edge, kind: str, texts: Sequence[str], escaped: str, number: int) -> list[str]:
    subject, predicate, value, scope, statement = map(formulas.guarded, texts)
    start, end = (times.text(time) if times.bound(time) else "" for time in (fact.valid_from, fact.valid_to))
    return [
        *(subject, predicate, texts[2] if kind == "number" else value, start, end, kind),
        *(trust.NAMES[fact.trust], scope, "yes" * fact.contested, statement, escaped, str(number)),
    ]


def _joined(cells: Sequence[str]) -> str:
    return ",".join('"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells)


def _splits_back(cells: Sequence[str]) -> bool:
    """Whether a row would be read back as it was written.

    The reader takes a cell whose lines look like rows for an unclosed quote.
    """
    if not any("\n" in cell for cell in cells):
        return True
    try:
        return next(Splitter(_joined(cells), ",").rows(len(cells)))[2] == cells
    except ValueError:
        return False
