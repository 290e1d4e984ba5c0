"""An archive's parts as JSON objects, and back. docs/archive-format.md is the promise that this file keeps."""

import json
import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, get_args

from whilom.engine.bookkeeping import departures, shelves
from whilom.engine.model import audiences, drafts, limits, names, quotes, scopes, times, trust, values, words
from whilom.engine.model.errors import FileError, InputError, shown
from whilom.engine.model.kinds import TABLE, Kind
from whilom.engine.model.records import Head, Record
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.transfer.archive import Item, Part

VERSION = 2
HEADER = "whilom-archive"

Entry = dict[str, Any]

_TIME = re.compile(r"(?a)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d:\d\d)")
_ID = re.compile(r"(?a)[\w-]{1,200}")
_MOST_SEQ = 10**12

_PROVENANCE = ("author", "origin", "session", "key", "uri", "version")
_PLAIN = (
    "op",
    "subject",
    "predicate",
    "text",
    "target",
    "rectifies",
    "utc_offset",
    "quote",
    "withheld",
    "audience",
    *_PROVENANCE,
)
_WITHHELD_TEXTS = {"text", "metadata", "op", "object", "object_key", "replacing", *_PROVENANCE}
_TIMES = ("at", "valid_from", "valid_to")
_COMMON = {"type", "id", "kind", "seq", "recorded_at", "scope", "trust", "metadata", "sources", "about", "rectifies"}
_COMMON.update(_PROVENANCE, ["importance", "supersedes", "utc_offset", "quote", "withheld", "audience", "by_model"])
_HEADER_FIELDS = {"type", "version", "tenant", "exported_at", "last_seq", "last_recorded_at", "secret", "settings"}
_HEADER_FIELDS |= {"audit_seq", "audit_hash", "audit_days", "audit_pruned_at", "audit_base"}


def time_text(micros: int | None) -> str | None:
    when = times.bound(micros)
    return None if when is None else when.isoformat().replace("+00:00", "Z")


def read_time(text: object, what: str) -> int:
    try:
        if isinstance(text, str) and _TIME.fullmatch(text):
            return times.instant(datetime.fromisoformat(text), what)
    except ValueError:
        pass
    raise InputError(f"{what} can't be {shown(text)}. Write a time such as 2024-03-01T09:30:00Z.")


def object_fields(term: str) -> tuple[str | bool | int | float, values.ObjectType]:
    value = values.decode(term)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z"), "datetime"
    return term[2:] if isinstance(value, date | values.Literal) else value, values.type_of(term)


def entry_of(part: Part, tenant: str, now: int) -> Entry:
    if isinstance(part, Item):
        return {"type": "item", "shelf": part.shelf, "key": part.key, "value": part.value}
    entry = _header(part, tenant, now) if isinstance(part, Head) else _record(part)
    return {field: value for field, value in entry.items() if value is not None}


def _header(head: Head, tenant: str, now: int) -> Entry:
    return {
        "type": HEADER,
        "version": VERSION,
        "tenant": tenant,
        "exported_at": time_text(now),
        "last_seq": head.seq,
        "last_recorded_at": time_text(head.recorded_at),
        "secret": head.secret or None,
        "settings": departures.without(head).settings,
        "audit_seq": head.audit_seq,
        "audit_hash": head.audit_hash or None,
        "audit_days": head.audit_days or None,
        "audit_pruned_at": time_text(head.audit_pruned_at),
        "audit_base": head.audit_base or None,
    }


def _record(record: Record) -> Entry:
    entry: Entry = {"type": "record", "id": record.id, "seq": record.seq, "kind": record.kind}
    entry |= {field: getattr(record, field) for field in _PLAIN[:3]}
    for field in ("object", "replacing"):
        if term := getattr(record, field):
            entry[field], entry[f"{field}_type"] = object_fields(term)
    entry |= {field: time_text(getattr(record, field)) for field in (*_TIMES, "recorded_at")}
    entry |= {field: getattr(record, field) for field in _PLAIN[3:]}
    return entry | {
        "trust": trust.NAMES[record.trust],
        "scope": scopes.decode(record.scope) or None,
        "sources": list(record.sources) or None,
        "supersedes": list(record.supersedes) or None,
        "about": list(record.about) or None,
        "metadata": record.metadata and json.loads(record.metadata),
        "importance": record.importance,
        "by_model": True if record.by_model else None,
    }


