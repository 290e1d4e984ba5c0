"""One browser, server and tab for all these tests, since loading the page is most of the cost. Each has a tenant."""

import os
import shutil
import socket
import threading
import uuid
from urllib.parse import urlencode

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import whilom
from support.parts import unavailable
from support.serving import in_tenant
from whilom.access import create_token
from whilom.access.grants import ROLES
from whilom.server import create_app
from whilom.ui import Door, page

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
PATIENCE = 60_000
WINDOW = {"width": 1360, "height": 900}
SIGN_OUT = """() => {
    for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
    history.replaceState(null, "", "#");
    dispatchEvent(new CustomEvent("signedout", { detail: { asked: true } }));
}"""


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("WHILOM_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        unavailable("no Chromium on PATH. Install it, or set WHILOM_TEST_CHROMIUM.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


class Site:
    def __init__(self, path, port):
        self.today, self.address = "2025-01-01", f"http://127.0.0.1:{port}"
        self.mem = whilom.open(path, embedder=None, clock=lambda: self.today)
        self.door = Door("held-in-the-process")
        self.app = create_app(self.mem, page=page(self.door))


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site = Site(tmp_path_factory.mktemp("ui") / "memory.db", listener.getsockname()[1])
        server = uvicorn.Server(uvicorn.Config(site.app, log_config=None, ws="none"))
        serving = threading.Thread(target=server.run, args=([listener],))
        serving.start()
        yield site
        server.should_exit = True
        serving.join()
        site.mem.close()


@pytest.fixture
def memory(site):
    site.today = "2025-01-01"
    mem = in_tenant(site.mem, uuid.uuid4().hex)
    yield mem
    mem.close()


class Visitor:
    def __init__(self, page, site, memory):
        self.page, self._site, self.memory = page, site, memory

    def open(self, view="", **params):
        self.page.goto(f"{self._site.address}/ui/#{view}?{urlencode(params)}")
        return self.page

    def sign_in(self, view="", *, token=None, **params):
        self.token = create_token(self.memory, **{"roles": ROLES, "scope": whilom.ANY} | (token or {}))
        self.page.evaluate("address => history.replaceState(null, '', address)", f"#{view}?{urlencode(params)}")
        self.page.get_by_label("Token").fill(self.token.secret)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("navigation", name="Views", exact=True)).to_be_attached()
        return self.page


@pytest.fixture(scope="package")
def tab(browser, site):
    """The page, asking for a token, and a list of its faults."""
    faults = []
    with browser.new_context(viewport=WINDOW, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        # The browser logs each refusal of the API, and some tests ask for one.
        context.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        context.on("request", lambda sent: sent.url.startswith(f"{site.address}/") or faults.append(sent.url))
        (page := context.new_page()).goto(f"{site.address}/ui/")
        page.get_by_label("Token").wait_for()
        yield page, faults


@pytest.fixture
def visitor(tab, site, memory):
    """Whatever a test does, the page must throw nothing, break no policy and ask no other host."""
    page, faults = tab
    yield Visitor(page, site, memory)
    for other in set(page.context.pages) - {page}:
        other.close()
    page.unroute_all()
    page.set_viewport_size(WINDOW)
    page.evaluate(SIGN_OUT)
    found, faults[:] = faults[:], []
    assert found == []
