"""The audit log: a hash chain for each tenant. It holds actors, times, counts and random ids, and no user text."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from json.encoder import encode_basestring_ascii as _quoted
from typing import Any, NamedTuple

from whilom.engine import scanning, times
from whilom.engine.errors import FormatError
from whilom.engine.ports import Reader, Writer
from whilom.engine.proofs import AuditCheck, AuditEntry
from whilom.engine.records import Head

SHELF = "audit"

_PRUNE_EVERY = times.DAY // 24


class Event(NamedTuple):
    at: int
    actor: str | None
    action: str
    written: Sequence[str] = ()
    served: Sequence[str] = ()
    detail: Mapping[str, int | str] = {}


def append(tx: Writer, events: Iterable[Event]) -> None:
    events = list(events)
    now = max(event.at for event in events)
    if tx.head().audit_days and now >= tx.head().audit_pruned_at + _PRUNE_EVERY:
        events += _pruned(tx, now)
    seq, previous, entries = tx.head().audit_seq, tx.head().audit_hash, {}
    for event in events:
        seq += 1
        body = _body(seq, previous, event)
        previous = _hash(body)
        entries[_key(seq)] = f"{previous} {body}"
    tx.put_items(SHELF, entries)
    tx.put_head(tx.head()._replace(audit_seq=seq, audit_hash=previous))


def _body(seq: int, previous: str, event: Event) -> str:
    """JSON, without the empty fields. `json.dumps` would take a fifth of a lookup's time."""
    at, actor, action, written, served, detail = event
    body = f'{{"seq":{seq},"previous":{_quoted(previous)},"at":{at}'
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
    """Drops the oldest entries. The entry that says so is how a check tells this from tampering."""
    cutoff, base = now - tx.head().audit_days * times.DAY, tx.head().audit_base
    dropped: list[str] = []
    for key, stored in scanning.items(tx, SHELF):
        entry = _parsed(stored)
        # It stops at a break in the chain, which is evidence.
        if entry is None or entry["previous"] != base or entry["at"] >= cutoff:
            break
        dropped.append(key)
        base = entry["hash"]
    tx.put_items(SHELF, dict.fromkeys(dropped))
    tx.put_head(tx.head()._replace(audit_pruned_at=now, audit_base=base))
    return [Event(now, None, "prune", detail={"through": int(dropped[-1]), "hash": base})] if dropped else []


def head(tx: Reader) -> str:
    return f"{tx.head().audit_seq}:{tx.head().audit_hash}"


def passed_through(tx: Reader, earlier: Head) -> bool:
    """Whether the log holds the entry that is the last in this head."""
    key = _key(earlier.audit_seq)
    return tx.items(SHELF, [key]).get(key, "").startswith(f"{earlier.audit_hash} ")


def entries(tx: Reader, after: int, limit: int) -> list[AuditEntry]:
    found = []
    for key, stored in tx.items(SHELF, after=_key(after), limit=limit).items():
        if (entry := _parsed(stored)) is None:
            raise FormatError(f"Audit entry {key.lstrip('0')} has been altered. Run `whilom audit verify`.")
        found.append(AuditEntry.model_validate(entry | {"at": times.to_datetime(entry["at"])}))
    return found


def walk(tx: Reader) -> Iterator[AuditEntry]:
    after = 0
    while page := entries(tx, after, scanning.PAGE):
        yield from page
        # A tampered entry may give an earlier number than the one that it is kept under.
        after = max(page[-1].seq, after + len(page))


def check(tx: Reader, kept_head: tuple[int, str] | None) -> AuditCheck:
    problem = _first_problem(tx, kept_head)
    first = next(iter(tx.items(SHELF, limit=1)), "")
    dropped = int(first) - 1 if first.isdigit() else tx.head().audit_seq
    kept = tx.head().audit_seq - dropped
    return AuditCheck(ok=problem is None, entries=kept, dropped=dropped, head=head(tx), problem=problem)


def _first_problem(tx: Reader, kept_head: tuple[int, str] | None) -> str | None:
    began: tuple[int, str] | None = None
    last = should_begin = (0, "")
    kept_found = kept_head is None
    for key, stored in scanning.items(tx, SHELF):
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
        kept_found = kept_found or kept_head in (link, last)
        if entry["action"] == "prune":
            should_begin = entry["detail"]["through"], entry["detail"]["hash"]
    if (began or (0, "")) != should_begin:
        return f"Entry {should_begin[0] + 1} is missing, or has been altered."
    if last != (tx.head().audit_seq, tx.head().audit_hash) or (tx.head().seq and not last[0]):
        return f"The log ends at entry {last[0]}, which is not its head: the newest entries are missing or altered."
    if kept_head and not kept_found and kept_head != last:
        if kept_head[0] < should_begin[0]:
            return f"The kept head, at entry {kept_head[0]}, is older than the retained log. Give a later one."
        return f"The kept head, at entry {kept_head[0]}, is not in this log: it has been cut short or rewritten."
    return None


def _parsed(stored: str) -> dict[str, Any] | None:
    """None if it doesn't match its own hash."""
    digest, _, body = stored.partition(" ")
    try:
        entry = json.loads(body) if digest == _hash(body) else None
    except ValueError:
        return None
    is_entry = isinstance(entry, dict) and {"seq", "previous", "at", "action"} <= entry.keys()
    return entry | {"hash": digest} if isinstance(entry, dict) and is_entry else None


def _hash(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()


def _key(seq: int) -> str:
    return f"{seq:015d}"