def check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise FileError(f"The archive's version can't be {shown(version)}. Export it again.")
    if version > VERSION:
        raise FileError(
            f"The archive has format version {shown(version)}, and this release reads up to {VERSION}. Upgrade Whilom."
        )


class Checker:
    """Takes an archive's entries in order, and checks each by itself and against those before it."""

    def __init__(self) -> None:
        self._head: Head | None = None
        self._seq, self._recorded_at = 0, UNKNOWN
        self._ids: set[str] = set()
        self._keys: set[tuple[str, str]] = set()
        self._items: set[tuple[str, str]] = set()

    def part(self, entry: object) -> Part:
        if not isinstance(entry, dict):
            raise InputError("This is not a JSON object. Give a file as `whilom export` wrote it.")
        entry = {field: value for field, value in entry.items() if value is not None}
        if self._head is None:
            self._head = _read_header(entry)
            return self._head
        if entry.get("type") == "record":
            return self._placed(_read_record(entry), self._head)
        if entry.get("type") == "item":
            return self._item(entry)
        raise InputError(f"An entry here can't have the type {shown(entry.get('type'))}. Export the archive again.")

    def _placed(self, record: Record, head: Head) -> Record:
        if record.id in self._ids:
            raise InputError(f"The id {record.id} is used twice. Remove one of the records.")
        if not self._seq < record.seq <= head.seq:
            raise InputError("seq must rise from record to record, up to the header's last_seq. Restore the order.")
        if not self._recorded_at <= record.recorded_at <= head.recorded_at:
            raise InputError("recorded_at is before the last record's, or after the header's last one. Mend it.")
        for parent in record.parents:
            if parent not in self._ids:
                raise InputError(f"The record cites {parent}, which no earlier record has as its id. Restore that one.")
        if record.key:
            if (record.scope, record.key) in self._keys:
                raise InputError(f"The key {shown(record.key)} is used twice in one scope. Remove it from one record.")
            self._keys.add((record.scope, record.key))
        self._ids.add(record.id)
        self._seq, self._recorded_at = record.seq, record.recorded_at
        return record

    def _item(self, entry: Entry) -> Item:
        _check_fields(entry, {"type", "shelf", "key", "value"}, set())
        if entry["shelf"] not in shelves.ALL:
            raise InputError(f"This release has no shelf {shown(entry['shelf'])}. Upgrade Whilom.")
        item = Item(
            entry["shelf"],
            names.name(entry["key"], "key", limits.NAME_CHARS),
            names.checked(entry["value"], "value", limits.IMPORT_BYTES, blank=True),
        )
        if item[:2] in self._items:
            raise InputError(f"The item {shown(item.key)} is there twice. Remove one.")
        if item.shelf == shelves.UNFINISHED and not isinstance(_parsed(item.value), list):
            raise InputError("An unfinished erasure's value must be a JSON array. Export the archive again.")
        if item.shelf == shelves.UNSEEN and not _is_ids_and_a_count(_parsed(item.value)):
            raise InputError("An unseen item's value must be a list of ids and a count. Export the archive again.")
        if item.shelf == shelves.AUDIT and not _is_under_its_number(item):
            raise InputError("The audit entry's key is not its number. Export the archive again.")
        self._items.add(item[:2])
        return item


def _is_ids_and_a_count(value: object) -> bool:
    match value:
        case [list(ids), int()]:
            return all(isinstance(id, str) for id in ids)
    return False


def _is_under_its_number(item: Item) -> bool:
    """The log is read from one entry's number to the next key, which would otherwise go round for ever."""
    body = _parsed(item.value.partition(" ")[2])
    return bool(re.fullmatch("[0-9]{15}", item.key)) and (
        not isinstance(body, dict) or body.get("seq") == int(item.key)
    )


