"""The overview, a user's page, Ask and Schema, in Chromium."""

import re

from playwright.sync_api import expect

import whilom
from support.browsing import press
from support.exploring import ask, follow, go
from whilom.cli import demo_store

MARKUP = "<img src=x onerror=document.title=1>"


def two_daves(mem):
    for user, city in (("ann", "Lyon"), ("anna", "Oslo")):
        own = mem.scoped(user=user)
        turn = own.remember(f"My brother Dave lives in {city}.", author=user.title(), session="first", at="2024-03-01")
        own.set("Dave", "lives_in", city, sources=[turn.id])
        own.add(user, "brother", "Dave", sources=[turn.id])


def test_the_overview_finds_a_user_with_no_fact_and_leads_from_a_turn_to_its_facts(memory, visitor):
    two_daves(memory)
    memory.scoped(user="ann").remember("Thanks!", session="second", at="2024-05-01")
    for number in range(9):
        memory.scoped(user=f"quiet{number}").remember("Hello?")
    page = visitor.sign_in()
    expect(page.locator(".figures dd")).to_have_text(["11", "12", "4", "6", "0"])
    expect(page.locator(".scopes li")).to_have_count(8)
    press(page, "Show more")
    expect(page.locator(".scopes li")).to_have_count(11)
    page.get_by_label("Find a user or a scope").fill("quiet8")
    expect(page.locator(".scopes li")).to_have_text([re.compile("quiet8.*1 turn · 0 claims")])
    follow(page, "quiet8", "quiet8")
    expect(page.locator("li.turn")).to_have_text([re.compile(r"Hello\?no fact")])

    go(page, "Explore", "Overview")
    follow(page, re.compile("^ann Ann"), "ann")
    expect(page.locator("li.turn p")).to_have_text(["Thanks!"])
    page.get_by_role("button", name="My brother Dave").click()
    expect(page.locator("li.turn .triple")).to_have_text(["ann brother Dave", "Dave lives_in Lyon"])
    assert "ann" not in page.url.partition("#")[2].partition("sealed=")[0]
    page.locator("li.turn").get_by_role("link", name="Dave lives_in Lyon").click()
    expect(page.locator("aside blockquote")).to_have_text("My brother Dave lives in Lyon.")
    expect(page.locator("button.bar")).to_have_text(["Lyon", "ann"])


def test_two_users_daves_are_drawn_apart_and_a_scope_is_picked_from_those_there_are(memory, visitor):
    two_daves(memory)
    memory.scoped(user="anna").add("Dave", "likes", "Jazz")
    memory.scoped(user="ann").add("Dave", "likes", "Jazz")
    page = visitor.sign_in("graph", entity="Dave")
    expect(page.locator(".node", has_text="Jazz").locator(".scope")).to_have_text(["user=ann", "user=anna"])
    expect(page.get_by_text("is named in 2 separate scopes")).to_be_visible()
    follow(page, "Timeline", "Dave")
    expect(page.locator(".lane .scope")).to_have_text(["user=ann"] * 3 + ["user=anna"] * 3)
    press(page, "anna")
    expect(page.locator("button.bar")).to_have_text(["Jazz", "Oslo", "anna"])
    press(page, "Scope: user=anna")
    page.get_by_role("dialog").get_by_role("button", name=re.compile("^ann Ann")).click()
    expect(page.locator("button.bar")).to_have_text(["Jazz", "Lyon", "ann"])
    press(page, "Scope: user=ann")
    press(page, "All scopes")
    expect(page.locator("button.bar")).to_have_count(6)

    go(page, "Ask")
    expect(ask(page, "Where does ann's brother live?").locator("li")).to_have_text(["Lyon"])
    expect(ask(page, "Where does Dave live?").locator("li")).to_have_text(["Lyon", "Oslo"])
    expect(page.get_by_text("This gathers the answers of separate scopes")).to_be_visible()

    visitor.open(
        "cypher",
        query="MATCH p = (:Entity)-[:FACT {predicate: 'lives_in'}]->(city) RETURN p ORDER BY city.name",
        shape="graph",
    )
    expect(page.locator(".network a", has_text="Dave").locator(".along")).to_have_text(["user=ann", "user=anna"])


def test_ask_draws_the_chain_shows_its_query_and_says_when_it_cannot_say(memory, visitor):
    memory.set("Acme", "owner", "Dana", valid_from="2023-01-01")
    memory.set("Dana", "manager", "Maria", valid_from="2022-01-01")
    memory.set("Dana", "manager", "Omar", valid_from="2024-06-01")
    page = visitor.sign_in("ask")
    page.get_by_role("link", name="Acme › owner › manager").click()
    expect(page.locator(".values li")).to_have_text(["Omar"])
    page.get_by_label("True on").fill("2024-03-01")
    expect(ask(page, "Who is the manager of the owner of Acme?").locator("li")).to_have_text(["Maria"])
    expect(page.locator(".chain .triple")).to_have_text(["Acme owner Dana", "Dana manager Maria"])
    expect(page.locator(".parts bdi")).to_contain_text(["Acme", "owner", "manager", "values"])
    bars, stops = ([one.bounding_box() for one in page.locator(part).all()] for part in (".stretch", ".stop"))
    assert bars[1]["x"] < bars[0]["x"] < stops[0]["x"] == stops[1]["x"] < bars[1]["x"] + bars[1]["width"]
    assert re.fullmatch(r"ask\?sealed=[\w.-]+&at=2024-03-01", page.url.partition("#")[2])

    page.get_by_label("True on").fill("")
    expect(ask(page, "Who was the owner of Acme while Omar was Dana's manager?").locator("li")).to_have_text(["Dana"])
    expect(page.locator(".anchor .triple")).to_have_text(["Dana manager Omar"])
    page.get_by_label("True on").fill("2024-03-01")
    page.get_by_text("As JSON").click()
    page.get_by_label("Query").fill('{"start": "Dana", "steps": ["manager"], "returns": "duration"}')
    press(page, "Run this query")
    expect(page.locator(".values li")).to_have_text(["790 days about 2.2 years"])
    page.get_by_label("Query").fill("[")
    press(page, "Run this query")
    expect(page.get_by_role("alert")).to_contain_text("as a JSON object")
    expect(ask(page, "Who owns Globex?")).to_contain_text("The graph can't say.")
    follow(page, "Recall this question", "Recall")
    expect(page.get_by_label("Question")).to_have_value("Who owns Globex?")


