"""An as-of lookup and one `set` on Neo4j, each beside a transaction of one statement through the same driver."""

import random
import uuid
from functools import partial

import neo4j

import whilom
from benchmarks import harness
from benchmarks.speed import accounts, server
from benchmarks.speed.lines import Ratio
from whilom.engine import names, times

LOOKUP = """MATCH (a)-[r:FACT]->(b) USING INDEX r:FACT(tenant, subject_key, predicate_key, scope, ends)
    WHERE r.tenant = $tenant AND r.subject_key = $subject AND r.predicate_key = 'p:plan' AND r.scope = '{}'
    AND r.ends > $at AND r.valid_from.epochMillis * 1000 <= $at
    RETURN a.name, r.predicate, b.name, r.valid_from.epochMillis, r.ends, r.claims, r.trust, r.scope, r.contested"""
CREATE = "CREATE (:BareRow {subject: $subject, plan: $plan})"
BARE = "a bare one-statement transaction"
BLOCK = 50


def measure(quick):
    size, blocks = (5_000, 6) if quick else (100_000, 40)
    rng, tenant = random.Random(1), uuid.uuid4().hex
    uri, auth, _ = server.shared()
    with (
        whilom.open(uri, auth=auth, tenant=tenant) as mem,
        neo4j.GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF", telemetry_disabled=True) as driver,
        driver.session() as session,
    ):
        accounts.fill(mem, size, commit_every=20_000)

        def compare(ours, theirs, parts):
            pairs = [(partial(ours, mem, part), partial(theirs, session, tenant, part)) for part in parts]
            # The first half lets the JVM compile both sides.
            harness.medians(pairs[:blocks])
            return [seconds / BLOCK for seconds in harness.medians(pairs[blocks:])]

        took, floor = compare(_ask, _match, [accounts.questions(rng, size, BLOCK) for _ in range(2 * blocks)])
        yield Ratio(f"as-of lookup, Neo4j, {size:,} facts", took, BARE, floor, at_most=2)
        changes = accounts.changes(rng, size, 2 * blocks * BLOCK)
        took, floor = compare(_set, _create, [changes[at : at + BLOCK] for at in range(0, len(changes), BLOCK)])
        session.run("MATCH (n:BareRow) DELETE n").consume()
        yield Ratio(f"one `set`, Neo4j, {size:,} facts", took, BARE, floor, at_most=6)


def _ask(mem, questions):
    for subject, day in questions:
        (_,) = mem.facts(subject, "plan", as_of=day)


def _match(session, tenant, questions):
    for subject, day in questions:
        given = {"tenant": tenant, "subject": names.entity_key(subject), "at": times.instant(day, "day")}
        (_,) = session.execute_read(_rows, LOOKUP, given)


def _set(mem, changes):
    for subject, plan in changes:
        (_,) = mem.set(subject, "plan", plan).removed


def _create(session, tenant, changes):
    for subject, plan in changes:
        session.execute_write(_rows, CREATE, {"subject": subject, "plan": plan})


def _rows(tx, statement, parameters):
    return tx.run(statement, parameters).values()
