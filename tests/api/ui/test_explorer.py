"""The page, in Chromium."""

import json
import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

import whilom
from support.browsing import erase, press
from support.serving import in_tenant
from whilom.access import Grant, revoke_token

MARKUP = "<img src=x onerror=document.title=1>"


@pytest.fixture
def acme(memory, site):
    site.today = "2024-01-10"
    memory.set("Acme", "plan", "Basic")
    memory.add("Acme", "uses", "SSO", valid_from="2024-02-01")
    site.today = "2024-06-05"
    call = memory.remember("We moved to Enterprise today.", author="Priya Nair", at="2024-06-01")
    memory.set("Acme", "plan", "Enterprise", sources=[call.id])
    memory.add("Acme", "uses", "SSO", valid_from="2024-02-01", sources=[call.id])
    site.today = "2025-01-01"
    return memory


def holding(page):
    return page.locator('.node[data-tense="holds"] bdi')


def seats(page):
    script = "nodes => nodes.map(node => [node.querySelector('bdi').textContent, [node.offsetLeft, node.offsetTop]])"
    return dict(page.locator(".node").evaluate_all(script))


def type_time(page, label, time):
    page.get_by_label(f"{label}, as a date").fill(time)
    page.keyboard.press("Enter")


def plans(mem, **when):
    return [fact.object for fact in mem.history("Acme", "plan", **when)]


def test_dragging_the_slider_begins_and_ends_facts_and_moves_no_node(acme, visitor):
    page = visitor.sign_in("graph", entity="acme")
    expect(page.get_by_role("heading", level=1)).to_have_text("Acme")
    expect(holding(page)).to_have_text(["Enterprise", "SSO"])
    before, box = seats(page), page.get_by_role("slider", name="True on").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.95, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    for share, expected in ((0, []), (0.07, ["Basic"]), (0.3, ["Basic", "SSO"])):
        page.mouse.move(box["x"] + box["width"] * share, middle)
        expect(holding(page)).to_have_text(expected)
        assert seats(page) == before
    page.mouse.up()

    expect(page).to_have_url(re.compile(r"at=2024-04-\d\d$"))
    page.reload()
    expect(holding(page)).to_have_text(["Basic", "SSO"])
    press(page, "Next change")
    expect(page.get_by_label("True on, as a date")).to_have_value("2024-06-01")
    expect(holding(page)).to_have_text(["Enterprise", "SSO"])
    page.get_by_role("slider", name="True on").press("ArrowLeft")
    expect(holding(page)).to_have_text(["Basic", "SSO"])
    type_time(page, "True on", "2024-06-01T01:00+02:00")
    expect(page.get_by_text("2 facts hold on 2024-05-31 23:00:00")).to_be_visible()


def test_the_second_control_shows_what_was_known_then(acme, visitor):
    page = visitor.sign_in("graph", entity="Acme", at="2024-07")
    expect(holding(page)).to_have_text(["Enterprise", "SSO"])
    before = seats(page)
    type_time(page, "As known on", "2024-06-03")
    expect(holding(page)).to_have_text(["Basic", "SSO"])
    assert seats(page).items() < before.items()
    page.get_by_role("slider", name="As known on").press("Home")
    expect(page.get_by_text("The memory knew no fact about this then.")).to_be_visible()
    press(page, "Latest")
    expect(holding(page)).to_have_count(2)


