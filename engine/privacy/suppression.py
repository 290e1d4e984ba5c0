"""People whose data no write may bring back. They are known only by keyed hashes of their names."""

import copy
import hmac
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, cast, get_args

from whilom.engine.bookkeeping import revisions, shelves
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.model import names, scopes, values, words
from whilom.engine.model.errors import WithheldError
from whilom.engine.model.import_rows import Row
from whilom.engine.model.records import Head, Record
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import cuts, findings, forms, mentions
from whilom.engine.privacy.accounts import user_of
from whilom.engine.privacy.forms import Form, Forms, Kind
from whilom.engine.privacy.identity import Identity
from whilom.engine.timeline import rewriting

# A key on the shelf is `WHOLE:f:WORDS:FORMS`: the name's hash, its length in words, and each form's kind and hash.

_SALT = "suppressed"
"""Part of every stored hash, to keep them apart from the tenant's other keyed hashes."""
_FORM_DIGITS = 24
_MOST_SEEKS = 200
# Format 1 kept `WHOLE:CUT:PIECES:HASH`, the hash of a name that was cut into pieces by one of these.
_CUTS = {"w": words.WORD, "s": rf"{words.WORD}|[^\w\s.,'-]", "a": rf"{words.WORD}|\S"}


def keyed(tx: Reader, *parts: str) -> str:
    """A hash that nobody can test a guess against without the tenant's secret."""
    return _keyed(tx.head().secret, *parts)


def _keyed(secret: str, *parts: str) -> str:
    return hmac.digest(secret.encode(), "\0".join(parts).encode(), "sha256").hex()[:40]


def whole_hash(tx: Reader, name: str, scope: str) -> str:
    return keyed(tx, _SALT, names.entity_key(name), scope)


def whole_hashes(tx: Reader, name: str, scope: str) -> tuple[str, ...]:
    """Every hash under which the name may be stored, by this format or by format 1."""
    keys = {*names.with_stops(names.entity_key(name)), names.spelt_key(names.ENTITY, name)}
    return tuple(keyed(tx, _SALT, key, scope) for key in keys)


def hashes(tx: Reader, who: Identity) -> list[str]:
    """One for each name, label, address and number that is theirs alone."""
    known = [(name.spelling, name.scope) for name in who.names if not forms.is_anothers(name.scope, who.home)]
    known += [(name, who.home) for name in (*who.users, *who.contacts)]
    return list(dict.fromkeys(filter(None, (_hashed(tx, who, *name) for name in known))))


def _hashed(tx: Reader, who: Identity, name: str, scope: str) -> str | None:
    own: list[tuple[str, Kind]] = [*forms.of_name(name, exact=name in who.users), (f"u:{name}", "user")]
    sure = {
        f"{kind}={keyed(tx, _SALT, scope, key)[:_FORM_DIGITS]}"
        for key, kind in own
        if kind != "part" and (form := who.get(key, scope)) and form.sure
    }
    length = 0 if forms.is_contact(name) else len(forms.parts_of(name))
    return f"{whole_hash(tx, name, scope)}:f:{length}:{','.join(sorted(sure))}" if sure else None


def suppress(tx: Writer, hashed: Collection[str]) -> None:
    if hashed:
        tx.put_items(shelves.SUPPRESSED, dict.fromkeys(hashed, ""))
        rewriting.revise(tx)


def lift(tx: Writer, name: str, scope: str) -> bool:
    wholes = whole_hashes(tx, name, scope)
    # In format 1, a key may be the whole name's hash alone.
    held = [*tx.items(shelves.SUPPRESSED, wholes), *(hashed for whole in wholes for hashed in _starting(tx, whole))]
    tx.put_items(shelves.SUPPRESSED, dict.fromkeys(held))
    rewriting.revise(tx)
    return bool(held)


def _starting(tx: Reader, start: str) -> Iterator[str]:
    """The stored hashes that start so, and go on."""
    after = start
    while page := list(tx.items(shelves.SUPPRESSED, after=after, limit=8)):
        yield from (hashed for hashed in page if hashed.startswith(start))
        if not (after := page[-1]).startswith(start):
            return


