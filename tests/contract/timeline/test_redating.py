"""A fact's dates can be moved, and `why` says what ended it."""

import pytest

import whilom
from whilom.cli import main
from whilom.tools import Tools


def years(mem, predicate="plan"):
    return [
        (fact.object, *(time and time.year for time in (fact.valid_from, fact.valid_to)))
        for fact in mem.history("Acme", predicate)
    ]


def day(year):
    return year and f"{year}-01-01"


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (2010, 2015, [("A", 2000, 2010), ("B", 2010, 2015), ("C", 2020, None)]),
        (2012, 2018, [("A", 2000, 2010), ("B", 2012, 2018), ("C", 2020, None)]),
        (2005, 2015, [("A", 2000, 2005), ("B", 2005, 2015), ("C", 2020, None)]),
        (None, None, [("B", None, None)]),
    ],
)
def test_moving_the_dates_keeps_the_claim_and_one_retraction_undoes_it(mem, start, end, expected):
    claims = [mem.set("Acme", "plan", plan, valid_from=day(2000 + 10 * n)) for n, plan in enumerate("ABC")]
    before, moving = years(mem), {"valid_from": day(start), "valid_to": day(end), "key": "k"}
    moved = mem.correct("Acme", "plan", "B", was=(day(2010), day(2020)), **moving)
    assert years(mem) == expected
    assert claims[1].id in mem.history("Acme", "plan", "B")[0].claims
    assert mem.correct("Acme", "plan", "B", was=(day(2010), day(2020)), **moving).duplicate
    mem.retract(moved.id)
    assert years(mem) == before


def test_a_value_and_its_dates_change_together_in_a_batch_and_other_values_stay(mem):
    for tool in "AB":
        mem.add("Acme", "uses", tool, valid_from=day(2000))
    with mem.batch() as batch:
        batch.correct("Acme", "uses", "C", replacing="A", valid_from=day(2005), was=(day(2000), None))
        batch.note("Checked.")
    assert (years(mem, "uses"), len(batch.reports)) == ([("B", 2000, None), ("C", 2005, None)], 2)


def test_an_event_moves_alone_and_what_always_holds_has_no_dates(mem):
    mem.declare({"outage": {"time": "event"}, "founded_in": {"time": "always"}})
    for year in (2000, 2010):
        mem.add("Acme", "outage", "DNS", valid_from=day(year))
    mem.correct("Acme", "outage", "DNS", valid_from=day(2005), was=(day(2000), None))
    assert years(mem, "outage") == [("DNS", 2005, None), ("DNS", 2010, None)]
    with pytest.raises(whilom.InputError, match="has no dates"):
        mem.correct("Acme", "founded_in", "Leeds", valid_from=day(2005), was=(None, None))


def test_why_names_just_what_ended_a_fact(mem):
    def enders(view, value):
        return [record.id for record in view.why(view.history("Acme", "plan", value)[0]).ended_by]

    first = mem.set("Acme", "plan", "A", valid_from=day(2000))
    second = mem.set("Acme", "plan", "B", valid_from=day(2010))
    mem.add("Acme", "plan", "Extra", valid_from=day(2010), valid_to=day(2020))
    mem.scoped(user="anna").end("Acme", "plan", "Own", at=day(2010))
    ended = mem.end("Acme", "plan", "B", at=day(2020))
    assert [enders(mem.scoped(whilom.ANY), value) for value in ("A", "B", "Extra")] == [[second.id], [ended.id], []]
    assert [record.id for record in mem.why(first.id).ended_by] == [second.id]
    own = (ann := mem.scoped(user="ann")).set("Acme", "plan", "Own", valid_from=day(2005))
    assert (enders(ann, "A"), enders(mem, "A")) == ([own.id], [second.id])


def test_a_set_in_the_other_direction_is_what_ended_it(mem):
    mem.declare({"owner": {"inverse": "owns"}})
    mem.set("Ann", "owns", "Acme", valid_from=day(2000))
    moved = mem.set("Ann", "owns", "Globex", valid_from=day(2010))
    for (fact,) in (mem.history("Acme", "owner"), mem.history("Ann", "owns", "Acme")):
        assert [record.id for record in mem.why(fact).ended_by] == [moved.id]


def test_the_command_line_moves_dates_and_says_what_ended_a_fact(tmp_path, capsys):
    def run(words):
        assert main([*words.split(), "--store", str(tmp_path / "memory.db")]) == 0
        return "".join(capsys.readouterr())

    run("set Acme plan A --from 2000-01-01")
    assert "add --was FROM TO" in run("correct Acme plan A --from 2000-01-01 --to 2005-01-01")
    assert "+ Acme plan A  [2000-01-01, 2005-01-01)" in run("correct Acme plan A --from 2000 --to 2004 --was 2000 open")
    assert "ended by: correct Acme plan (blank) replacing A from 2005-01-01" in run("why Acme plan --as-of 2001")


def test_a_model_moves_one_date_by_giving_the_same_value_and_the_other_date():
    with whilom.open(":memory:", embedder=None, tokenizer=len) as mem:
        mem.set("Acme", "plan", "A", valid_from=day(2000))
        tools, fact = Tools(mem), {"subject": "Acme", "predicate": "plan", "object": "A"}
        for start, end, expected in (
            (2000, 2010, (2000, 2010)),
            (2002, 2010, (2002, 2010)),
            (2004, 2006, (2002, 2010)),
        ):
            assert not tools.call("correct_fact", fact | {"valid_from": day(start), "valid_to": day(end)}).is_error
            assert years(mem) == [("A", *expected)]