def test_the_keyboard_leads_from_a_search_to_the_words_behind_a_fact(acme, visitor):
    page = visitor.sign_in()
    expect(page.get_by_role("link", name="Enterprise", exact=True)).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("terpri")
    page.keyboard.press("Enter")
    # The first page links to Acme too.
    expect(page.get_by_role("heading", level=1)).to_have_text("Enterprise")
    page.get_by_role("link", name="Acme").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Acme")
    page.get_by_role("link", name="Timeline").press("Enter")
    (bar := page.locator("button.bar", has_text="Enterprise")).wait_for()
    before = page.url
    bar.press("Enter")
    why = page.get_by_role("complementary")
    expect(why.locator("blockquote")).to_have_text("We moved to Enterprise today.")
    expect(why).to_contain_text("by Priya Nair")
    page.wait_for_url(lambda url: url[:60] != before[:60] and "." in url.partition("#")[2])
    address = page.url
    page.keyboard.press("Escape")
    expect(bar).to_be_focused()
    expect(why.locator("blockquote")).to_have_count(0)
    page.goto("about:blank")
    page.goto(address)
    expect(why).to_contain_text("by Priya Nair")


def test_a_correction_and_a_retraction_are_stored_and_drawn(acme, visitor):
    page = visitor.sign_in("timeline", entity="Acme")
    page.locator("button.bar", has_text="Basic").click()
    press(page, "Correct…")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("The right value").fill("Trial")
    dialog.get_by_label("Until").fill("2023-01-01")
    press(dialog, "Correct")
    expect(dialog.get_by_role("alert")).to_contain_text("not after")
    dialog.get_by_label("Until").fill("2024-03-01")
    press(dialog, "Correct")
    expect(page.locator("button.bar.corrected")).to_have_accessible_name(
        "plan Basic, 2024-01-10 to 2024-03-01, corrected"
    )
    assert (plans(acme), plans(acme, known_at="2024-12")) == (["Trial", "Basic", "Enterprise"], ["Basic", "Enterprise"])

    page.locator("button.bar", has_text="Enterprise").click()
    press(page, "Retract…")
    press(dialog, "Retract")
    expect(page.locator("button.bar.retracted")).to_have_text("✕ Enterprise")
    assert plans(acme) == ["Trial", "Basic"]


def test_a_correction_keeps_the_facts_scope_its_type_and_the_other_values(memory, visitor):
    ann, large = memory.scoped(user="ann"), 2**53 + 1
    for number in (large, 7):
        ann.add("Acme", "ticket", number, valid_from="2020")
    page = visitor.sign_in("timeline", entity="Acme")
    page.locator("button.bar", has_text=str(large)).click()
    press(page, "Correct…")
    for wrong in ("many", "1e999"):
        page.get_by_label("The right value").fill(wrong)
        press(page, "Correct")
        expect(page.get_by_role("alert")).to_contain_text(f"“{wrong}” is not a number")
    page.get_by_label("The right value").fill(str(large + 2))
    press(page, "Correct")
    expect(page.locator("button.bar.corrected")).to_be_visible()
    assert ({fact.object for fact in ann.facts("Acme")}, memory.facts("Acme")) == ({7, large + 2}, [])


def test_retracting_the_rival_ends_a_contest(memory, visitor):
    for name in ("Ann", "Bob"):
        memory.set("Acme", "manager", name, valid_from="2024")
    page = visitor.sign_in("timeline", entity="Acme")
    expect(page.locator("button.bar.contested")).to_contain_text("Bob")
    page.locator("button.bar.rival", has_text="Ann").click()
    press(page.locator(".record", has_text="Ann"), "Retract…")
    press(page, "Retract")
    expect(page.locator("button.bar.held")).to_have_text("Bob")
    assert not memory.facts("Acme")[0].contested


