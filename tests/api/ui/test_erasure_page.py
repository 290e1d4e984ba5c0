"""The erasure page and the access report, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

import whilom
from support.browsing import erase, press
from whilom.access import create_token, list_tokens, revoke_token

CLEAN = "Verified: none of it is in the store."
MARKUP = "<img src=x onerror=document.title=1>"


@pytest.fixture
def clinic(memory):
    memory.scoped(user="u1").remember("I am allergic to nuts.", author="May Okafor")
    memory.scoped(user="u2").remember("I moved to Leeds.", author="May Chen")
    memory.set("May Okafor", "email", "okafor@example.com")
    memory.set("Ward 3", "beds", 10, valid_from="2020")
    said = memory.remember("Ward 3 has 12 beds now.", author="May Okafor")
    memory.set("Ward 3", "beds", 12, sources=[said.id])
    memory.note("The lift is mended. May Okafor has the key.", author="Tom Reed")
    memory.scoped(user="bob").note("My PIN is in the drawer. May Okafor owes me lunch.", author="Bob Stone")
    memory.scoped(user="eve").note("I like tea. May Okafor is my landlady.", author="Eve Marsh")
    return memory


def texts(mem):

    return {record.text for record in mem.scoped(whilom.ANY).records(kinds=["episode", "note"])}


def part(page, name):
    return page.get_by_role("region", name=name, exact=True)


def row(page, name, text):
    return part(page, name).get_by_role("listitem").filter(has_text=text)


@pytest.mark.parametrize(
    "edit",
    [
        lambda page: page.get_by_label("Name or id").fill("May Chen"),
        lambda page: page.get_by_label("Keep the records that only mention").check(),
        lambda page: page.get_by_label("Only within").fill("user=u1"),
        lambda page: page.get_by_label("Erase", exact=True).select_option("session"),
    ],
    ids=["name", "mentions", "label", "selector"],
)
def test_any_edit_voids_the_plan(clinic, visitor, edit):
    page = visitor.sign_in("erasure", name="May Okafor")
    expect(page.get_by_role("button", name="Erase…")).to_be_visible()
    edit(page)
    expect(page.get_by_text("The plan is void.")).to_be_visible()
    expect(page.get_by_role("button", name="Erase…")).to_have_count(0)


def test_the_dialog_names_the_subject_that_is_erased(clinic, visitor):
    page, before = visitor.sign_in("erasure", name="May Okafor"), texts(clinic)
    page.get_by_label("Name or id").fill("May Chen")
    page.get_by_label("Keep the records that only mention").check()
    press(page, "Show the plan")
    press(page, "Erase…")
    expect(page.get_by_role("dialog")).to_have_accessible_name("Erase “May Chen” for good?")
    expect(page.get_by_role("dialog")).to_contain_text("Records that only mention them stay")
    page.keyboard.press("Escape")
    erase(page)
    expect(page.get_by_text(CLEAN)).to_be_visible()
    assert texts(clinic) == before - {"I moved to Leeds."}


def test_the_plan_shows_its_groups_and_carries_out_each_choice(clinic, visitor):
    token = create_token(clinic, roles=["read"], scope={"user": "u1"}, name="Her phone")
    page = visitor.sign_in("erasure", name="May Okafor")
    expect(part(page, "Who this is").locator("dd")).to_contain_text(["May Okafor", "user=u1", "okafor@example.com"])
    expect(row(page, "Theirs", "nuts")).to_contain_text(re.compile("user=u1.*by May Okafor"))
    expect(row(page, "Sure mentions", "by Tom Reed").locator("del")).to_have_text("May Okafor has the key.")
    expect(row(page, "Possible mentions", "user=bob").locator("del")).to_have_text("May Okafor owes me lunch.")
    expect(part(page, "Tokens that go").get_by_role("cell")).to_contain_text(["Her phone", token.id])

    press(page, "Keep all 2")
    press(row(page, "Possible mentions", "Bob Stone"), "Take")
    press(row(page, "Facts about others", "Ward 3"), "Keep")
    expect(page.get_by_role("button", name="Erase…")).to_have_count(0)
    press(page, "Update the plan")
    expect(page.get_by_text("Nothing is left to review.")).to_be_visible()
    expect(row(page, "Possible mentions", "Eve Marsh").get_by_role("button", pressed=True)).to_have_text("Keep")
    erase(page)
    expect(page.get_by_text(CLEAN)).to_be_visible()
    assert texts(clinic) == {
        "I moved to Leeds.",
        "The lift is mended.",
        "My PIN is in the drawer.",
        "I like tea. May Okafor is my landlady.",
    }
    assert [fact.object for fact in clinic.facts("Ward 3")] == [12]
    assert [one.id for one in list_tokens(clinic)] == [visitor.token.id]


@pytest.mark.parametrize(("choice", "left"), [("Take all 2", 0), ("Keep all 2", 2)])
def test_what_is_left_unreviewed_is_said_and_can_be_finished(clinic, visitor, choice, left):
    page = visitor.sign_in("erasure", name="May Okafor")
    erase(page)
    expect(page.get_by_text("Not finished")).to_be_visible()
    expect(page.get_by_text(CLEAN)).to_have_count(0)
    press(page, "Review the 2 left")
    press(page, choice)
    press(page, "Update the plan")
    erase(page)
    expect(page.get_by_text(CLEAN)).to_be_visible()
    assert sum("Okafor" in text for text in texts(clinic)) == left
    assert clinic.verify(clinic.receipts()[0], subject="May Okafor").state == "clean"


@pytest.mark.parametrize(("choice", "left"), [("Theirs", set()), ("Someone else's", {"I ride a bike."})])
def test_a_doubtful_scope_is_taken_or_kept(memory, visitor, choice, left):
    memory.remember("I joined in June.", author="Priya Nair")
    memory.scoped(user="priya").note("I ride a bike.")
    page = visitor.sign_in("erasure", name="Priya Nair")
    press(row(page, "Scopes that may be theirs", "user=priya"), choice)
    press(page, "Update the plan")
    erase(page)
    expect(page.get_by_text(CLEAN)).to_be_visible()
    assert texts(memory) == left


@pytest.fixture
def namesakes(memory):
    memory.scoped(user="s1").remember("I keep bees.", author="Sam Lee")
    memory.scoped(user="s2").remember("I keep goats.", author="Sam Lee")
    memory.scoped(user="bob").note("It rained. Sam Lee rang.")
    return memory


def test_a_name_that_fits_two_users_offers_the_choice(namesakes, visitor):
    page = visitor.sign_in("subject", name="Sam Lee")
    press(page, "user=s2")
    expect(part(page, "The report").locator("blockquote")).to_have_text("I keep goats.")
    press(visitor.open("erasure", name="Sam Lee"), "user=s1")
    erase(page)
    press(page, "Review the 1 left")
    press(row(page, "Possible mentions", "rang"), "Take")
    press(page, "Update the plan")
    erase(page)
    expect(page.get_by_text(CLEAN)).to_be_visible()
    assert texts(namesakes) == {"I keep goats.", "It rained."}


@pytest.mark.parametrize("chosen", [False, True])
def test_a_retry_after_a_lost_answer_gives_the_real_receipt(clinic, namesakes, visitor, chosen):
    def lose(route):
        route.fetch()
        route.abort()

    page = visitor.sign_in("erasure", name="Sam Lee" if chosen else "May Okafor")
    if chosen:
        press(page, "user=s1")
    page.route("**/v1/erase", lose, times=1)
    erase(page)
    expect(page.get_by_role("alert")).to_contain_text("It may have been carried out.")
    expect(page.get_by_label("Also refuse")).to_be_disabled()
    press(page.get_by_role("dialog"), "Erase")
    with page.expect_download() as saved:
        press(page, "Download the receipt")
    (receipt,) = clinic.receipts()
    assert receipt.records
    assert json.loads(saved.value.path().read_text())["seal"] == receipt.seal


def test_the_receipt_is_shown_when_the_erasure_takes_the_pages_own_token(clinic, visitor):
    page = visitor.sign_in("erasure", name="May Chen", token={"name": "May Chen", "author": "May Chen"})
    erase(page)
    expect(page.get_by_role("alert")).to_contain_text("That token is missing")
    expect(page.get_by_role("button", name="Download the receipt")).to_be_visible()


def test_a_scoped_token_erases_and_verifies_within_its_scope(clinic, visitor):
    before = texts(clinic)
    clinic.scoped(team="night").remember("I start at ten.", author="May Chen")
    page = visitor.sign_in("erasure", name="May Chen", token={"roles": ["erase"], "scope": {"team": "night"}})
    erase(page)
    expect(page.get_by_text("This token checks only the receipt's own records.")).to_be_visible()
    assert texts(clinic) == before


def test_a_plan_of_twenty_thousand_records_is_searched_and_carried_out(memory, visitor):
    with memory.scoped(user="ann").batch() as batch:
        for number in range(20_000):
            batch.note(f"Entry {number} of the diary.")
    memory.scoped(user="anna").note("Mine stays.")
    page = visitor.sign_in("erasure", name="ann")
    expect(page.get_by_role("heading", name="Theirs (20,000)")).to_be_visible()
    assert page.locator("*").count() < 1_000
    page.get_by_label("Search these records").fill("entry 19999")
    expect(part(page, "Theirs").locator("blockquote")).to_have_text("Entry 19999 of the diary.")
    erase(page)
    expect(page.get_by_text("Erased 20,000 records")).to_be_visible()
    expect(page.get_by_text(CLEAN)).to_be_visible()
    assert texts(memory) == {"Mine stays."}


def test_every_kind_of_receipt_is_listed_and_verified_as_it_is(clinic, visitor):
    revoke_token(clinic, create_token(clinic, roles=["read"], scope={}).id)
    clinic.restrict("Tom Reed")
    clinic.unrestrict("Tom Reed")
    clinic.erase(subject="Nobody Known")
    clinic.erase(subject="May Okafor")
    rows = visitor.sign_in("erasure").get_by_role("listitem")
    expect(rows).to_contain_text(["2 left to review", "Erased 0", "was lifted", "was restricted", "was revoked"])
    expect(rows.get_by_role("button", name="Verify")).to_have_count(2)
    for at, state in enumerate(["Not finished", "Nothing matched."]):
        press(rows.nth(at), "Verify")
        expect(rows.nth(at).locator(".notice.warn")).to_contain_text(state)


def test_the_report_that_is_downloaded_has_nothing_from_the_reviewers_list(clinic, visitor):
    page = visitor.sign_in("subject", name="May Okafor")

    def downloads():
        for name in ("Download as a page", "Download as JSON"):
            with page.expect_download() as saved:
                press(page, name)
            yield saved.value.path().read_text()

    expect(part(page, "For the reviewer only")).to_contain_text("My PIN")
    for sent in (*downloads(), part(page, "The report").inner_text()):
        assert "nuts" in sent
        assert "has the key" in sent
        assert not re.search("PIN|lunch|lift|landlady|Leeds", sent)
    press(row(page, "Held back", "lunch"), "Include in the report")
    expect(part(page, "The report")).to_contain_text("owes me lunch")
    assert [("lunch" in sent, "PIN" in sent) for sent in downloads()] == [(True, False)] * 2


def test_markup_in_a_plan_stays_text(memory, visitor):
    memory.remember("Hello.", author="Priya Nair")
    memory.scoped(user="priya").note("Mine.", author=MARKUP)
    memory.note(f"Fine. Priya Nair typed {MARKUP}", author=MARKUP)
    memory.scoped(user=MARKUP).note(f"Fine. Priya Nair sent {MARKUP}")
    create_token(memory, roles=["read"], scope={}, author="Priya Nair", name=MARKUP)
    for view, names in (("subject", ["The report", "Held back"]), ("erasure", ["Sure mentions", "Tokens that go"])):
        page = visitor.sign_in(view, name="Priya Nair") if view == "subject" else visitor.open(view, name="Priya Nair")
        for name in names:
            expect(part(page, name)).to_contain_text(MARKUP)
        assert page.locator("main img, [onerror]").count() == 0
