"""One pass through the page as it is shipped: `whilom ui` on Neo4j, with the default embedder, through an erasure."""

import json
import re

from playwright.sync_api import expect

from support.browsing import erase, press, running
from support.exploring import ask, follow, go


def test_a_person_is_browsed_corrected_recalled_and_erased(browser, make_place, monkeypatch):
    place = make_place("neo4j")
    mem = place.open(embedder=None)
    for name, city in (("Priya Nair", "Leeds"), ("Priya Naik", "York")):
        said = mem.remember(f"{name} moved to {city}.", at="2020-01-01")
        mem.set(name, "lives_in", city, sources=[said.id])
    for user, author in (("priya", "Priya Nair"), ("priyam", "Priyam Rao")):
        mem.scoped(user=user).observe([{"role": "user", "content": "I work at Initech."}], author=author)
    mem.set("Initech", "located_in", "Oslo", valid_from="2020")
    for variable, value in zip(("WHILOM_NEO4J_USER", "WHILOM_NEO4J_PASSWORD"), place.auth, strict=True):
        monkeypatch.setenv(variable, value)
    words = "ui", "--store", place.location, "--tenant", place.tenant, "--no-browser", "--json"
    with running(*words) as process, browser.new_context() as context:
        context.set_default_timeout(120_000)
        (page := context.new_page()).goto(json.loads(process.stdout.readline())["address"])

        def recalled():
            page.get_by_role("link", name="Recall", exact=True).click()
            page.get_by_role("heading", name="Recall", exact=True).wait_for()
            page.get_by_label("Question").fill("Where has Priya moved to?")
            page.keyboard.press("Enter")
            page.get_by_text("Embedder:").wait_for()
            return page.locator("main").inner_text()

        expect(page.locator(".scopes .name")).to_have_text(["Shared", "priya", "priyam"])
        follow(page, re.compile("^priya Priya Nair"), "priya")
        expect(page.locator("li.turn .triple")).to_have_text(["Priya Nair works_at Initech"])
        go(page, "Schema")
        expect(page.locator(".suggestion", has_text="works_at")).to_be_visible()
        go(page, "Ask")
        question = "Where is the employer of Priya Nair located?"
        expect(ask(page, question).locator("li")).to_have_text(["Oslo"])
        expect(page.locator(".stretch")).to_have_count(2)

        before = recalled()
        assert ("Leeds" in before, "Embedder: none" in before) == (True, False)

        page.get_by_role("combobox", name="Find an entity").fill("nair pri")
        page.get_by_role("option", name="Priya Nair").click()
        page.get_by_role("button", name="Why: lives_in Leeds").click()
        press(page, "Correct…")
        page.get_by_label("Until").fill("2023-01-01")
        press(page, "Correct")
        expect(page.get_by_text("Corrected.")).to_be_visible()
        assert [fact.valid_to.year for fact in mem.history("Priya Nair")] == [2023]

        page.get_by_role("link", name="Plan an erasure").click()
        erase(page)
        expect(page.get_by_role("button", name="Download the receipt")).to_be_visible()
        after = recalled()
        assert ("Leeds" in after, "Nair" in after, "York" in after) == (False, False, True)
        go(page, "Ask")
        expect(ask(page, question)).to_contain_text("The graph can't say.")
        go(page, "Explore", "Overview")
        expect(page.locator(".scopes .name")).to_have_text(["Shared", "priyam"])
        expect(page.locator("main")).not_to_contain_text("Nair")
    assert {record.subject for record in mem.records(kinds=["claim"])} == {"Priya Naik", "Initech"}