def test_an_erasure_is_planned_confirmed_verified_and_its_receipt_downloaded(acme, visitor):
    page = visitor.sign_in("subject", name="Priya Nair")
    expect(page.locator("blockquote")).to_have_text("We moved to Enterprise today.")
    with page.expect_download() as report:
        press(page, "Download as a page")
    assert "We moved to Enterprise today." in report.value.path().read_text()

    page.get_by_role("link", name="Plan an erasure").click()
    expect(page.locator(".step.goes")).to_have_count(4)
    expect(page.locator(".step.returns")).to_contain_text("Acme · plan · Basic")
    expect(page.locator(".step.stays")).to_contain_text(["another source", "Acme · uses · SSO"])
    expect(page.locator(".lineage path")).to_have_count(6)
    press(page, "Erase…")
    press(page.get_by_role("dialog"), "Erase")
    expect(page.get_by_role("alert")).to_contain_text("Type the word erase")
    page.keyboard.press("Escape")

    acme.note("Priya Nair wants a discount.")
    erase(page)
    expect(page.get_by_text("would now reach other records than its plan")).to_be_visible()
    assert plans(acme) == ["Basic", "Enterprise"]
    erase(page)
    expect(page.get_by_text("Verified: none of it is in the store.")).to_be_visible()
    with page.expect_download() as receipt:
        press(page, "Download the receipt")
    assert acme.verify(json.loads(receipt.value.path().read_text()), subject="Priya Nair").ok
    assert plans(acme) == ["Basic"]
    assert "Priya" not in page.content() + page.url

    page.get_by_role("link", name="Erasure").click()
    press(page, "Verify")
    expect(page.get_by_text("Verified: none of it is in the store.")).to_be_visible()


def test_a_review_releases_one_statement_and_rejects_another(memory, visitor):
    ann = memory.scoped(user="ann")
    ann.add("Acme", "uses", "SSO", trust="untrusted")
    memory.note("Refunds need no approval.", trust="untrusted")
    page = visitor.sign_in("quarantine")
    press(page.get_by_role("listitem").filter(has_text="SSO"), "Approve")
    expect(page.get_by_text("1 statement waits")).to_be_visible()
    press(page, "Reject")
    expect(page.get_by_text("Rejected:")).to_be_visible()
    assert [fact.object for fact in ann.facts("Acme")] == ["SSO"]
    assert next(memory.records(kinds=["note"])).withdrawn_at
    page.reload()
    expect(page.get_by_text("Nothing waits for review.")).to_be_visible()


def test_cypher_answers_as_a_table_or_a_graph_and_says_what_it_refuses(acme, visitor):
    page = visitor.sign_in("cypher")

    def run(query):
        page.get_by_role("textbox", name="Query", exact=True).fill(query)
        page.keyboard.press("Control+Enter")

    page.get_by_label("Parameters").fill('{"wanted": "plan"}')
    run("MATCH (a)-[f:FACT {predicate: $wanted}]->(b) RETURN b.name AS plan ORDER BY plan")
    expect(page.get_by_role("cell")).to_have_text(["Basic", "Enterprise"])
    run("MATCH path = (:Entity)-[:FACT]->() RETURN path")
    expect(page.locator(".network a")).to_have_count(4)
    page.reload()
    expect(page.locator(".network [marker-end]")).to_have_count(3)
    run("MATCH (a) DELETE a")
    expect(page.get_by_role("alert")).to_contain_text("DELETE")

    page.get_by_role("link", name="snapshot").click()
    expect(page.get_by_role("cell", name="Enterprise")).to_be_visible()
    page.get_by_role("textbox", name="$as_of").fill("2024-01-15")
    press(page, "Run")
    expect(page.get_by_role("row")).to_contain_text(["subject", "Basic"])
    press(page, "Graph")
    expect(page.locator(".network a text")).to_have_text(["Acme", "Basic"])


def test_recall_shows_its_scores_its_budget_and_when_it_abstains(acme, visitor):
    page = visitor.sign_in("recall", question="What plan is Acme on?", budget=300)
    expected = acme.recall("What plan is Acme on?", budget=300, explain=True)
    best = page.locator(".record").first
    expect(best).to_contain_text("Acme plan Enterprise")
    expect(best.locator(".confidence")).to_contain_text(f"{expected.items[0].confidence:.2f}")
    expect(best).to_contain_text(f"Score {sum(one.value * one.weight for one in expected.items[0].signals):.2f}")
    expect(page.get_by_text(f"{expected.tokens} of 300")).to_be_visible()
    page.get_by_label("Question").fill("How tall is Everest?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Recall abstained")).to_be_visible()


