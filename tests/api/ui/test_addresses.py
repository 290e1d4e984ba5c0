"""Addresses can be shared, and give a browser's history no name, question or query."""

import re

import pytest
from playwright.sync_api import expect

import whilom
from support.browsing import erase, press
from support.serving import in_tenant
from whilom.access import create_token

SEALED = re.compile(r"sealed=[\w-]+\.[\w-]+")
CLOSED = "This address no longer opens."


@pytest.fixture
def page(memory, visitor):
    memory.set("Priya Nair", "lives_in", "Leeds")
    page = visitor.sign_in()
    page.get_by_role("link", name="Priya Nair", exact=True).click()
    expect(page).to_have_url(SEALED)
    return page


def opened_elsewhere(browser, address, mem):
    """In a browser of its own, with another token."""
    other = browser.new_page()
    other.goto(address)
    other.get_by_label("Token").fill(create_token(mem, roles=["read"], scope=whilom.ANY).secret)
    press(other, "Sign in")
    expect(other.locator("main :is(h1:not(.brand), [role=alert])")).to_be_visible()
    shown = other.locator("main").inner_text()
    other.close()
    return shown


def test_no_address_holds_a_name_a_label_a_question_or_a_query(page):
    seen = [page.url]
    page.on("framenavigated", lambda frame: seen.append(frame.url))
    page.get_by_role("link", name="Plan an erasure").click()
    page.get_by_label("Only within").fill("user=priya")
    press(page, "Show the plan")
    page.get_by_role("link", name="Recall").click()
    press(page, "Scope: all")
    page.get_by_label("Labels, one a line").fill("user=priya")
    press(page, "Apply")
    expect(page.get_by_role("button", name="Scope: user=priya")).to_be_visible()
    for view, label, text, key in (
        ("Recall", "Question", "Where does Priya Nair live?", "Enter"),
        ("Cypher", "Query", "RETURN 'Priya' AS name", "Control+Enter"),
    ):
        with page.expect_response("**/ui/key"):
            page.get_by_role("link", name=view).click()
        before, box = page.url, page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press(key)
        page.wait_for_url(lambda url, before=before: url[:60] != before[:60] and bool(SEALED.search(url)))
        page.reload()
        expect(box).to_have_value(text)
    seen += page.locator("a").evaluate_all("all => all.map(link => link.href)")
    assert len(seen) > 12
    assert not re.search("priya", " ".join(seen), re.IGNORECASE)


def test_an_address_opens_for_the_tenants_tokens_until_an_erasure(page, memory, browser, site):
    assert "Priya Nair" in opened_elsewhere(browser, address := page.url, memory)
    with in_tenant(site.mem, "another") as stranger:
        assert CLOSED in opened_elsewhere(browser, address, stranger)
    assert page.request.post(f"{site.address}/ui/key").status == 401
    assert page.request.get(f"{site.address}/ui/key").status == 404

    page.get_by_role("link", name="Plan an erasure").click()
    erase(page)
    expect(page.get_by_text("Verified")).to_be_visible()
    assert CLOSED in opened_elsewhere(browser, address, memory)
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text(CLOSED)
    assert "Priya" not in page.content()


def test_a_link_opens_in_a_new_tab(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Leeds", exact=True).click(button="middle")
    expect(opened.value.get_by_role("heading", level=1)).to_have_text("Leeds")


def test_a_tab_signs_in_when_another_answers_late(memory, visitor):
    memory.set("Acme", "plan", "Pro")
    page = visitor.page
    form = page.locator("main.door").element_handle()
    visitor.open("graph", entity="Acme")
    form.wait_for_element_state("hidden")
    token = create_token(memory, roles=["read"], scope={})
    page.evaluate("token => new BroadcastChannel('whilom-session').postMessage({ token })", token.secret)
    expect(page.get_by_role("heading", level=1)).to_have_text("Acme")
