"""Name search, the audit log's filters and Cypher's notes, which every front door has."""

from datetime import date

import pytest

import whilom
from support.serving import Caller, served
from whilom.access import Grant, Pool


def test_a_name_is_found_by_its_words_their_starts_and_without_accents(mem):
    with mem.batch() as batch:
        batch.add("Richard Milhous Nixon", "holds_office", "President")
        batch.add("Richard Milhous Nixon", "holds_office", "Representative")
        batch.add("Ayanna Pressley", "holds_office", "Vice President")
        batch.add("Preston Brooks", "knows", "Ben Ray Luján")
        batch.add("Presumed", "is", "Rumour", trust="untrusted")
    mem.scoped(user="anna").add("Richard Nixon Jr", "knows", "Ana Luján")
    search = Pool(mem).memory(Grant.of(mem.tenant, roles=["read"], scope={"user": "ann"})).entities
    for typed in ("Richard Nixon", "nixon, richard", "Richard M. Nixon", "Rich Nix", "Nix"):
        assert search(typed) == ["Richard Milhous Nixon"], typed
    assert search("Lujan") == search("luj") == search("LUJÁN") == ["Ben Ray Luján"]
    assert search("Pres") == ["President", "Preston Brooks", "Vice President", "Ayanna Pressley"]
    assert search("Richard Richard") == search("?") == []


def test_the_audit_log_is_filtered_and_paged_in_both_directions(monkeypatch):
    monkeypatch.setattr("whilom.memory.audit._BACKWARD_PAGE", 3)
    today = ["2024-01-01"]
    with whilom.open(":memory:", embedder=None, clock=lambda: today[-1]) as mem, served(mem) as client:
        for day in range(1, 10):
            today.append(f"2024-01-0{day}T12:00")
            mem.acting_as("ann").note("A note.")
            mem.acting_as("ann").set("Acme", "day", day)
            mem.acting_as("anna").set("Acme", "day", day)
        caller = Caller(client, mem, whilom.ANY)
        wanted = {"actor": "ann", "action": "set", "since": "2024-01-02", "until": "2024-01-06", "limit": 3}
        for newest_first in (False, True):
            first = caller("audit_log", **wanted, newest_first=newest_first)
            second = caller("audit_log", **wanted, newest_first=newest_first, cursor=first["cursor"])
            days = [int(entry["at"][8:10]) for entry in first["items"] + second["items"]]
            assert (days, second["cursor"]) == (sorted(range(2, 7), reverse=newest_first), None)
        mem.set_audit_retention(4)
        assert list(mem.audit_log(newest_first=True)) == list(mem.audit_log())[::-1]


@pytest.mark.parametrize("place", ["sqlite", "neo4j"], indirect=True)
def test_cypher_says_when_as_of_is_unused_or_a_time_is_compared_with_a_date_or_a_string(mem):
    mem.set("Acme", "plan", "Basic", valid_from="2020")

    def notes(condition, parameters=None, **options):
        query = (
            f"MATCH ({{tenant: $tenant}})-[f:FACT]->() WITH f, f.valid_from AS start WHERE {condition} RETURN count(f)"
        )
        return " ".join(mem.cypher(query, parameters, all_tenants=mem.has_native_cypher, **options).notes)

    for unlike in ("f.valid_from < date('2021-01-01')", "'2021' > start", "start IN ['2020']", "date(start) < '2021'"):
        assert "compares a time" in notes(unlike), unlike
    assert "compares a time" in notes("start <= $day", {"day": date(2021, 1, 1)})
    for alike in ("start < datetime('2021')", "date(start) < date('2021')", "f.predicate = 'plan'"):
        assert notes(alike) == "", alike
    assert "doesn't use $as_of" in notes("true // $as_of\n", as_of="2019")
    assert notes("start <= $as_of", as_of="2019") == ""
    if mem.has_native_cypher:
        assert "compares a time" in notes("f.valid_from < '2021' AND randomUUID() <> ''")
        assert notes("f.valid_from < datetime('2021') AND randomUUID() <> ''") == ""