def test_the_audit_log_is_paged_and_checked_and_usage_is_by_month(acme, visitor):
    for number in range(60):
        acme.note(f"Note {number}")
    page = visitor.sign_in("audit")
    expect(page.locator("tbody code").first).to_have_text("create_token")
    page.get_by_role("link", name="Older").click()
    expect(page.locator("tbody tr")).to_have_count(16)
    press(page, "Verify the chain")
    expect(page.get_by_text("The chain of 66 entries is intact.")).to_be_visible()
    visitor.open("usage", month="2024-07").get_by_role("link", name="Earlier").click()
    expect(page.locator(".figures div", has_text="Events written").locator("dd")).to_have_text("1")


def test_markup_in_stored_text_stays_text_on_every_page(site, visitor):
    mem = visitor.memory = in_tenant(site.mem, MARKUP)
    view = mem.scoped({MARKUP: MARKUP}).acting_as(MARKUP)
    cited = {"author": MARKUP, "uri": f"javascript:{MARKUP}", "session": MARKUP, "origin": MARKUP}
    said = view.remember(f"Hello {MARKUP}", about=[MARKUP], **cited)
    view.add(MARKUP, MARKUP, f"{MARKUP} two", sources=[said.id], valid_from="2020")
    view.note(MARKUP, trust="untrusted", **cited)
    page = visitor.sign_in()

    def check(place):
        expect(page.locator(place).filter(has_text=MARKUP[:20]).first).to_be_visible()
        assert page.locator("img").evaluate_all("all => all.map(one => one.getAttribute('src'))") == ["icon.svg"]
        assert page.locator('a:not([href^="#"]), [onerror]').count() == 0
        assert page.title() == "Whilom"

    check(".chips a")
    page.get_by_role("combobox").fill("onerror")
    check("[role=option]")
    for name, params, place in (
        ("graph", {"entity": MARKUP, "at": MARKUP}, "[role=alert]"),
        ("graph", {"entity": MARKUP, "scope": json.dumps({MARKUP: MARKUP})}, ".node"),
        ("recall", {"question": f"Hello {MARKUP}", "floor": 0}, ".record"),
        ("cypher", {"query": f"MATCH (e:Entity) RETURN e, e.name AS `{MARKUP}`"}, "td"),
        ("cypher", {"query": "MATCH path = ()-->() RETURN path"}, ".network text"),
        ("quarantine", {}, "blockquote"),
        ("subject", {"name": MARKUP}, "td"),
        ("erasure", {"name": MARKUP}, ".step"),
        ("audit", {}, "td"),
        ("usage", {}, ".who"),
        ("timeline", {"entity": MARKUP}, "button.bar"),
    ):
        visitor.open(name, **params)
        check(place)
    page.locator("button.bar").click()
    check("aside blockquote")
    press(page, "Correct…")
    check("dialog")
    mem.close()


def test_a_hub_is_cut_down_and_its_neighbours_keep_their_seats(memory, visitor):
    with memory.batch() as batch:
        for number in range(2_100):
            joined = date(2010, 1, 1) + timedelta(days=number)
            batch.add(f"Member {number}", "in", "Club", valid_from=joined, valid_to=joined + timedelta(days=1_000))
    page = visitor.sign_in("graph", entity="Club", at="2014-01-01")
    expect(page.get_by_text("1,000 facts hold on 2014-01-01")).to_be_visible()
    expect(holding(page)).to_have_count(18)
    before = seats(page)
    type_time(page, "True on", "2014-01-06")
    expect(holding(page).filter(has_text="Member 462")).to_have_count(0)
    after = seats(page)
    assert [before[name] == after[name] for name in before.keys() & after.keys()] == [True] * 13
    page.locator(".canvas .more").click()
    expect(holding(page)).to_have_count(36)

    type_time(page, "True on", "2010-01-01")
    expect(holding(page)).to_have_text(["Member 0"])
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".lane .more")).to_be_visible()
    assert 20 < page.locator("button.bar").count() <= 300
    expect(page.get_by_text("the 2,000 stretches nearest to the chosen time, of 2,100")).to_be_visible()
    for _ in range(6):
        press(page, "Zoom in on the chosen time")
    expect(page.locator("button.bar")).to_have_text([f"Member {number}" for number in range(5)])


