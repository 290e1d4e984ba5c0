"""From a view of all scopes, a chain has only facts that one reader can see together."""

import pytest

import whilom


@pytest.fixture
def everyone(mem):
    for user, city, job, age in (("ann", "Lyon", "Acme", 30), ("anna", "Oslo", "Globex", 50)):
        with mem.scoped(user=user).batch() as own:
            own.add(user, "brother", "Dave", valid_from="2020")
            own.add("Dave", "lives_in", city, valid_from="2020")
            own.add("Dave", "works_at", job, valid_from="2020")
            own.add("Dave", "age", age, valid_from="2020")
            own.add("Dave", "plays", "Chess", valid_from="2021" if user == "ann" else "2023")
    mem.scoped(user="ann").add("ann", "brother", "Tom", valid_from="2020")
    mem.scoped(user="ann", agent="help").add("Tom", "age", 40, valid_from="2020")
    mem.add("Lyon", "located_in", "France", valid_from="2020")
    mem.scoped(user="anna").add("France", "famous_for", "Cheese", valid_from="2020")
    return mem.scoped(whilom.ANY)


def test_a_question_never_goes_from_one_users_dave_to_anothers(everyone):
    def values(start, *steps, **more):
        return everyone.ask({"start": start, "steps": steps, **more}).values

    assert everyone.ask("Where does ann's brother live?").values == ("Lyon",)
    assert values("Dave", "lives_in") == ("Lyon", "Oslo")
    assert values("ann", "brother", "lives_in", "located_in") == ("France",)
    assert values("ann", "brother", "lives_in", "located_in", "famous_for") == ()
    assert values("ann", "brother", {"predicate": "lives_in", "when": {"at": "2022"}}) == ("Lyon",)
    assert values("ann", "brother", "age", returns="sum") == (70,)
    assert values("ann", "brother", returns="greatest", by="age") == ("Tom",)
    in_oslo = {"predicate": "lives_in", "value": "Oslo"}
    assert values("ann", {"predicate": "brother", "where": [in_oslo]}) == ()
    assert values("ann", {"predicate": "brother", "where": [in_oslo | {"op": "not"}]}) == ("Dave", "Tom")
    assert values(
        "Dave", "works_at", when={"during": {"subject": "Dave", "predicate": "lives_in", "object": "Lyon"}}
    ) == ("Acme",)


def test_a_time_is_not_made_from_two_users_daves(everyone):
    playing = {"subject": "Dave", "predicate": "plays"}
    for query in (
        {"start": "Dave", "steps": ["lives_in"], "when": {"during": playing}},
        {"start": "Dave", "steps": ["plays"], "returns": "duration"},
        {"start": "Dave", "steps": ["plays"], "returns": "duration", "when": {"at": "2024"}},
    ):
        answer = everyone.ask(query)
        assert (answer.values, "separate scopes" in answer.reason) == ((), True)


def test_the_step_back_from_a_winner_stays_with_its_reader(mem):
    for user, seats in (("ann", 90), ("anna", 10)):
        mem.scoped(user=user).add("Acme", "seats", seats)
        mem.scoped(user=user).add("Acme", "owner", f"{user.title()} Lee")
    mem.add("Globex", "seats", 50)
    mem.add("Globex", "owner", "Omar Diaz")
    assert mem.scoped(whilom.ANY).ask("Who owns the account with the most seats?").values == ("Ann Lee",)


def test_neighbours_and_paths_keep_to_one_reader(everyone, mem):
    def path(start, goal):
        found = everyone.shortest_path(start, goal)
        return found and [fact.predicate for fact in found]

    near = {one.name: one.distance for one in everyone.neighbours("ann", depth=4)}
    assert near == {"Dave": 1, "Tom": 1, "Acme": 2, "Chess": 2, "Lyon": 2, "France": 3}
    assert [len(one.facts) for one in everyone.neighbours("Dave") if one.name == "Chess"] == [2]
    assert [path("ann", goal) for goal in ("Oslo", "anna", "Cheese")] == [None] * 3
    assert path("ann", "France") == ["brother", "lives_in", "located_in"]
    # Anna reaches Lyon later than Ann does, and only she can go on from France.
    mem.scoped(user="anna").add("Globex", "based_in", "Lyon")
    assert path("Dave", "Cheese") == ["works_at", "based_in", "located_in", "famous_for"]
    assert {one.name: one.distance for one in everyone.neighbours("Dave", depth=4)}["Cheese"] == 4