def _read_header(entry: Entry) -> Head:
    if entry.get("type") != HEADER:
        raise InputError("This is not an archive's header. Give the whole of a file that `whilom export` wrote.")
    check_version(entry.get("version"))
    _check_fields(entry, {"last_seq"}, _HEADER_FIELDS)
    settings = names.checked(entry.get("settings", "{}"), "settings", limits.IMPORT_BYTES)
    if not isinstance(_parsed(settings), dict):
        raise InputError("settings must be the text of a JSON object. Export the archive again.")

    def digits(field: str) -> str:
        if isinstance(text := entry.get(field, ""), str) and re.fullmatch("([0-9a-f]{64})?", text):
            return text
        raise InputError(f"{field} must be 64 hexadecimal digits. Export the archive again.")

    def time(field: str) -> int:
        return read_time(entry[field], field) if field in entry else UNKNOWN

    return Head(
        seq=_count(entry, "last_seq", _MOST_SEQ),
        recorded_at=time("last_recorded_at"),
        secret=digits("secret"),
        settings=settings,
        audit_seq=_count(entry, "audit_seq", _MOST_SEQ),
        audit_hash=digits("audit_hash"),
        audit_days=_count(entry, "audit_days", 365_000),
        audit_pruned_at=time("audit_pruned_at"),
        audit_base=digits("audit_base"),
        format=int(entry["version"]),
    )


def _read_record(entry: Entry) -> Record:
    if (kind := entry.get("kind")) not in get_args(Kind):
        raise InputError(f"This release has no record of the kind {shown(kind)}. Mend it, or upgrade Whilom.")
    traits = TABLE[entry["kind"]]
    _check_fields(entry, {*traits.needs, "id", "seq", "recorded_at", "trust"}, {*_COMMON, *traits.may_have})
    provenance: Any = {field: entry[field] for field in (*_PROVENANCE, "trust", "importance") if field in entry}

    def read(field: str, reader: Callable[..., Any], *limit: int) -> Any:
        return reader(entry[field], field, *limit) if field in entry else None

    subject, predicate = read("subject", names.name), read("predicate", names.name, limits.LABEL_CHARS)
    term = _term(entry, "object")
    record = drafts.blank(entry["kind"], scopes.View().narrowed(entry.get("scope", {})).scope, provenance)._replace(
        id=read("id", _id),
        seq=_count(entry, "seq", _MOST_SEQ),
        op=read("op", names.name, limits.NAME_CHARS),
        # A session's item is the largest record, with its images.
        text=read("text", names.checked, limits.ITEM_CHARS),
        metadata=drafts.metadata_json(entry.get("metadata"), limits.ITEM_CHARS),
        target=read("target", _id),
        rectifies=read("rectifies", _id),
        utc_offset=read("utc_offset", _offset),
        quote=read("quote", _quote),
        withheld=read("withheld", _withheld),
        audience=read("audience", _audience),
        by_model=read("by_model", _flag) or None,
        subject=subject,
        predicate=predicate,
        object=term,
        replacing=_term(entry, "replacing"),
        subject_key=names.entity_key(subject) if subject else "",
        predicate_key=names.predicate_key(predicate) if predicate else "",
        object_key=values.key(term) if term else "",
        sources=_listed(entry, "sources", _id),
        supersedes=_listed(entry, "supersedes", _id),
        about=_listed(entry, "about", names.name),
        **{field: read(field, read_time) for field in (*_TIMES, "recorded_at")},
    )
    if kind == "restriction" and not record.about:
        raise InputError("A restriction needs its subject in about. Export the archive again.")
    if kind == "declaration":
        if record.audience:
            raise InputError("A declaration is for every reader of its scope. Remove its audience.")
        _check_declarations(words.whole(record).text or "")
        _check_declarations(record.text or "")
    if kind == "alias":
        if not values.is_entity(term or " "):
            raise InputError("An alias's object must be a name. Give it the object_type 'entity'.")
        return drafts.alias(record, subject, entry["object"], record.op)
    return _as_claim(record) if kind == "claim" else record