def test_a_suggestion_is_previewed_then_accepted_and_undone_or_refused_for_good(memory, visitor):
    memory.set("Initech", "plan", "Basic", valid_from="2023-01-01")
    memory.set("Initech Ltd", "plan", "Pro", valid_from="2024-01-01")
    for name, start in (("Initech", "2020"), ("Initech Ltd", "2021")):
        memory.add(name, "office", "Oslo", valid_from=start)
    for user in ("ann", "bob", "eve"):
        memory.scoped(user=user).add("Initech Ltd" if user == "ann" else "Initech", "contact", "Dave")
    memory.add("Dave", "allergic_to", "Nuts")
    page = visitor.sign_in("schema")
    merge, declared = (page.locator(".suggestion", has_text=words) for words in ("another name", "allergic_to"))
    press(merge, "Accept…")
    changes = [r"^joins.*Oslo", r"^ends.*Basic.*2023-01-01 to 2024-01-01", r"^renamed.*Pro", r"^renamed.*Dave"]
    expect(page.locator(".difference")).to_have_text(list(map(re.compile, changes)))
    expect(page.get_by_role("dialog")).to_contain_text("in the scope user=ann")
    assert [fact.object for fact in memory.facts("Initech", "plan")] == ["Basic"]
    press(page, "Merge")
    expect(merge).to_contain_text("Accepted")
    assert [fact.object for fact in memory.facts("Initech", "plan")] == ["Pro"]
    press(merge, "Undo")
    press(merge, "Refuse")
    expect(merge).to_contain_text("Refused.")
    press(declared, "Accept…")
    press(page, "Declare")
    expect(page.locator(".declared tbody tr")).to_have_text([re.compile("allergic_to.*several values at once")])
    page.reload()
    expect(page.get_by_text("Refused (1)")).to_be_visible()
    expect(merge).to_be_hidden()
    assert [fact.object for fact in memory.facts("Initech", "plan")] == ["Basic"]


def test_stored_markup_stays_text_and_each_view_fits_a_phone(memory, visitor, tmp_path):
    own, name = memory.scoped(user=MARKUP), f"Acme {MARKUP}"
    memory.declare({MARKUP: {"subject": MARKUP, "description": MARKUP}})
    turn = own.remember(MARKUP, author=MARKUP, session=MARKUP)
    own.set(name, MARKUP, MARKUP, sources=[turn.id])
    own.add(f"{name} Ltd", MARKUP, MARKUP)
    (file := tmp_path / "page.txt").write_text(MARKUP)
    memory.import_file(file, uri=f"javascript:{MARKUP}")
    page = visitor.sign_in()
    page.set_viewport_size({"width": 390, "height": 800})

    def check(*parts):
        for part in parts:
            expect(page.locator(part).first).to_contain_text(MARKUP)
        assert (page.locator("main img, dialog img").count(), page.title()) == (0, "Whilom")
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    check(".scopes", ".chip", ".ranked", ".change")
    page.locator('a[href^="#document"]').click()
    check(".said", ".heading")
    go(page, "Explore", "Overview")
    page.locator(".scopes a").last.click()
    check("h1", ".threads", ".said", "li.turn .drawn")
    follow(page, "Ask as this user", "Ask")
    page.locator(".centred a").first.click()
    check(".values", ".chain .triple", ".chain .scope", ".parts")
    go(page, "Schema")
    check(".declared td", ".meaning", ".suggestion")
    press(page, "Accept…")
    check(".difference")
    press(page, "Cancel")
    page.get_by_role("button", name="Scope: ").click()
    check("dialog .scopes")


def test_the_demo_has_a_conversation_that_became_facts_and_a_chain(tmp_path):
    demo_store.fill(tmp_path / "demo.db")
    with whilom.open(tmp_path / "demo.db", embedder=None, scope={"user": "mira"}) as mira:
        homes = mira.history("mira", "lives_in")
        assert [(fact.object, fact.valid_to is None) for fact in homes] == [("Bergen", False), ("Voss", True)]
        assert "I live in Voss now." in mira.why(homes[1]).sources[-1].text
        answer = mira.ask(demo_store.QUESTION)
        assert (answer.values, len(answer.facts)) == (("Noor Haddad",), 3)
