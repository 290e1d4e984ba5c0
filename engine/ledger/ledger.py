"""Stores drafts as records, and keeps the facts in step with them. Every new record goes through here."""

import secrets
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from whilom.engine.bookkeeping import jobs
from whilom.engine.ledger import admission, conformity, defaults, idempotency, modes, new_versions, versions
from whilom.engine.ledger.guard import Guard
from whilom.engine.ledger.modes import Mode
from whilom.engine.model import audiences, scopes, trust, turns
from whilom.engine.model.errors import NotFoundError, shown
from whilom.engine.model.records import Record, State, new_id
from whilom.engine.model.scopes import View
from whilom.engine.model.trust import STANDARD, UNTRUSTED
from whilom.engine.naming.resolving import Resolved
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import restriction
from whilom.engine.privacy.minimisation import Filtered, WriteFilter
from whilom.engine.quarantine import corroboration
from whilom.engine.timeline import incremental, lineage, rebuild
from whilom.engine.timeline.slots import Slots
from whilom.engine.timeline.visibility import Visibility

# Drafts are stored this many at a time, which bounds a large import's memory.
_PAGE = 5_000


class Written(NamedTuple):
    """What became of one draft."""

    record: Record
    duplicate: bool
    """Its idempotency key, or that version of its text, was known, and `record` is the earlier one."""
    scrubbed: Mapping[str, int] = MappingProxyType({})
    """How many of each kind of thing the write filter took out of its draft."""
    quarantine_reason: str | None = None
    """Why it was stored as untrusted, if it was."""
    similar: Sequence[Resolved] = ()
    """Its new names that resemble known ones. They are looked up only for a write that is reported to its caller."""


class Caller(NamedTuple):
    """Who reads or writes: the tenant, the scopes in view, and the name for the audit log."""

    tenant: str
    view: View
    actor: str | None


