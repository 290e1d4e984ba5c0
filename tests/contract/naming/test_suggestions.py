"""`suggest_schema` proposes, and `declare` applies."""

import tomllib
from itertools import pairwise

import pytest

import whilom


def fill(mem):
    with mem.batch() as batch:
        for person in ("Ana Ruiz", "Bo Lind", "Cy Okafor"):
            batch.add(person, "posted_at", "Dock 14", valid_from="2020", valid_to="2021-01-01")
            batch.add(person, "posted_at", "Dock 15", valid_from="2021", valid_to="2022-01-01")
            batch.add(person, "stationed", "Dock 14", valid_from="2022", valid_to="2023-01-01")
            batch.add("Dock 15", "staffed_with", person, valid_from="2023", valid_to="2024-01-01")
            batch.add(person, "badge", f"Grade {len(person)}", valid_from="2020")
        batch.add("Ruiz", "posted_at", "Dock 15", valid_from="2024")
        batch.add("Eva Ruiz", "posted_at", "Dock 14", valid_from="2024")


def test_synonyms_inverses_and_variants_are_found_by_their_use_and_mend_the_history(mem):
    fill(mem)
    mem.scoped(user="bob").set("Lind", "diagnosis", "flu")
    mem.declare({"posted_at": {"question": "Where is {subject} posted?"}})
    found = mem.suggest_schema()
    (declared,) = found.declarations
    keys = {"question": "Where is {subject} posted?", "one": True, "also": ["stationed"], "inverse": "staffed_with"}
    assert (declared.predicate, declared.keys) == ("posted_at", keys)
    assert [(merge.name, merge.other) for merge in found.merges] == [("Ana Ruiz", "Ruiz")]
    assert mem.scoped(whilom.ANY).suggest_schema().merges == found.merges
    assert mem.facts("Ana Ruiz", "posted_at", as_of="2022-06-01") == []

    mem.declare(found)
    docks = [mem.facts("Ana Ruiz", "posted_at", as_of=f"{year}-06-01")[0].object for year in (2022, 2023, 2024)]
    assert docks == ["Dock 14", "Dock 15", "Dock 15"]
    again = mem.suggest_schema()
    assert (again.declarations, again.merges, mem.declare(found).duplicate) == ((), (), True)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with whilom.open("whilom.db", embedder=None) as mem:
        yield mem


def test_the_command_prints_a_file_that_declare_applies(store, shell, tmp_path):
    odd = 'Zoë "Z"\n[x]\x1b Ltd'
    for name, predicate, year in ((odd, "has\nplan", "2020"), (odd[:-4], "plans", "2021")):
        store.add(name, predicate, f"Tier {year}", valid_from=year)
    text = shell("schema --suggest")
    assert (len(tomllib.loads(text)), "\x1b" in text) == (2, False)
    (tmp_path / "schema.toml").write_text(text, encoding="utf-8")
    assert "Merged 1 pair of names" in shell.run("declare schema.toml").err
    assert [fact.object for fact in store.facts(odd, "plans")] == ["Tier 2021"]


def test_a_file_may_have_only_merges_and_a_faulty_one_stores_nothing(store, shell, tmp_path):
    store.set("Acme", "plan", "Pro")
    merge = "[[merge_names]]\nname = 'Acme'\nother = 'Acme Ltd'\n"
    for text, cause in [
        (merge + "kind = 'thing'", "kind can't be"),
        (merge.replace("other", "alias"), "an other"),
        (merge + "[is_a]\ntime = 'event'\nsubject = 'Thing'", "is_a"),
    ]:
        (tmp_path / "schema.toml").write_text(text)
        assert cause in shell.run("declare schema.toml").err
    assert "Did you mean 'Acme'?" in shell.run("facts 'Acme Ltd'").err
    (tmp_path / "schema.toml").write_text(merge)
    shell("declare schema.toml")
    assert "Pro" in shell("facts 'Acme Ltd'")


def test_a_few_facts_give_the_direction_with_one_value_and_join_nothing_that_they_tell_apart():
    with whilom.open(":memory:") as mem:
        mem.add("Lee", "manages", "Sam", valid_from="2020")
        mem.add("Sam", "reports_to", "Kim", valid_from="2022")
        mem.add("Tom", "email", "tom@example.org", valid_from="2020")
        mem.add("Tom", "billing_email", "pay@example.org", valid_from="2021")
        mem.add("Mark Roy", "lives_in", "Oslo", valid_from="2020")
        mem.add("Mary Roy", "lives_in", "Rome", valid_from="2020")
        found = mem.suggest_schema()
    keys = {"lives_in": {"one": True}, "reports_to": {"one": True, "inverse": "manages"}}
    assert ({one.predicate: one.keys for one in found.declarations}, found.merges) == (keys, ())


def test_namesakes_of_other_times_and_posts_that_are_held_side_by_side_are_not_merged(store):
    people = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"]
    with store.batch() as batch:
        for year, (head, deputy) in enumerate(pairwise(people), 2010):
            term = {"valid_from": str(year), "valid_to": f"{year + 1}-01-01"}
            batch.add(head, "serves_as", "Treasurer", **term)
            batch.add(deputy, "serves_as", "Deputy Treasurer", **term)
        for name, year in (("Olaf Berg", 1950), ("Olaf Henrik Berg", 1990), ("Ida Lund", 1950), ("Ida M. Lund", 1953)):
            for predicate, value in (("serves_as", "Clerk"), ("member_of", "Guild")):
                batch.add(name, predicate, value, valid_from=str(year), valid_to=f"{year + 2}-01-01")
    assert [(merge.name, merge.other) for merge in store.suggest_schema().merges] == [("Ida M. Lund", "Ida Lund")]