def _check_declarations(text: str) -> None:
    if not isinstance(entries := _parsed(text), list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("A declaration's text must be a JSON array of objects. Export the archive again.")


def _as_claim(record: Record) -> Record:
    if record.op not in ("set", "add", "end", "correct"):
        raise InputError(f"A claim's op can't be {shown(record.op)}. Use set, add, end or correct.")
    start = UNKNOWN if record.valid_from is None else record.valid_from
    end = OPEN if record.valid_to is None else times.unless_endless(record.valid_to)
    times.check_order(start, end)
    if record.op in ("set", "add") and not record.object:
        raise InputError(f"The claim is a {record.op} with no object. Give it one.")
    if record.op == "end" and (start == UNKNOWN or end != OPEN):
        raise InputError("An end has its time in valid_from, and no valid_to. Mend it.")
    if record.replacing and record.op != "correct":
        raise InputError("Only a correction has replacing. Remove it.")
    return record._replace(valid_from=start, valid_to=end)


def _term(entry: Entry, field: str) -> str | None:
    value, kind = entry.get(field), entry.get(f"{field}_type")
    match kind, value:
        case None, None:
            return None
        case ("entity", str()) | ("boolean", bool()):
            return values.encode(value, field)
        case "number", int() | float() if not isinstance(value, bool):
            return values.encode(value, field)
        case "text", str(text):
            return values.encode(values.Literal(text), field)
        case "datetime", _:
            return values.encode(times.to_datetime(read_time(value, field)))
        case "date", str(day):
            return values.encode(times.to_datetime(read_time(f"{day}T00:00:00Z", field)).date())
    raise InputError(f"{field} {shown(value)} doesn't fit {field}_type {shown(kind)}. Mend one of them.")


def _check_fields(entry: Entry, needed: set[str], optional: set[str]) -> None:
    if lacking := needed - entry.keys():
        raise InputError(f"The field {shown(min(lacking))} is missing. Export the archive again.")
    if unknown := entry.keys() - needed - optional:
        raise InputError(f"This entry can't have the field {shown(min(unknown))}. Remove it, or upgrade Whilom.")


def _count(entry: Entry, field: str, most: int) -> int:
    if type(number := entry.get(field, 0)) is not int or not 0 <= number <= most:
        raise InputError(f"{field} can't be {shown(number)}. Give a whole number up to {most:,}.")
    return number


def _id(value: object, what: str) -> str:
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise InputError(f"{what} can't be {shown(value)}. An id has only ASCII letters, digits, - and _.")
    return value


def _flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{what} can't be {shown(value)}. Give true or false.")
    return value


def _offset(value: object, what: str) -> int:
    if type(value) is not int or abs(value) >= 86_400:
        raise InputError(f"{what} can't be {shown(value)}. Give a whole number of seconds, less than a day's.")
    return value


def _quote(value: object, what: str) -> str:
    if not isinstance(value, str) or not quotes.FORM.fullmatch(value):
        raise InputError(f"{what} can't be {shown(value)}. Write it as SOURCE:START:END.")
    return value


def _audience(value: object, what: str) -> str:
    if not (text := names.checked(value, what, limits.TEXT_CHARS)).startswith(audiences.PREFIXES):
        raise InputError(f"{what} can't be {shown(value)}. Write p: or w:, and then the author's name in lower case.")
    return text


def _withheld(value: object, what: str) -> str:
    text = names.checked(value, what, limits.IMPORT_BYTES)
    fields = _parsed(text)
    if not isinstance(fields, dict) or not fields.keys() <= {*_WITHHELD_TEXTS, "about", "valid_to"}:
        raise InputError(f"{what} must be the text of a JSON object of a record's fields. Export the archive again.")
    _listed(fields, "about", names.name)
    for field in fields.keys() & _WITHHELD_TEXTS:
        names.checked(fields[field], f"The withheld {field}", limits.IMPORT_BYTES)
    terms = (fields[field][:2] for field in fields.keys() & {"object", "object_key", "replacing"})
    is_a_claims = fields.get("op", "set") in ("set", "correct") and type(fields.get("valid_to", 0)) is int
    if not is_a_claims or not {"e:", "s:"}.issuperset(terms):
        raise InputError("The withheld part of a claim is malformed. Export the archive again.")
    if not isinstance(_parsed(fields.get("metadata", "{}")), dict):
        raise InputError("The withheld metadata must be the text of a JSON object. Export the archive again.")
    return text


def _listed(entry: Entry, field: str, read: Callable[[object, str], str]) -> tuple[str, ...]:
    if not isinstance(items := entry.get(field, []), list):
        raise InputError(f"{field} can't be {shown(items)}. Give an array.")
    return tuple(dict.fromkeys(read(item, field) for item in drafts.several(items, field))) if items else ()


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
