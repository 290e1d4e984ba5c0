"""The page says what went wrong in its own terms, reads times as it shows them, and fits a phone."""

import csv
import json
import re
import shlex

from playwright.sync_api import expect

from support.browsing import erase, press, running
from whilom.cli import main


def title(page):
    return page.get_by_role("heading", level=1)


def test_a_new_store_is_filled_by_its_own_advice_and_a_view_survives_signing_in(browser, tmp_path, monkeypatch):
    store = tmp_path / "my stores" / "new.db"
    with running("ui", "--store", store, "--tenant", "acme", "--no-browser", "--json") as process:

        def printed():
            return json.loads(process.stdout.readline())["address"]

        with browser.new_context() as own:
            (page := own.new_page()).goto(printed())
            advice = page.locator("code", has_text="whilom set").first.inner_text()
            monkeypatch.chdir(tmp_path)
            assert str(store) in advice
            assert main(shlex.split(advice)[1:]) == 0
            page.reload()
            page.get_by_role("link", name="Acme", exact=True).first.click()
            expect(title(page)).to_have_text("Acme")
            expect(page).to_have_url(re.compile(r"sealed=[\w-]+\.[\w-]+"))
            address = page.url
        for way in ("in the same tab", "in a new tab", "pasted"):
            with browser.new_context() as other:
                (page := other.new_page()).goto(address)
                page.get_by_label("Token").wait_for()
                if way == "pasted":
                    page.get_by_label("Token").fill(printed())
                    press(page, "Sign in")
                else:
                    (page if way == "in the same tab" else other.new_page()).goto(printed())
                for tab in other.pages:
                    expect(title(tab)).to_have_text("Acme")


def test_a_search_finds_a_name_that_no_address_keeps_after_an_erasure(memory, visitor):
    memory.add("Ben Ray Luján", "party", "Democrat")
    memory.scoped(user="<i>dana</i>").remember("Good morning.")
    page = visitor.sign_in()
    seen = []
    page.on("framenavigated", lambda frame: seen.append(frame.url))
    page.get_by_role("combobox", name="Find an entity").fill("dana")
    page.get_by_role("option", name="Conversations of <i>dana</i>").click()
    expect(page.get_by_text("Good morning.")).to_be_visible()
    page.get_by_role("combobox", name="Find an entity").fill("Ben Lujan")
    page.get_by_role("option", name="Ben Ray Luján").click()
    page.get_by_role("link", name="Plan an erasure").click()
    erase(page)
    expect(page.get_by_text("Verified")).to_be_visible()
    page.get_by_role("link", name="Recall", exact=True).click()
    for label in ("Question", "True on"):
        page.get_by_label(label).fill("Ben Lujan")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("True on: 'Ben Lujan' is not a date")
    assert len(seen) > 3
    assert not re.search("Ben\\W|Luj(a|%)", " ".join([*seen, page.url]))


def test_recall_blames_the_budget_and_its_time_goes_along_to_an_entity(memory, visitor):
    memory.set("Acme", "plan", "Basic", valid_from="2020")
    page = visitor.sign_in("recall", question="What plan is Acme on?", budget=5)
    expect(page.locator(".notice.warn")).to_have_text(re.compile("none fits the budget of 5 tokens"))
    page.get_by_label("Budget").fill("")
    page.get_by_label("True on").fill("2023/06/01")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Acme").first.click()
    expect(page.get_by_text("1 fact holds on 2023-06-01")).to_be_visible()


def test_typing_a_time_that_is_shown_gives_the_same_view(memory, site, visitor):
    for second, plan in (("01.1", "Basic"), ("07.123456", "Trial"), ("07.9", "Pro")):
        site.today = f"2025-01-01T10:00:{second}Z"
        memory.correct("Acme", "plan", plan, valid_from="2020")
    page = visitor.sign_in("timeline", entity="Acme")
    box, held = page.get_by_label("As known on, as a date"), page.locator("button.bar.held")
    for _ in range(2):
        press(page, "Known earlier")
    expect(held).to_have_text("Trial")
    for typed, plan in (("2025-01-01 10:00", "Pro"), (box.input_value(), "Trial"), ("2025-01-01 10:00:01", "Basic")):
        box.fill(typed)
        box.press("Enter")
        expect(held).to_have_text(plan)


def test_cypher_warns_and_downloads_more_rows_than_it_shows(memory, visitor):
    memory.set("=Acme", "plan", "Basic", valid_from="2020")
    query = "MATCH ()-[f:FACT]->() WHERE f.valid_from < date('2021-01-01') RETURN count(f)"
    page = visitor.sign_in("cypher", query=query, at="2019")
    expect(page.locator(".notice.warn")).to_contain_text(["doesn't use $as_of", "compares a time with a date"])
    many = "MATCH (e)-[:FACT]->() UNWIND range(1, 10001) AS n RETURN e.name, n"
    page.get_by_role("textbox", name="Query", exact=True).fill(many)
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("rows that a page can show. Download them")
    with page.expect_download() as download:
        press(page, "Download as CSV")
    rows = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0], rows[1][0]) == (10_002, ["e.name", "n"], "'=Acme")


def test_a_bad_month_date_or_token_is_explained_beside_its_form(memory, site, visitor):
    for day in range(1, 4):
        site.today = f"2025-01-0{day}T12:00"
        for actor in ("<b>ann</b>", "anna"):
            memory.acting_as(actor).note("A note.")
    page = visitor.sign_in("usage", month="2026-13")
    expect(page.locator("form", has=page.get_by_label("Month"))).to_contain_text("“2026-13” is not a month")

    visitor.open("audit", since="soon")
    expect(page.get_by_role("alert")).to_contain_text("From: 'soon' is not a date")
    for label, text in (("Actor", "<b>ann</b>"), ("Action", "note"), ("From", "2025-01-02"), ("To,", "2025-01-03")):
        page.get_by_label(label).fill(text)
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_contain_text(["01-03 12:00:00note<b>ann</b>", "01-02 12:00:00note<b>ann</b>"])
    expect(page.locator("tbody tr")).to_have_count(2)

    press(page, "Sign out")
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_have_text(
        "That token is missing, unknown, expired or revoked. Paste a new one."
    )


def test_at_phone_width_no_date_is_cut_and_the_drawings_fit(memory, site, visitor):
    site.today = "2025-01-01T10:00:07.123456Z"
    for name in ("Priya Nair", "Maria Silva", "A rather long name of a contact person"):
        memory.add("Acme", "contact", name, valid_from="2020")
    visitor.page.set_viewport_size({"width": 390, "height": 800})
    page = visitor.sign_in()
    outside = """all => all.filter(one => one.getBoundingClientRect().right > 390 || one.getBoundingClientRect().x < 0
        || one.matches("input") && one.scrollWidth > one.clientWidth).length"""
    for view, part in (("graph", ".node"), ("timeline", "button.bar")):
        visitor.open(view, entity="Acme", at=site.today, known=site.today)
        expect(page.locator(part)).to_have_count(3)
        assert page.locator(f"{part}, .core, .when").evaluate_all(outside) == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390
