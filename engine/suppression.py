"""Names that imports must skip, kept as keyed hashes."""

import hmac
from collections.abc import Collection, Iterable

from whilom.engine import names, scopes
from whilom.engine.ports import Reader, Writer
from whilom.engine.rows import Row
from whilom.engine.subjects import KnownAs

SHELF = "suppressed"


def keyed(tx: Reader, *parts: str) -> str:
    """A hash that nobody can test a guess against without the tenant's secret."""
    return hmac.digest(tx.head().secret.encode(), "\0".join(parts).encode(), "sha256").hex()[:40]


def hashes(tx: Reader, known_as: Iterable[KnownAs]) -> set[str]:
    return {keyed(tx, SHELF, name.key, name.scope) for name in known_as}


def suppress(tx: Writer, hashed: Collection[str]) -> None:
    tx.put_items(SHELF, dict.fromkeys(hashed, ""))


def lift(tx: Writer, name: str, scope: str) -> bool:
    held = tx.items(SHELF, hashes(tx, [KnownAs(names.entity_key(name), name, scope)]))
    tx.put_items(SHELF, dict.fromkeys(held))
    return bool(held)


def rows_to_skip(tx: Reader, rows: Collection[Row], scope: str) -> set[int]:
    """The positions in `rows` whose subject or object, or a label of whose scope, is a suppressed name."""
    if not (suppressed := tx.items(SHELF)):
        return set()
    visible = scopes.visible_from(scope)

    def is_suppressed(name: str) -> bool:
        return any(keyed(tx, SHELF, names.entity_key(name), within) in suppressed for within in visible)

    if any(map(is_suppressed, scopes.decode(scope).values())):
        return set(range(len(rows)))
    told = {row.subject for row in rows} | {row.object[2:] for row in rows if row.object[0] in "es"}
    barred = set(filter(is_suppressed, told))
    return {
        position
        for position, row in enumerate(rows)
        if row.subject in barred or (row.object[0] in "es" and row.object[2:] in barred)
    }
