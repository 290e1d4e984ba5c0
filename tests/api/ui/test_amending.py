"""Correcting, retracting and reviewing in the page, each after a preview."""

import pytest
from playwright.sync_api import expect

from support.browsing import press
from whilom import Literal

MARKUP = "<img src=x onerror=document.title=1>"


def spans(mem, predicate="plan"):
    return [
        (fact.object, *(time and str(time.date()) for time in (fact.valid_from, fact.valid_to)))
        for fact in mem.history("Acme", predicate)
    ]


def correcting(page, value):
    page.locator("button.bar.held", has_text=value).click()
    press(page, "Correct…")
    return page.get_by_role("dialog")


def correct(page, value, **boxes):
    dialog = correcting(page, value)
    for label, text in boxes.items():
        dialog.get_by_label(label).fill(text)
    press(dialog, "Correct")
    expect(page.get_by_text("Corrected.")).to_be_visible()


def test_moving_only_a_date_moves_it_and_keeps_a_texts_line_breaks(memory, visitor):
    address = Literal("1 High Street\r\nLeeds\nLS1")
    memory.set("Acme", "plan", "Basic", valid_from="2020-01-01", valid_to="2024-01-01")
    memory.set("Acme", "address", address, valid_from="2020-01-01")
    page = visitor.sign_in("timeline", entity="Acme")
    correct(page, "Basic", Until="2023-01-01")
    assert spans(memory) == [("Basic", "2020-01-01", "2023-01-01")]
    correct(page, "Basic", From="2021-01-01")
    assert spans(memory) == [("Basic", "2021-01-01", "2023-01-01")]
    correct(page, "High Street", From="2019-01-01")
    assert spans(memory, "address") == [(address, "2019-01-01", None)]


@pytest.mark.parametrize("known", ["2024-02-01", ""], ids=["as known earlier", "with no end"])
def test_a_correction_shows_all_that_it_replaces_and_is_refused_if_that_changes(known, memory, site, visitor):
    ann = memory.scoped(user="ann")
    site.today = "2024-01-10"
    ann.set("Acme", "plan", "Basic")
    memory.scoped(user="anna").set("Acme", "plan", "Hers")
    site.today = "2024-06-01"
    ann.set("Acme", "plan", MARKUP, trust="verified")
    page = visitor.sign_in("timeline", entity="Acme", known=known, token={"trust": "verified"})
    dialog = correcting(page, "Basic")
    dialog.get_by_label("The right value").fill("Trial")
    dialog.get_by_label("Until").fill("")
    expect(dialog.locator(".difference", has_text="goes")).to_contain_text(["Basic", MARKUP], ignore_case=True)
    expect(dialog).to_contain_text("This changes 1 verified fact.")
    expect(dialog).to_contain_text("3 changes in the scope user=ann")
    assert dialog.locator("img").count() == 0

    ann.set("Acme", "plan", "Max", valid_from="2024-09-01", trust="verified")
    press(dialog, "Correct")
    expect(dialog).to_contain_text("Nothing was stored, since the memory has changed.")
    expect(dialog.locator(".difference", has_text="Max")).to_be_visible()
    assert len(spans(ann)) == 3
    press(dialog, "Correct")
    expect(dialog).to_have_count(0)
    assert (spans(ann), len(spans(memory.scoped(user="anna")))) == ([("Trial", "2024-01-10", None)], 1)


def test_why_shows_what_ended_a_fact_and_retracts_that(memory, visitor):
    memory.add("Acme", "uses", "SSO", valid_from="2020-01-01")
    said = memory.remember(f"We dropped it. {MARKUP}", at="2022-01-01")
    memory.end("Acme", "uses", "SSO", sources=[said.id])
    page = visitor.sign_in("timeline", entity="Acme")
    page.locator("button.bar").click()
    ending = page.locator("h3:text('Ended by') + ul")
    expect(ending.locator("blockquote")).to_have_text(f"We dropped it. {MARKUP}")
    press(ending, "Retract…")
    expect(page.locator("dialog ins")).to_have_text("from 2020-01-01")
    press(page, "Retract")
    expect(page.get_by_text("Retracted.")).to_be_visible()
    assert spans(memory, "uses") == [("SSO", "2020-01-01", None)]


def test_a_quarantined_claim_shows_its_source_and_what_it_replaces_and_its_approval_is_undone(memory, visitor):
    memory.set("Acme", "plan", "Basic", valid_from="2020-01-01")
    said = memory.remember(f"Acme is on Free. {MARKUP}", trust="untrusted", at="2022-01-01")
    memory.set("Acme", "plan", "Free", sources=[said.id])
    page = visitor.sign_in("quarantine")
    row = page.locator(".card > ul > li", has_text="Acme · plan · Free")
    expect(row.locator("blockquote")).to_have_text(f"Acme is on Free. {MARKUP}")
    expect(row.locator(".difference", has_text="Basic").locator("ins")).to_have_text("2020-01-01 to 2022-01-01")
    for after_a_reload in (False, True):
        press(row, "Approve")
        expect(page.get_by_text("1 statement waits")).to_be_visible()
        assert memory.facts("Acme")[0].object == "Free"
        if after_a_reload:
            page.reload()
            page.get_by_text("Earlier approvals").click()
        press(page, "Undo…")
        press(page.get_by_role("dialog"), "Undo")
        expect(page.get_by_text("2 statements wait")).to_be_visible()
        assert spans(memory) == [("Basic", "2020-01-01", None)]
