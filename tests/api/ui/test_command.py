"""`whilom ui`, and the serving of the page's files."""

import json
import re
from pathlib import Path

import httpx
import pytest

import whilom
from support.browsing import running
from support.serving import bearer, served
from whilom.access import AuthenticationError, Pool, list_tokens
from whilom.cli import main
from whilom.ui import page

STATIC = Path(__file__).parents[3] / "api/ui/static"


def ask(address, path, secret, **body):
    with httpx.Client(
        base_url=address.partition("/ui/")[0], headers=bearer(secret), trust_env=False, timeout=60
    ) as web:
        return web.post(path, json=body) if body else web.get(path)


def enter(address):
    return ask(address, "/ui/enter", address.rpartition("code=")[2])


def test_each_printed_address_signs_in_once_with_a_token_that_no_store_or_log_holds(tmp_path):
    with whilom.open(store := tmp_path / "memory.db") as mem:
        for user in ("ann", "bob"):
            mem.scoped(user=user).add("Acme", "contact", user)
    with running("ui", "--store", store, "--scope", "user=ann", "--read-only", "--no-browser", "--json") as process:
        first = json.loads(process.stdout.readline())["address"]
        assert first.startswith("http://127.0.0.1:")
        token = enter(first).json()["token"]
        assert enter(first).status_code == 401
        assert enter(json.loads(process.stdout.readline())["address"]).json() == {"token": token}
        assert [one["object"] for one in ask(first, "/v1/facts", token, scope="any").json()["items"]] == ["ann"]
        assert ask(first, "/v1/note", token, text="x").status_code == 403
        process.kill()
        assert token not in "".join(process.communicate())
    with whilom.open(store) as mem, pytest.raises(AuthenticationError):
        Pool(mem).authenticate(token)
    with whilom.open(store) as mem:
        assert list_tokens(mem) == []


def test_the_demo_opens_a_browser_on_every_state_and_removes_its_store(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("BROWSER", "echo")
    with running("demo", "--ui") as process:
        printed, opened = (process.stdout.readline().split()[-1] for _ in range(2))
        assert printed != opened
        line = ask(opened, "/v1/timeline", enter(opened).json()["token"], entity="Fernhill Bakery").json()
        assert {one["state"] for one in line["stretches"]} == {"held", "rival", "corrected", "retracted"}
        assert list(scratch.glob("whilom-demo-*"))
        process.terminate()
        assert process.wait() == 0
    assert list(scratch.glob("whilom-demo-*")) == []


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("ui --store absent.db --read-only", "absent.db"),
        ("ui --scope user=ann --any-scope", "Give only one"),
        ("ui --store :memory: --port 70000", "no port 70000"),
        ("demo --no-browser", "Add --ui"),
    ],
)
def test_a_mistaken_command_says_what_to_do(words, remedy, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 1
    assert remedy in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_the_files_need_no_token_and_come_under_a_strict_policy():
    with whilom.open(":memory:") as mem, served(mem, page=page()) as client:
        for path in STATIC.rglob("*.*"):
            response = client.get(f"/ui/{path.relative_to(STATIC).as_posix()}")
            assert (response.content, response.headers["cache-control"]) == (path.read_bytes(), "no-store")
        policy = client.get("/").headers["content-security-policy"]
        assert set(re.findall(r"\S+-src ([^;]+)", policy)) == {"'none'", "'self'"}
        assert "require-trusted-types-for 'script'; trusted-types 'none'" in policy
        assert [client.get(f"/ui/{name}").status_code for name in ("serving.py", "views", "enter")] == [404, 404, 401]
