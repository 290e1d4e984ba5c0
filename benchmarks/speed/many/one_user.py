"""Gives each side the same users, and times one user's recall on each, turn about."""

import random

from benchmarks.speed import people, sides
from benchmarks.speed.lines import Ratio
from benchmarks.speed.many import crowd

FACTS = 10
"""For each user."""


def compare(ours, peers, quick):
    """Both are sides by name. A first recall loads the user's scope in Whilom, so it is timed apart."""
    size, count = (20, 12) if quick else (1_000, 60)
    facts, rng = people.facts(size * FACTS), random.Random(1)
    users = {crowd.label(number): facts[number * FACTS : (number + 1) * FACTS] for number in range(size)}
    every, asking = ours | peers, rng.sample(list(users), count)
    for side in every.values():
        side("load_users", users)
    for which, faster in (("first recall", None), ("recall", 1)):
        wanted = [(user, rng.choice(users[user])) for user in asking]
        calls = [(people.question(fact), sides.RESULTS, user) for user, fact in wanted]
        made = dict(zip(every, sides.in_turns(list(every.values()), "recall", calls), strict=True))
        found = {name: _found(users, wanted, results) for name, results in made.items()}
        assert min(found[store] for store in ours) >= sides.MUST_FIND, found
        for store in ours:
            work = f"one user's {which} p50 among {size:,} users, {store}"
            for peer in peers:
                beside = peer if found[peer] >= sides.MUST_FIND else f"{peer}, which found {found[peer]:.0%}"
                yield Ratio(work, sides.median(made[store]), beside, sides.median(made[peer]), faster=faster)


def _found(users, wanted, results):
    """The share of the wanted facts that a side found. It must give no other user's."""
    found = 0
    for (user, fact), (_, texts) in zip(wanted, results, strict=True):
        assert set(texts) <= set(map(people.text, users[user])), "A side gave another user's fact."
        found += people.text(fact) in texts
    return found / len(wanted)
