"""What the bindings share: whose records they write, and JSON that must read back."""

import json
from collections.abc import Iterable
from typing import Any

from whilom.asynchronous import AsyncMemory, synchronous
from whilom.engine.errors import InputError
from whilom.engine.records import Record, new_id
from whilom.memory import Memory


def view_for(mem: Memory | AsyncMemory, user: str | None) -> Memory:
    """With the user as a label, erasing them reaches every record, whatever it says."""
    view = synchronous(mem) if user is None else synchronous(mem).scoped(user=user)
    view._view.check_writable()
    return view


def retractions(records: Iterable[Record]) -> list[Record]:
    return [Record(new_id(), "retraction", scope=record.scope, target=record.id) for record in records]


def as_json(value: object, what: str) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{what} must be plain JSON: {error}. Convert that part to a string.") from None


def json_text(record: Record) -> dict[str, Any]:
    try:
        value = json.loads(record.text or "")
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise InputError(
            f"The text of record {record.id} is no JSON object, after scrubbing or rectification. "
            "Write it again without the secret, or rectify it with JSON."
        )
    return value


def metadata(record: Record) -> dict[str, Any]:
    found: dict[str, Any] = json.loads(record.metadata or "{}")
    return found
