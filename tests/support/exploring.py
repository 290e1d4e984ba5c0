"""Steps for moving between the page's views."""

from playwright.sync_api import expect

from support.browsing import press


def follow(page, link, heading):
    """Waits for the new page, since the old one may have links of the same names."""
    page.locator("main").get_by_role("link", name=link).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)


def go(page, view, heading=None):
    page.get_by_role("navigation", name="Views", exact=True).get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(heading or view)


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    press(page, "Ask")
    return page.get_by_role("region", name="Answer")
