"""The audit log: a hash chain for each tenant. It holds actors, times, counts and random ids, and no user text."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from json.encoder import encode_basestring_ascii as _quoted
from typing import NamedTuple

from whilom.engine.bookkeeping import open_readers, served_index, shelves
from whilom.engine.bookkeeping.audit_retention import HOUR, Entry, Retention, sealed
from whilom.engine.bookkeeping.served_index import Serving
from whilom.engine.model import times
from whilom.engine.model.errors import FormatError
from whilom.engine.model.records import Head
from whilom.engine.model.results import Result
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer

COPIES = ("copy", "backup", "cypher")
"""Reads that may have disclosed any record. A query can return a name without the id that would trace it."""


class AuditEntry(Result):
    seq: int
    at: datetime
    actor: str | None = None
    action: str
    written: tuple[str, ...] = ()
    served: tuple[str, ...] = ()
    detail: dict[str, int | str] = {}  # noqa: RUF012 - pydantic copies a default
    previous: str
    hash: str


class AuditCheck(Result):
    ok: bool
    entries: int
    dropped: int
    """How many older entries the log says that retention has dropped."""
    head: str
    problem: str | None


class Event(NamedTuple):
    at: int
    actor: str | None
    action: str
    written: Sequence[str] = ()
    served: Sequence[str] = ()
    detail: Mapping[str, int | str] = {}

    @property
    def discloses(self) -> bool:
        return bool(self.served) or self.action in COPIES


class Kept(NamedTuple):
    """What a check knows from outside the store: an earlier head, the time, and any retention that its caller set."""

    head: tuple[int, str]
    now: int
    days: int = 0


def append(tx: Writer, events: Iterable[Event]) -> None:
    events = list(events)
    now, keep = max(event.at for event in events), tx.head().audit_days
    if keep and now >= tx.head().audit_pruned_at + HOUR:
        events += _pruned(tx, now)
    seq, previous, entries = tx.head().audit_seq, tx.head().audit_hash, {}
    for event in events:
        seq += 1
        body = _body(seq, previous, keep, event)
        previous = sealed(event.at, keep, _hash(body))
        entries[_key(seq)] = f"{previous} {body}"
    tx.put_items(shelves.AUDIT, entries)
    tx.put_head(tx.head()._replace(audit_seq=seq, audit_hash=previous))
    if seq % served_index.BATCH < len(events):
        _index(tx, events)


def _index(tx: Writer, latest: Sequence[Event]) -> None:
    """Brings the index up to the head, unless it is far behind. The `latest` entries need no reading."""
    done, first = served_index.progress(tx), tx.head().audit_seq - len(latest) + 1
    earlier = list(_servings(tx, done.through, min(max(first - 1 - done.through, 0), scanning.PAGE)))
    earlier = [entry for entry in earlier if entry.seq < first]
    if (earlier[-1].seq if earlier else done.through) == first - 1:
        for seq, event in enumerate(latest, first):
            earlier.append(Serving(seq, event.served, event.action in COPIES, event.at if event.written else None))
    served_index.add(tx, done, earlier)


def index_more(tx: Writer) -> bool:
    """Indexes a page of a log that came without its index. Returns whether there was one."""
    done = served_index.progress(tx)
    if page := list(_servings(tx, done.through, scanning.PAGE)):
        served_index.add(tx, done, page)
    return bool(page)


def _servings(tx: Reader, after: int, limit: int) -> Iterator[Serving]:
    """It stops at an altered entry, which every search of the log must then meet."""
    for key, stored in tx.items(shelves.AUDIT, after=_key(after), limit=limit).items() if limit else ():
        if (entry := _parsed(stored)) is None or key != _key(entry["seq"]):
            return
        yield _serving(entry)


def _serving(entry: Entry) -> Serving:
    wrote_at = entry["at"] if entry.get("written") else None
    return Serving(entry["seq"], entry.get("served", ()), entry["action"] in COPIES, wrote_at)


def _body(seq: int, previous: str, keep: int, event: Event) -> str:
    """Returns an entry as JSON, without the empty fields. `json.dumps` would take a fifth of a lookup's time."""
    at, actor, action, written, served, detail = event
    body = f'{{"seq":{seq},"previous":{_quoted(previous)},"at":{at},"keep":{keep}'
    if actor:
        body += f',"actor":{_quoted(actor)}'
    body += f',"action":{_quoted(action)}'
    if written:
        body += f',"written":[{",".join(map(_quoted, written))}]'
    if served:
        body += f',"served":[{",".join(map(_quoted, served))}]'
    if detail:
        body += f',"detail":{json.dumps(detail, separators=(",", ":"))}'
    return body + "}"


def _pruned(tx: Writer, now: int) -> list[Event]:
    """Drops the oldest entries. The entry that says so proves how old the last of them was."""
    cutoff = now - tx.head().audit_days * times.DAY
    old = _older_than(tx, cutoff)
    base = old[-1]["hash"] if old else tx.head().audit_base
    tx.put_items(shelves.AUDIT, dict.fromkeys(_key(entry["seq"]) for entry in old))
    served_index.drop(tx, map(_serving, old))
    tx.put_head(tx.head()._replace(audit_pruned_at=now, audit_base=base))
    open_readers.drop_before(tx, cutoff)
    if not old:
        return []
    proof = {f"last_{field}": old[-1][field] for field in ("at", "keep", "digest") if "keep" in old[-1]}
    return [Event(now, None, "prune", detail={"through": old[-1]["seq"], "hash": base, **proof})]


