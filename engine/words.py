"""The words of a record, and whether they mention a name."""

import json
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote_plus

from whilom.engine import names, scopes
from whilom.engine.records import Record

# Scripts in which a name is not set off by spaces: Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose
# particles attach to it. Each of their characters counts as a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_ASCII_WORD = re.compile("[a-z0-9]+")
WORD = f"[^\\W_{UNSPACED}]+|(?=\\w)[{UNSPACED}]"
_ESCAPE = re.compile(r"\\(?:[nrt]|u(?![dD][89a-fA-F])([0-9a-fA-F]{4}))")
_LONGEST = 48
_PLAIN = str.maketrans("\u2019\u02bc\u2010\u2011", "''--", "\u00ad\u200b\u200c\u200d\u2060\ufeff")


def plain(text: str) -> str:
    """Folded, without the typography that a name picks up in running text."""
    return names.fold(text if text.isascii() else text.translate(_PLAIN))


def words(text: str) -> set[str]:
    found = _ASCII_WORD.findall(text.lower()) if text.isascii() else re.findall(WORD, plain(text))
    return {word[:_LONGEST] for word in found}


def texts(record: Record) -> Iterator[str]:
    """Where a record can mention someone.

    Predicates, label names, numbers and dates are left out, or erasing a Mark or a customer 42 would take
    every `mark_price` and every count of 42.
    """
    for text in (record.text, record.subject, record.author, record.session, record.origin, record.version):
        if text:
            yield text
    if record.text and "\\" in record.text:
        # Pasted JSON spells a line break or an accent as letters, which would run into a name.
        yield _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", record.text)
    for term in (record.object, record.replacing):
        if term and term[0] in "es":
            yield term[2:]
    if record.key and not record.key.startswith(IMPORTED):
        yield record.key
    if record.uri:
        yield record.uri
        yield unquote_plus(record.uri)
    yield from record.about
    yield from scopes.decode(record.scope).values()
    if record.metadata:
        yield from _strings(json.loads(record.metadata))


IMPORTED = "import:row:"
"""Begins the key of an imported row, which is a digest and has no words."""


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif value is not None:
        yield str(value)


def indexed(record: Record) -> set[str]:
    """What a store indexes, so that erasure finds a name without reading every record."""
    return words("\n".join([*texts(record), record.rectifies or "", *record.supersedes]))


def mentions(text: str, name: str) -> bool:
    """Whether the name is in the text as whole words. Any punctuation may part them, as in `priya_nair.pdf`."""
    # A name that is only punctuation, such as a "-" that stood for an empty cell, would be in every text.
    if not any(character.isalnum() or unicodedata.category(character) == "So" for character in name):
        return False
    pattern, text, position = _pattern(name), plain(text), 0
    while found := pattern.search(text, position):
        if _is_boundary(text, found.start()) and _is_boundary(text, found.end()):
            return True
        position = found.start() + 1
    return False


def _pattern(name: str) -> re.Pattern[str]:
    # Two addresses that differ only in punctuation are two people's.
    parts = [plain(name)] if "@" in name else re.split(r"(?<=.)[ _.,'-]+", plain(name))
    return re.compile(r"[\W_]+".join(re.escape(part) for part in parts if part))


def _is_boundary(text: str, position: int) -> bool:
    pair = text[max(position - 1, 0) : position + 1]
    return len(pair) < 2 or position == 0 or not all(map(_is_spaced_letter, pair))


def _is_spaced_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not re.match(f"[{UNSPACED}]", character)
