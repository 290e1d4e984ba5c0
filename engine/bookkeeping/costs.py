"""The cost worksheet: quantities from a workload or from measured usage, times a rate card. KB and GB are decimal."""

import datetime
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import ConfigDict, Field

from whilom.engine.bookkeeping.tallies import KB
from whilom.engine.bookkeeping.usage import Traffic, Usage
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.results import Result

_GB = Decimal(10**9)
_MILLION = Decimal(10**6)

UNITS = {
    "events ingested": "GB",
    "events retrieved": "GB",
    "events stored": "GB-months",
    "records stored": "1000 record-months",
    "retrievals": "1000 requests",
    "model input": "million tokens",
    "model output": "million tokens",
    "retry input": "million tokens",
    "retry output": "million tokens",
}

Amount = Annotated[Decimal, Field(ge=0, le=10**18)]
Clamp = tuple[Decimal, Decimal]
_ZERO = Decimal(0)


class Workload(Result):
    """An estimated month of use, as opposed to a measured one."""

    model_config = ConfigDict(extra="forbid")

    events: Amount = _ZERO
    event_kb: Amount = _ZERO
    rereads: Amount = _ZERO
    """How often each event is returned."""
    stored_hours: Amount | None = None
    """For how long each event is kept. Hours past the month's end don't count. None is the whole month."""
    month_hours: Annotated[Decimal, Field(ge=1, le=10**6)] = Decimal(720)
    opening_events: Amount = _ZERO
    """Events that are already stored when the month begins."""
    opening_hours: Amount | None = None
    """How much longer those are kept. None is `stored_hours`."""
    records: Amount = _ZERO
    """Held throughout the month."""
    retrievals: Amount = _ZERO
    input_tokens: Amount = _ZERO
    output_tokens: Amount = _ZERO
    retry_input_tokens: Amount = _ZERO
    retry_output_tokens: Amount = _ZERO
    served_tokens: Amount = _ZERO
    history_tokens: Amount = _ZERO


class Rate(Result):
    """A row of a rate card. One for an item that isn't metered is a supporting resource, and has a `quantity`."""

    model_config = ConfigDict(extra="forbid")

    item: str
    unit: str = ""
    rate: Amount | None = None
    currency: str = ""
    region: str = ""
    date: datetime.date | None = None
    source: str = ""
    quantity: Amount | None = None


class CostLine(Rate):
    quantity: Decimal | None = None
    amount: Decimal | None
    """None while the rate, or a supporting resource's quantity, is blank."""


class Worksheet(Result):
    lines: tuple[CostLine, ...]
    total: Decimal | None
    """None is pending, and never zero."""
    currency: str | None
    pending: tuple[str, ...]
    """The items that the total waits for."""
    served_tokens: Decimal
    history_tokens: Decimal
    tokens_saved: float | None
    """The share of the full history's tokens that was not sent. Below zero, recall sent more."""


def worksheet(used: Usage | Workload, rates: Sequence[Rate], clamp: Clamp | None) -> Worksheet:
    volumes = _measured(used, clamp) if isinstance(used, Usage) else _supposed(used, clamp)
    tokens = (used.input_tokens, used.output_tokens, used.retry_input_tokens, used.retry_output_tokens)
    counts = (Decimal(used.retrievals) / 1000, *(count / _MILLION for count in tokens))
    quantities = dict(zip(UNITS, (*volumes, *counts), strict=True))
    card = _checked(rates)
    lines = [_line(card.pop(item, Rate(item=item)), unit, quantities[item]) for item, unit in UNITS.items()]
    lines += (_line(rate, rate.unit, rate.quantity) for rate in card.values())
    pending = tuple(line.item for line in lines if line.amount is None)
    return Worksheet(
        lines=tuple(lines),
        total=None if pending else sum((line.amount or _ZERO for line in lines), _ZERO),
        currency=next((line.currency.upper() for line in lines if line.rate is not None and line.currency), None),
        pending=pending,
        served_tokens=Decimal(used.served_tokens),
        history_tokens=Decimal(used.history_tokens),
        tokens_saved=1 - float(used.served_tokens) / float(used.history_tokens) if used.history_tokens >= 1 else None,
    )


def _line(rate: Rate, unit: str, quantity: Decimal | None) -> CostLine:
    amount = None if rate.rate is None or quantity is None else rate.rate * quantity
    return CostLine.model_validate(dict(rate) | {"unit": unit, "quantity": quantity, "amount": amount})


def _supposed(load: Workload, clamp: Clamp | None) -> tuple[Decimal, ...]:
    if (load.events or load.opening_events) and not load.event_kb:
        raise InputError("The workload has events of no size. Give event_kb.")
    billed = load.events * (min(max(load.event_kb, clamp[0]), clamp[1]) if clamp else load.event_kb) * KB / _GB
    month = load.month_hours
    hours = month if load.stored_hours is None else min(load.stored_hours, month)
    opening = hours if load.opening_hours is None else min(load.opening_hours, month)
    stored = (load.events * hours + load.opening_events * opening) * load.event_kb * KB / _GB / month
    return billed, billed * load.rereads, stored, load.records / 1000


def _measured(used: Usage, clamp: Clamp | None) -> tuple[Decimal, ...]:
    if clamp and any(bound % 1 for bound in clamp):
        raise InputError("The meter keeps events' sizes by the kilobyte. For measured usage, clamp to whole ones.")
    return (
        _clamped(used.written, clamp) / _GB,
        _clamped(used.returned, clamp) / _GB,
        Decimal(str(used.event_byte_hours)) / _GB / used.month_hours,
        Decimal(str(used.record_hours)) / 1000 / used.month_hours,
    )


def _clamped(traffic: Traffic, clamp: Clamp | None) -> Decimal:
    """Returns the bytes to bill, with each event's size held between the clamp's bounds.

    The events of one size lie on one side of each whole kilobyte, so their sum clamps as each of them would.
    """
    if clamp is None:
        return Decimal(traffic.bytes)
    low, high = (bound * KB for bound in clamp)
    return sum((min(max(Decimal(s.bytes), low * s.events), high * s.events) for s in traffic.sizes), _ZERO)


def item_key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _unit_key(unit: str) -> str:
    return "".join(filter(str.isalnum, unit.casefold())).removeprefix("per").removesuffix("s")


def check(rate: Rate) -> None:
    unit = UNITS.get(item_key(rate.item))
    if not rate.item.strip():
        raise InputError("A rate has no item. Name what it is for.")
    if unit and rate.unit and _unit_key(rate.unit) != _unit_key(unit):
        raise InputError(f"{shown(rate.item)} is counted in {unit}, not {shown(rate.unit)}. Convert the rate.")
    if unit and rate.quantity is not None:
        raise InputError(f"The quantity of {shown(rate.item)} comes from the usage or the workload. Leave it blank.")
    if rate.rate and not rate.currency:
        raise InputError(f"The rate for {shown(rate.item)} has no currency. Give one, such as USD.")


def _checked(rates: Iterable[Rate]) -> dict[str, Rate]:
    card: dict[str, Rate] = {}
    for rate in rates:
        check(rate)
        if card.setdefault(key := item_key(rate.item), rate) is not rate:
            raise InputError(f"The rate card has {shown(rate.item)} twice. Keep one region's or one date's row.")
        if key in UNITS:
            card[key] = rate.model_copy(update={"item": key})
    if len(currencies := sorted({rate.currency.upper() for rate in card.values() if rate.rate})) > 1:
        raise InputError(f"The rate card mixes {' and '.join(map(shown, currencies))}. Convert its rates to one.")
    return card
