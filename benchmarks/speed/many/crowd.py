"""Fills a tenant with users. All say much the same, of the subject "user", so only the scope tells them apart."""

import os
import random
import shutil
from pathlib import Path

import whilom
from whilom.engine.bookkeeping import audit
from whilom.engine.bookkeeping.usage import Metered
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import drafts, scopes, times, values
from whilom.runtime.handle import Handle

TURNS, FACTS = 20, 10
"""For each user."""
QUESTION = "Which city do I live in?"

_AT_ONCE = 100
_SAID = {
    "lives_in": ("I live in the city of {}, near the station.", "Town"),
    "works_at": ("I work at {} these days, mostly from home.", "Firm"),
    "job_title": ("My job title is {} since the spring.", "Role"),
    "drives": ("I drive a {} that needs a new tyre.", "Car"),
    "plays": ("On Sundays I play {} with some friends.", "Game"),
    "speaks": ("I speak {} at home with my parents.", "Language"),
    "studied_at": ("I studied at {} a long time ago.", "College"),
    "allergic_to": ("Please remember that I am allergic to {}.", "Plant"),
    "has_pet": ("Our dog is called {} and sleeps all day.", "Pet"),
    "plan": ("I have moved to the {} plan, paid yearly.", "Tier"),
}
_VALUES = 200
"""Of each predicate, so that users share them."""
_START = times.instant("2024-01-01", "The start")


def label(number):
    # Scattered, since real names don't arrive in the order of an index.
    return f"u{number * 2_654_435_761 % 2**32:08x}"


def records(number):
    """One user's drafts: each fact's turn, the reply to it, and the fact."""
    rng, scope = random.Random(number), scopes.encode({"user": label(number)})

    def turn(text, role, at):
        draft = drafts.blank("episode", scope, {"session": f"chat-{at // 10}", "metadata": {"role": role}})
        return drafts.prose(draft, text, None, None)._replace(at=_START + at * times.DAY)

    for place, (predicate, (sentence, kind)) in enumerate(_SAID.items()):
        value = f"{kind} {rng.randrange(_VALUES)}"
        yield (said := turn(sentence.format(value), "user", 2 * place))
        yield turn(f"Thanks, noted. Your reference is {rng.randrange(10**5)}.", "assistant", 2 * place + 1)
        claim = drafts.blank("claim", scope, {"sources": [said.id]})
        yield drafts.claim(claim, "set", "user", predicate, values.encode(value), said.at, times.OPEN)


def fill(mem, numbers):
    """Stores these users through the ledger, many to a commit, with an audit entry for each. It makes no vectors."""
    connection, caller, _ = Handle.of(mem)

    def store(tx, some):
        users = [list(records(number)) for number in some]
        now = connection.now()
        ledger = Ledger(Metered(tx, now), caller, now, write_filter=connection.write_filter())
        ledger.write([draft for user in users for draft in user])
        audit.append(tx, [audit.Event(ledger.now, None, "batch", [draft.id for draft in user], ()) for user in users])

    for first in range(0, len(numbers), _AT_ONCE):
        connection.write_unlogged(lambda tx, some=numbers[first : first + _AT_ONCE]: store(tx, some))


def file(size, folder):
    """A SQLite store of this many users in `folder`. If `WHILOM_CROWDS` names a folder, it is filled once and kept."""
    path = folder / f"users-{size}.db"
    kept = Path(os.environ.get("WHILOM_CROWDS", folder), path.name)
    if not kept.exists():
        with whilom.open(unfinished := kept.with_suffix(".part"), embedder=None) as mem:
            fill(mem, range(size))
        unfinished.rename(kept)
    return path if kept == path else shutil.copy(kept, path)