class Suppressed(Forms):
    """The tenant's suppressed names, or else those that have these hashes. It is false if there are none."""

    def __init__(self, tx: Reader, hashed: Iterable[str] | None = None) -> None:
        super().__init__()
        self._secret = tx.head().secret
        self._whole: set[str] = set()
        self._kinds: dict[str, Kind] = {}
        self._runs: set[str] = set()
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self.take_in((key for key, _ in scanning.items(tx, shelves.SUPPRESSED)) if hashed is None else hashed)

    def take_in(self, hashed: Iterable[str]) -> None:
        for entry in hashed:
            whole, *rest = entry.split(":")
            self._whole.add(whole)
            match rest:
                case ["f", length, listed] if length.isdigit():
                    self.longest = max(self.longest, int(length))
                    pairs = (form.partition("=") for form in listed.split(","))
                    self._kinds |= {digest: cast(Kind, kind) for kind, _, digest in pairs if kind in get_args(Kind)}
                case [cut, length, run] if cut in _CUTS and length.isdigit() and length != "0":
                    self._lengths[cut].add(int(length))
                    self._runs.add(run)

    def __bool__(self) -> bool:
        return bool(self._whole)

    def get(self, key: str, scope: str) -> Form | None:
        for within in reversed(scopes.visible_from(scope)):
            if kind := self._kinds.get(_keyed(self._secret, _SALT, within, key)[:_FORM_DIGITS]):
                return Form(kind, home=within)
        return super().get(key, scope)

    def has(self, keys: Iterable[str], visible: Collection[str]) -> bool:
        """Whether one is the key of a suppressed name as a whole."""
        spelt = (spelling for key in keys for spelling in names.with_stops(key))
        return any(_keyed(self._secret, _SALT, key, within) in self._whole for key in spelt for within in visible)

    def left_of(self, draft: Record) -> Record | None:
        """The draft without its sure mentions. None if it would be a suppressed person's, or nothing is left."""
        finding = findings.examine(draft, self._with_format_1_names(draft))
        if finding.reason is None:
            return draft
        left = None if finding.theirs else cuts.applied(draft, finding.sure)
        has_lost_its_value = left and draft.object and not left.object
        return None if has_lost_its_value else left and left._replace(key=None if "key" in finding.sure else draft.key)

    def admitted(self, draft: Record) -> Record:
        if left := self.left_of(draft):
            return left
        raise WithheldError(
            "This is the data of someone who was erased and is suppressed, so nothing was stored. "
            "Leave them out, or lift that with unsuppress()."
        )

    def _with_format_1_names(self, draft: Record) -> Forms:
        """Those hashes find only a name as it was spelt, which then gives its forms."""
        if not self._runs:
            return self
        known = copy.copy(self)
        known._held = {}
        for text in words.texts(draft):
            for name, within in self._runs_in(text, scopes.visible_from(draft.scope)):
                known.add([*forms.of_name(name), (f"u:{name}", "user")], within, within, sure=True)
                known.add([(f"u:{text}", "user")] if words.plain(text) == name else [], within, within, sure=True)
                known.longest = max(known.longest, len(forms.parts_of(name)))
        return known

    def _runs_in(self, text: str, visible: Collection[str]) -> Iterator[tuple[str, str]]:
        plain = words.plain(text)
        for cut, lengths in self._lengths.items():
            found = list(re.finditer(_CUTS[cut], plain)) if cut != "a" or "@" in plain else []
            pieces = [piece[0] for piece in found]
            for length in lengths:
                for first in range(len(pieces) - length + 1):
                    for within in visible:
                        if _keyed(self._secret, _SALT, cut, within, *pieces[first : first + length]) in self._runs:
                            yield plain[found[first].start() : found[first + length - 1].end()], within

    def user_of(self, record: Record) -> str | None:
        """The record's `user` label, if that is one of these."""
        return user if (user := user_of(record)) and self.get(f"u:{user}", record.scope) else None

    def name_in(self, record: Record) -> tuple[str, str] | None:
        """One of these names as a record spells it, with the scope in which it holds."""
        text = record.text or ""
        mentioned = (text[hit.start : hit.end] for hit in mentions.hits(text, record.scope, self))
        for name in (self.user_of(record), record.author, *record.names().values(), *mentioned):
            if name and (form := self.of_whole(name, record.scope) or self.get(f"u:{name}", record.scope)):
                return name, form.home
        return None

    def rows(self, rows: Sequence[Row], scope: str) -> list[Row | None]:
        """Each row without its sure mentions, or None if it can't be stored."""
        blank = Record("", "claim", scope=scope, op="add")

        def left_of(row: Row) -> Row | None:
            draft = blank._replace(subject=row.subject, subject_key=names.entity_key(row.subject))
            left = self.left_of(draft._replace(object=row.object, object_key=values.key(row.object)))
            return left and row._replace(object=left.object or "")

        return list(map(left_of, rows) if self else rows)


class _Read(NamedTuple):
    head: Head
    suppressed: Suppressed
    is_logged: bool
    """The revision was in the log, and so is not one that its own transaction had made and might undo."""


class Known:
    """The suppressed names as a connection last read them, which saves every write a look in the store."""

    def __init__(self) -> None:
        self._last: _Read | None = None

    def __call__(self, tx: Reader) -> Suppressed:
        last, head = self._last, tx.head()
        if last is None or last.head.secret != head.secret:
            last = self._last = _read_all(tx)
        elif last.head.revision != head.revision:
            last = self._last = _read_on(tx, last)
        return last.suppressed


def _read_all(tx: Reader) -> _Read:
    head = tx.head()
    is_logged = not (head.revision and revisions.since(tx, Mark(head.revision - 1, head.seq)).everything)
    return _Read(head, Suppressed(tx), is_logged)


def _read_on(tx: Reader, last: _Read) -> _Read:
    """Reads only the names that are new, unless one was lifted."""
    starts = revisions.since(tx, Mark.of(last.head)).suppressed if last.is_logged else None
    if starts is None or len(starts) > _MOST_SEEKS:
        return _read_all(tx)
    last.suppressed.take_in(hashed for start in starts for hashed in _starting(tx, start))
    return last._replace(head=tx.head())