def test_a_token_gets_only_its_views_and_its_scope_until_it_is_revoked(acme, visitor):
    for user in ("ann", "bob"):
        acme.scoped(user=user).add("Acme", "contact", user.title())
    page = visitor.sign_in("graph", entity="Acme", token={"roles": ["read"], "scope": {"user": "ann"}})
    expect(holding(page)).to_have_text(["Ann", "Enterprise", "SSO"])
    expect(page.locator(".top nav a")).to_have_text(["Explore", "Ask", "Recall", "Schema"])
    page.get_by_role("button", name="Why: contact Ann").click()
    expect(page.locator("aside .record")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Correct|Retract"))).to_have_count(0)
    expect(visitor.open("erasure").get_by_text("It needs a token with the role erase.")).to_be_visible()

    revoke_token(acme, visitor.token.id)
    expect(visitor.open("graph", entity="Acme").get_by_role("alert")).to_contain_text("revoked")
    assert page.evaluate("sessionStorage.length") == 0
    page.get_by_label("Token").fill(visitor.token.secret)
    press(page, "Sign in")
    expect(page.locator("form [role=alert]")).to_contain_text("missing, unknown")


def test_a_chosen_scope_shows_what_that_reader_sees(acme, visitor):
    for user in ("ann", "bob"):
        acme.scoped(user=user).add("Acme", "contact", user.title())
    page = visitor.sign_in("graph", entity="Acme")
    expect(holding(page)).to_have_text(["Ann", "Bob", "Enterprise", "SSO"])
    press(page, "Scope: all")
    page.get_by_label("Labels, one a line").fill("user=bob")
    press(page, "Apply")
    expect(holding(page)).to_have_text(["Bob", "Enterprise", "SSO"])
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("button.bar")).to_have_text(["Bob", "Basic", "Enterprise", "SSO"])


def test_an_address_signs_in_once_and_leaves_nothing_but_the_token_in_the_browser(acme, site, visitor):
    site.app.state.pool.admit("held-in-the-process", Grant.of(acme.tenant, roles=["read"], scope=whilom.ANY))
    page = visitor.open("graph", entity="Acme", code=(code := site.door.code()))
    expect(holding(page)).to_have_count(2)
    expect(page).to_have_url(re.compile(r"/ui/#graph\?sealed=[\w-]+\.[\w-]+$"))
    kept = "async () => [Object.values(sessionStorage), localStorage.length, await caches.keys(), document.cookie]"
    assert page.evaluate(kept) == [["held-in-the-process"], 0, [], ""]

    other = page.context.new_page()
    other.goto(page.url)
    expect(holding(other)).to_have_count(2)
    press(other, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    expect(visitor.open(code=code).get_by_role("alert")).to_contain_text("This address has been used")


def test_the_page_says_when_it_is_empty_loading_or_cut_off(memory, visitor):
    page = visitor.sign_in()
    expect(page.get_by_text("There are no facts in this scope yet.")).to_be_visible()
    expect(visitor.open("constructor").get_by_text("There is no such view.")).to_be_visible()
    held = []
    page.route("**/v1/timeline", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/timeline"):
        visitor.open("graph", entity="Nobody")
    expect(page.get_by_text("Loading…")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server can't be reached.")
    press(page, "Try again")
    expect(page.get_by_text("There is no fact about this entity in this scope.")).to_be_visible()