class Ledger:
    """The writes of one transaction. They share one recorded time."""

    def __init__(
        self, tx: Writer, caller: Caller, clock: int, *, write_filter: WriteFilter, guard: Guard | None = None
    ) -> None:
        self.tx, self.caller, self.view = tx, caller, caller.view
        self.write_filter, self.guard = write_filter, guard
        head = tx.head()
        self.now = max(clock, head.recorded_at)
        if not head.secret:
            tx.put_head(head._replace(secret=secrets.token_hex(32)))
        self.written: list[str] = []
        """The ids of the records stored so far."""
        self.detail: dict[str, int | str] = {}
        """With `written`, what the audit log says of this transaction."""
        self.difference = rebuild.Difference()
        """The facts added and removed so far."""
        self.reports_facts = guard is None or guard.may_read
        """Whether the caller may be shown `difference`."""
        self._seq = head.seq
        self._pending: list[Record] = []
        self._by_id: dict[str, Record] = {}
        self._by_key: dict[tuple[str, str], Record] = {}
        self._stored_as: dict[str, str] = {}
        """For each draft that was a repeat, the id of the earlier record."""
        self._offered: set[str] = set()
        self._restated: dict[str, Record] = {}
        """The records whose state the current write has changed."""

    def write(self, drafts: Sequence[Record], mode: Mode = modes.DIRECT) -> list[Written]:
        """Stores the drafts in order, and returns what became of each. A draft may cite an earlier one."""
        if self.guard is None:
            return self._write(drafts, mode)
        admitted = self.guard.admit(self.tx, drafts, self._offered)
        earlier, self.difference = self.difference, rebuild.Difference()
        results = self._write(admitted, mode)
        self.guard.check([result.record for result in results], self.difference, self._offered)
        earlier.follow_with(self.difference)
        self.difference = earlier
        return results

    def offer(self, draft: Record) -> Written:
        """Writes a draft in its own scope, though its sources have more labels. It lands in quarantine."""
        self._offered.add(draft.id)
        return self.write([draft._replace(trust=UNTRUSTED)])[0]

    def filtered(self, draft: Record) -> tuple[Record, dict[str, int]]:
        """The draft as the write filter leaves it, and how many of each kind of thing it took out. Stores nothing.

        It raises if the draft would be refused, as one with a value that its declaration doesn't list would.
        """
        clean, removed = self.write_filter.applied(self.tx, draft)
        conformity.check(self.tx, clean := conformity.typed(self.tx, clean))
        return clean, removed

    def reserve(self, count: int) -> int:
        """Takes `count` sequence numbers for a bulk import, and returns the first."""
        self._seq += count
        self.tx.put_head(self.tx.head()._replace(seq=self._seq, recorded_at=self.now))
        return self._seq - count + 1

    def _write(self, drafts: Sequence[Record], mode: Mode) -> list[Written]:
        self._restated = {}
        results = []
        for first in range(0, len(drafts), _PAGE):
            results += self._write_page(drafts[first : first + _PAGE], mode)
        new = [result.record for result in results if not result.duplicate]
        new += new_versions.follow(self.tx, [*new, *self._restated.values()], self._write_consequences)
        self.written += [record.id for record in new]
        self._keep_restrictions([*new, *self._restated.values()], mode)
        before = dict(self._restated)
        for record in new if mode.corroborates else ():
            if record.trust < STANDARD:
                self._corroborate(self._restated.get(record.id, record), before=record.seq)
        if self._restated != before:
            self._keep_restrictions([r for r in self._restated.values() if r != before.get(r.id)], mode)
        if changed := self._restated:
            results = [result._replace(record=changed.get(result.record.id, result.record)) for result in results]
        return results

    def _keep_restrictions(self, changed: Sequence[Record], mode: Mode) -> None:
        for record in restriction.follow(self.tx, changed, self.difference, mode.surveyed):
            self._restated[record.id] = record

    def _write_consequences(self, drafts: Sequence[Record]) -> list[Record]:
        """Stores what follows from a write, whatever the writer's scope, less what the write filter refuses."""
        admitted = [draft for draft in drafts if Filtered().admit(self.filtered, 0, draft)]
        view, self.view = self.view, View(everything=True)
        try:
            return [result.record for result in self._write_page(admitted, Mode())] if admitted else []
        finally:
            self.view = view

    def _write_page(self, drafts: Sequence[Record], mode: Mode) -> list[Written]:
        filtered = [self.write_filter.applied(self.tx, draft) for draft in drafts]
        self._look_up([draft for draft, _ in filtered])
        grouped = mode.groups_aliases and all(map(_is_plain_alias, drafts))
        results = []
        for draft, removed in filtered:
            result = self._admit(draft, mode)
            if not (result.duplicate or grouped):
                self._store(result.record, draft.trust)
            results.append(result._replace(scrubbed=removed) if removed else result)
        if grouped:
            self._store_aliases([result.record for result in results if not result.duplicate])
        self._flush()
        return results

    def _look_up(self, drafts: Sequence[Record]) -> None:
        """Loads the records that the drafts cite, and those that have their keys."""
        parents = {self._stored_as.get(parent, parent) for draft in drafts for parent in draft.parents}
        self._by_id = {record.id: record for record in self.tx.records("id", parents)} if parents else {}
        keys = {draft.key for draft in drafts if draft.key}
        keyed = self.tx.records("key", keys, scopes=None if parents else [self.view.scope]) if keys else []
        self._by_key = {(record.scope, record.key or ""): record for record in keyed}

    def _admit(self, draft: Record, mode: Mode) -> Written:
        """Makes a record of a draft and checks it, or finds the record that it repeats."""
        record = conformity.typed(self.tx, self._with_lineage(draft, mode) if draft.parents else draft)
        if record.key and (earlier := self._by_key.get((record.scope, record.key))):
            if mode.compares_repeats:
                as_now = conformity.typed(self.tx, earlier)
                idempotency.check_repeats(self._with_audience(record, draft.trust), as_now, self.view)
            return self._as_repeat(draft, earlier)
        if record.version and (earlier := versions.repeated(self.tx, self._with_audience(record, draft.trust))):
            return self._as_repeat(draft, earlier)

        if record.kind == "alias" and record.op is None:
            record = defaults.with_alias_kind(self._flushed(), record)
        record = self._placed(self._with_audience(record, draft.trust))
        admission.check(self.tx.head(), [record])
        if mode.checks_declarations:
            conformity.check(self.tx, record)
        if mode.refuses_wider_ends and admission.may_aim_wider(record):
            admission.check_not_wider(self._flushed(), self.view, record)
        if record.key:
            self._by_key[record.scope, record.key] = record
        return Written(record, False, quarantine_reason=self._why_untrusted(draft) if record.trust < STANDARD else None)

    def _as_repeat(self, draft: Record, earlier: Record) -> Written:
        self._stored_as[draft.id] = earlier.id
        self._by_id.setdefault(earlier.id, earlier)
        return Written(earlier, True)

    def _store(self, record: Record, own_trust: int) -> None:
        """Stores a record, with all that follows from it. `own_trust` is its draft's, before its sources lowered it."""
        if record.kind == "alias":
            self._store_aliases([record])
        elif record.kind == "declaration":
            self._store_rereading([record])
        elif record.kind == "retraction":
            self._store_retraction(record)
        elif record.kind == "release":
            self._store_release(record)
        else:
            self._pending.append(record)
        self._by_id[record.id] = record
        if record.trust < STANDARD <= own_trust and self._rests_on_releases(record):
            self._release(Record(new_id(), "release", scope=record.scope, op=lineage.DERIVATION, target=record.id))

    def _why_untrusted(self, draft: Record) -> str:
        if draft.id in self._offered:
            return "it is offered to other readers"
        if draft.trust >= STANDARD:
            return "one of its sources is untrusted"
        return "it is tool output or web content" if turns.from_outside(draft) else "it was written as untrusted"

    def _with_audience(self, record: Record, own_trust: int) -> Record:
        """Sets who it is private to. Its own trust decides, so that releasing a source doesn't publish it."""
        if record.id in self._offered or (record.kind == "claim" and record.audience is None):
            return record
        sources = [self._by_id[id] for id in record.sources]
        return record._replace(audience=audiences.of(record._replace(trust=own_trust), sources, self.view.author))

    def _with_lineage(self, draft: Record, mode: Mode) -> Record:
        """Gives it the labels of all its sources, and no more trust than the least trusted of them."""
        sources = list({(source := self._parent(id)).id: source for id in draft.sources}.values())
        scope = scopes.union(draft.scope, (source.scope for source in sources))
        record = draft._replace(
            sources=tuple(source.id for source in sources),
            scope=draft.scope if draft.id in self._offered else scope,
            trust=min([draft.trust, *(source.trust for source in sources)]),
        )
        if draft.target:
            return self._with_target(record, self._parent(draft.target), mode)
        if any(source.state.withdrawn_at is not None for source in sources):
            record = record._replace(state=State(withdrawn_at=self.now))
        return record

    def _parent(self, id: str) -> Record:
        if record := self._by_id.get(self._stored_as.get(id, id)):
            return record
        raise missing(id)

    def _with_target(self, retraction: Record, target: Record, mode: Mode) -> Record:
        if not (self.view.sees(target.scope) and Visibility(self.view).serves(target)):
            raise missing(target.id)
        admission.check_target(retraction, target, lifts_restrictions=mode.lifts_restrictions)
        return retraction._replace(target=target.id, scope=target.scope)

    def _placed(self, draft: Record) -> Record:
        self._seq += 1
        # A release or a retraction that the ledger adds may cite records that were never loaded. It needs no times.
        sources = [self._by_id[id] for id in draft.sources] if draft.sources and not draft.target else ()
        return defaults.placed(draft, sources, self._seq, self.now, self.view, self._flushed)

    def _store_rereading(self, records: Sequence[Record]) -> None:
        """Stores aliases or declarations, which change how stored claims are read."""
        self._flush()
        with rebuild.changing(self.tx, records, self.difference):
            self._pending += records
            self._flush()

    def _store_aliases(self, aliases: Sequence[Record]) -> None:
        self._store_rereading(aliases)
        if self.tx.records("kind", ["release"], limit=1):
            for alias in aliases:
                self._undo_false_corroborations(alias)

    def _undo_false_corroborations(self, alias: Record) -> None:
        """Retracts the releases that rested on two authors whom this alias shows to be one.

        Each retraction cites the alias, so that erasing the alias brings the release back.
        """
        releases = corroboration.unmasked(self.tx, alias)
        for release in releases:
            draft = Record(new_id(), "retraction", scope=release.scope, target=release.id, sources=(alias.id,))
            self._store_retraction(self._placed(draft))
            self.written.append(draft.id)
        self._corroborate_again(releases)

    def _store_retraction(self, retraction: Record) -> None:
        self._pending.append(retraction)
        self._flush()
        changed = lineage.restated(self.tx, [retraction.target or ""])
        stale = [record for record in changed if record.state.withdrawn_at is not None]
        untrusted = {record.id for record in stale if record.trust < STANDARD}
        broken = corroboration.broken(self.tx.reach(untrusted, down=True), untrusted) if untrusted else []
        self._restate(changed)
        jobs.drop(self.tx, stale, gone=False)
        self._corroborate_again(broken)

    def _store_release(self, release: Record) -> None:
        self._pending.append(release)
        self._flush()
        self._restate(changed := lineage.restated(self.tx, [release.target or ""]))
        for record in changed:
            if record.kind == "alias":
                self._undo_false_corroborations(record)

    def _restate(self, changed: Sequence[Record]) -> None:
        rebuild.restate(self.tx, changed, self.difference)
        self._by_id |= (by_id := {record.id: record for record in changed})
        self._restated |= by_id

    def _release(self, draft: Record) -> None:
        """Stores a release that follows from a write, whatever the writer's scope."""
        self._store_release(self._placed(draft))
        self.written.append(draft.id)

    def _rests_on_releases(self, record: Record) -> bool:
        """Whether it is untrusted only for sources that have since been released.

        An alias is left to a reviewer, since restrictions follow aliases and in turn suspend releases.
        """
        inherits = record.kind not in ("alias", "declaration") and record.target is None
        return inherits and all(trust.effective(self._by_id[id]) >= STANDARD for id in record.sources)

    def _corroborate(self, arrival: Record, before: int = 0) -> None:
        """Releases an untrusted record if enough independent authors have said the same."""
        count = corroboration.is_eligible(arrival) and corroboration.needed(self.tx.head())
        if count and (release := corroboration.release_for(self.tx, arrival, count, self.caller.actor, before=before)):
            self._release(release)

    def _corroborate_again(self, broken: Sequence[Record]) -> None:
        for arrival in corroboration.arrivals_of(self.tx, broken).values() if broken else ():
            self._corroborate(arrival)

    def _flushed(self) -> Reader:
        self._flush()
        return self.tx

    def _flush(self) -> None:
        """Sends the pending records to the store, with the names and facts that they change."""
        records, self._pending = self._pending, []
        if not records:
            return
        head, kinds = self.tx.head(), {record.kind for record in records}
        self.tx.put_head(
            head._replace(
                seq=records[-1].seq,
                recorded_at=self.now,
                has_aliases=head.has_aliases or "alias" in kinds,
                has_restrictions=head.has_restrictions or "restriction" in kinds,
                has_private=head.has_private or any(map(audiences.is_private_claim, records)),
            )
        )
        slots = Slots(self.tx)
        claims = [record for record in records if record.kind == "claim" and slots.visibility.counts(record)]
        if slots.has_declarations:
            # So that one query has the declared names too.
            slots.learn(claims)
        adopted = slots.spelling.adopt(self.tx, records)
        # A name that only quarantined records have used is in no claim that counts, so it is new too.
        extension = incremental.extended(slots, claims, adopted)
        states = extension.difference.states
        self.tx.add_records([r._replace(state=states.pop(r.id)) if r.id in states else r for r in records])
        self._apply(extension.difference)
        if extension.waiting or extension.untyped:
            self._apply(incremental.completed(self.tx, extension))

    def _apply(self, difference: rebuild.Difference) -> None:
        difference.apply(self.tx)
        self.difference.note(difference.removed, difference.added)


def missing(id: str) -> NotFoundError:
    """The error for an id that doesn't exist, and equally for one that the caller may not see."""
    return NotFoundError(
        f"There is no record {shown(id)} here. It was erased, or the id, the tenant or the scope is wrong."
    )


def _is_plain_alias(draft: Record) -> bool:
    """Whether it is an alias that can be admitted without reading the aliases before it."""
    return draft.kind == "alias" and draft.op is not None and not draft.parents
