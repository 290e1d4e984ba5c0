"""Steps that several of the page's tests take."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running(*words):
    command = [sys.executable, "-m", "whilom", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def erase(page):
    press(page, "Erase…")
    page.get_by_label("Type erase").fill("erase")
    press(page.get_by_role("dialog"), "Erase")
