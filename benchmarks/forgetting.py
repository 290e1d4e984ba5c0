"""A simulated year with and without a retention policy, and what decay does to recall there and on LoCoMo.

It exits with 1 if the store with the policy doesn't level off.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from statistics import mean

import corpora
from reembedding import Remembering

import whilom

START = datetime(2025, 1, 1, tzinfo=UTC)
RETENTION = {"episode_ttl_days": 60, "derived_ttl_days": 120}
SITES = ("Ghent", "Porto", "Leeds", "Turin", "Malmo", "Graz", "Lyon", "Cork", "Brno", "Gdansk", "Split", "Riga")
MACHINES = ("boiler", "forklift", "freezer", "conveyor", "generator")
PEOPLE = ("Ana", "Bob", "Chen", "Dara", "Emil")
STATES = (
    "The {machine} at {site} is running normally.",
    "The {machine} at {site} is out of order.",
    "The {machine} at {site} is leaking.",
    "The {machine} at {site} is waiting for a spare part.",
    "The {machine} at {site} is making a grinding noise.",
    "The {machine} at {site} is working again after a repair.",
)
CHATTER = ("Morning, all.", "I am at {site} today.", "Lunch is late at {site}.", "Traffic into {site} is bad.")
# Each is a text, a question that it answers, and later texts that come close without answering it.
RULE = (
    "Only {who} may sign off repairs to the {machine} at {site}.",
    "Who may sign off repairs to the {machine} at {site}?",
    "Repairs to the {machine} at {site} took {n} hours.",
)
REMARK = (
    "We bought the {machine} at {site} from supplier {n}.",
    "Which supplier did the {machine} at {site} come from?",
    "A supplier rang about the {machine} at {site}.",
)


class Year:
    """A maintenance team's log. Reports go out of date, and rules and remarks, which are told once, don't."""

    def __init__(self, seed):
        self.rng, self.now, self.things = random.Random(seed), START, list(product(SITES, MACHINES))
        self.days = {(kind, thing): self.rng.randrange(365) for kind in ("rule", "remark") for thing in self.things}
        self.questions = {}

    def writes(self, day):
        rng = self.rng

        def worded(template, thing):
            return template.format(site=thing[0], machine=thing[1], who=rng.choice(PEOPLE), n=rng.randrange(2, 99))

        def told(verb, template, thing, kind=None, question=None):
            key = f"{rng.getrandbits(64):x}"
            if kind:
                self.questions[kind, thing] = {"question": worded(question, thing), "evidence": [key]}
            said = {"author": rng.choice(PEOPLE), "session": f"day {day}"} if verb == "remember" else {}
            return verb, {"text": worded(template, thing), "key": key, **said}

        for thing in rng.sample(self.things, 4):
            yield told("remember", rng.choice(STATES), thing, "report", "How is the {machine} at {site} doing?")
        for template in (*rng.sample(CHATTER, 2), rng.choice((RULE, REMARK))[2]):
            yield told("remember", template, rng.choice(self.things))
        for (kind, thing), due in self.days.items():
            if due == day:
                text, question, _ = RULE if kind == "rule" else REMARK
                yield told("note" if kind == "rule" else "remember", text, thing, kind, question)


def live(year, stores, paths):
    print("| day | records, no policy | MB | records, with the policy | of them stubs | MB |\n" + "| --- " * 6 + "|")
    sizes = []
    for day in range(365):
        year.now = START + timedelta(days=day, hours=9)
        writes = list(year.writes(day))
        for mem in stores:
            with mem.batch() as batch:
                for verb, told in writes:
                    getattr(batch, verb)(**told)
            if day % 7 == 0:
                mem.consolidate(), mem.index(), mem.expire()
        if day % 56 == 28:
            kinds = [Counter(record.kind for record in mem.records()) for mem in stores]
            sizes.append(kinds[1].total())
            every, kept = (_megabytes(mem, path) for mem, path in zip(stores, paths, strict=True))
            print(
                f"| {day} | {kinds[0].total():,} | {every} | {sizes[-1]:,} | {kinds[1]['stub']:,} | {kept} |",
                flush=True,
            )
    return sizes


def _megabytes(mem, path):
    mem.scrub()
    return f"{path.stat().st_size / 1e6:.1f}"


def reciprocal_rank(mem, asked):
    options = {name: asked[name] for name in asked.keys() - {"question", "evidence"}}
    keys = [mem.record(item.id).key for item in mem.recall(asked["question"], floor=0, **options).items]
    return next((1 / rank for rank, key in enumerate(keys, 1) if key in asked["evidence"]), 0)


def compare(name, mem, fitting, scoring):
    """Half-lives are fitted to some questions, and `recall` is then asked the others."""
    held = {record.key for record in mem.scoped(whilom.ANY).records() if record.kind != "stub"}
    report = mem.tune([asked for asked in fitting if held.issuperset(asked["evidence"])])
    print(f"\n{name}: fitted to {report.questions} questions, on which `tune` chose {report.best!r}.\n")
    print(f"| decay | half-lives | all | {' | '.join(scoring)} |\n" + "| --- " * (3 + len(scoring)) + "|")
    for fitted in report.curves:
        mem.set_forgetting(half_life_days=None), mem.set_forgetting(half_life_days=fitted.half_life_days)
        ranks = [[reciprocal_rank(mem, asked) for asked in some] for some in scoring.values()]
        cells = " | ".join(f"{mean(some):.3f}" for some in ([rank for some in ranks for rank in some], *ranks))
        print(f"| {fitted.curve} | {fitted.half_life_days} | {cells} |", flush=True)


def simulated(embedder, seed):
    year = Year(seed)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("every.db", "kept.db")]
        every, kept = stores = [whilom.open(path, clock=lambda: year.now, embedder=embedder) for path in paths]
        with every, kept:
            kept.set_forgetting(**RETENTION), kept.set_audit_retention(60)
            sizes = live(year, stores, paths)
            fitting = [asked for (_, (site, _)), asked in year.questions.items() if site in SITES[::2]]
            scoring = {kind: [] for kind in ("report", "rule", "remark")}
            for (kind, (site, _)), asked in year.questions.items():
                scoring[kind] += [asked] * (site not in SITES[::2])
            compare("No retention policy", every, fitting, scoring)
            compare("With the policy", kept, fitting, scoring)
    return max(sizes[-3:]) <= 1.1 * min(sizes[-3:])


def locomo(embedder):
    sets = []
    with whilom.open(":memory:", clock=lambda: START, embedder=embedder) as mem:
        for n, corpus in enumerate(corpora.locomo()):
            with mem.scoped(chat=n).batch() as batch:
                for label, _, told in corpus.writes:
                    batch.remember(**told, key=label)
            common = {"scope": {"chat": n}, "reference_time": corpus.now}
            answerable = [asked for asked in corpus.questions if asked.evidence]
            sets.append([{"question": one.text, "evidence": one.evidence, **common} for one in answerable])
        mem.index()
        report = mem.tune([asked for some in sets for asked in some])
        print(f"\nLoCoMo, by `tune`'s cross-validation on {report.questions} questions: it chose {report.best!r}.\n")
        for fitted in report.curves:
            print(f"| {fitted.curve} | {fitted.half_life_days} | {fitted.held_out:.3f} |")
        mem.set_forgetting(half_life_days=30)
        ranks = [reciprocal_rank(mem.scoped(asked["scope"]), asked) for some in sets for asked in some]
        print(f"| unfitted | 30 days | {mean(ranks):.3f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-locomo", action="store_true", help="needs no data")
    args, model = parser.parse_args(), Remembering()
    levelled = simulated(model, args.seed)
    if not args.no_locomo:
        locomo(model)
    sys.exit(0 if levelled else "The store with a retention policy did not level off.")