def _older_than(tx: Reader, cutoff: int) -> list[Entry]:
    old: list[Entry] = []
    base, following = tx.head().audit_base, None
    for _, stored in scanning.items(tx, shelves.AUDIT):
        entry = _parsed(stored)
        # It stops at a break in the chain, which is evidence.
        if entry is None or entry["previous"] != base or entry["at"] >= cutoff:
            following = entry
            break
        old.append({field: entry[field] for field in entry.keys() - {"written", "detail", "previous"}})
        base = entry["hash"]
    # The age of a format 1 entry can't be proved, so the last one stays to show why, until a newer one goes too.
    if old and "keep" not in old[-1] and (following is None or "keep" in following):
        old.pop()
    return old


def head(tx: Reader) -> str:
    return f"{tx.head().audit_seq}:{tx.head().audit_hash}"


def passed_through(tx: Reader, earlier: Head) -> bool:
    """Whether the log holds the entry that is the last in this head."""
    key = _key(earlier.audit_seq)
    return tx.items(shelves.AUDIT, [key]).get(key, "").startswith(f"{earlier.audit_hash} ")


def entries(tx: Reader, after: int, limit: int) -> list[AuditEntry]:
    return _checked(tx.items(shelves.AUDIT, after=_key(after), limit=limit))


def numbered(tx: Reader, seqs: Collection[int]) -> list[AuditEntry]:
    """Those of these entries that the log still holds."""
    return _checked(tx.items(shelves.AUDIT, list(map(_key, seqs)))) if seqs else []


def _checked(items: Mapping[str, str]) -> list[AuditEntry]:
    found = []
    for key, stored in items.items():
        if (entry := _parsed(stored)) is None:
            raise FormatError(f"Audit entry {key.lstrip('0')} has been altered. Run `whilom audit verify`.")
        found.append(AuditEntry.model_validate(entry | {"at": times.to_datetime(entry["at"])}))
    return found


def dropped(tx: Reader) -> int:
    """How many entries have gone from the log's beginning."""
    first = next(iter(tx.items(shelves.AUDIT, limit=1)), "")
    return int(first) - 1 if first.isdigit() else tx.head().audit_seq


def walk(tx: Reader, after: int = 0) -> Iterator[AuditEntry]:
    while page := entries(tx, after, scanning.PAGE):
        yield from page
        # A tampered entry may give an earlier number than the one that it is kept under.
        after = max(page[-1].seq, after + len(page))


def check(tx: Reader, kept: Kept | None) -> AuditCheck:
    problem = _first_problem(tx, kept)
    gone = dropped(tx)
    held = tx.head().audit_seq - gone
    return AuditCheck(ok=problem is None, entries=held, dropped=gone, head=head(tx), problem=problem)


def problem_at(tx: Reader, seq: int) -> str | None:
    """Checks only one entry, and its links to those beside it. One that retention has dropped has no problem."""
    wanted = range(max(seq - 1, dropped(tx) + 1), min(seq + 1, tx.head().audit_seq) + 1)
    stored, previous = tx.items(shelves.AUDIT, list(map(_key, wanted))), None
    for number in wanted:
        entry = _parsed(stored.get(_key(number), ""))
        if entry is None or entry["seq"] != number or previous not in (None, entry["previous"]):
            return f"Entry {number} is missing, or has been altered."
        previous = entry["hash"]
    return None


def _first_problem(tx: Reader, kept: Kept | None) -> str | None:
    began: tuple[int, str] | None = None
    last = (0, "")
    kept_found = kept is None
    retention = Retention(tx.head().audit_days, kept and kept.head)
    for key, stored in scanning.items(tx, shelves.AUDIT):
        entry = _parsed(stored)
        if entry is None or key != _key(entry["seq"]):
            return f"Entry {key.lstrip('0')} has been altered."
        link = entry["seq"] - 1, entry["previous"]
        if began is None:
            began = link
        elif link[0] != last[0]:
            return f"Entry {last[0] + 1} is missing."
        elif link != last:
            return f"Entry {last[0]} has been altered: the next one doesn't follow from it."
        last = entry["seq"], entry["hash"]
        kept_found = kept_found or (kept is not None and kept.head in (link, last))
        retention.follow(entry)
    should_begin = retention.last_dropped()
    if (began or (0, "")) != should_begin:
        return f"Entry {should_begin[0] + 1} is missing, or has been altered."
    if last != (tx.head().audit_seq, tx.head().audit_hash) or (tx.head().seq and not last[0]):
        return f"The log ends at entry {last[0]}, which is not its head: the newest entries are missing or altered."
    if kept and not kept_found and kept.head != last:
        if kept.head[0] < should_begin[0]:
            return f"The kept head, at entry {kept.head[0]}, is older than the retained log. Give a later one."
        return f"The kept head, at entry {kept.head[0]}, is not in this log: it has been cut short or rewritten."
    return retention.problem() or (retention.problem_since(kept.now, kept.days) if kept else None)


def _parsed(stored: str) -> Entry | None:
    """Parses a stored entry. Returns None if it doesn't match its own hash."""
    claimed, _, body = stored.partition(" ")
    try:
        entry = json.loads(body)
    except ValueError:
        return None
    if not (isinstance(entry, dict) and {"seq", "previous", "at", "action"} <= entry.keys()):
        return None
    digest = _hash(body)
    actual = sealed(entry["at"], entry["keep"], digest) if "keep" in entry else digest
    return entry | {"hash": actual, "digest": digest} if actual == claimed else None


def _hash(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()


def _key(seq: int) -> str:
    return f"{seq:015d}"
