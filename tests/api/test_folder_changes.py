"""Importing a folder again: files that were deleted from it, and claims that were reworded."""

import pytest

from support.files import put

FILES = {"dana.md": "Dana Holt works at Norvik.", "leave.md": "Holiday is 25 days."}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "wiki").mkdir()
    for name, text in FILES.items():
        put(folder / name, text)
    return folder


def recalled(mem, **options):
    return "\n".join(item.text for item in mem.recall("Dana Holt works", floor=0, **options).items)


@pytest.mark.parametrize("uri", [None, "wiki:pages"])
def test_a_deleted_file_and_its_claims_become_past_until_it_returns(place, folder, uri):
    root = place.open(embedder=None)
    mem, bystander = root.scoped(team="ops"), root.scoped(team="ops2")
    for view in (mem, bystander):
        view.import_file(folder, uri=uri, at="2023-01-01", extract=True)
    (folder / "dana.md").unlink()

    mem.import_file(folder, uri=uri, at="2023-06-01", trust="untrusted")
    mem.import_file(folder, uri=uri, at="2023-06-01", dry_run=True)
    assert "Norvik" in recalled(mem)
    assert "no longer current: 1 file" in " ".join(mem.import_file(folder, uri=uri, at="2024-01-01").notes)
    assert ("Norvik" in recalled(mem, kinds=["episode"]), mem.facts("Dana Holt")) == (False, [])
    found = mem.recall("Which file was deleted from its folder?", floor=0, history=True).items
    assert ([item.text for item in found if "deleted" in item.text], mem.jobs()) == ([], [])
    assert "Norvik" in recalled(mem, as_of="2023-09", kinds=["episode"])
    assert [fact.object for fact in bystander.facts("Dana Holt")] == ["Norvik"]
    assert mem.import_file(folder, uri=uri, at="2024-02-01").notes == ()

    put(folder / "dana.md", FILES["dana.md"])
    mem.import_file(folder, uri=uri, at="2024-03-01")
    assert [fact.object for fact in mem.facts("Dana Holt")] == ["Norvik"]


def test_a_folder_that_is_emptied_between_imports_ends_nothing(make_place, folder):
    mem = make_place("sqlite").open(embedder=None)
    mem.import_file(folder, at="2023-01-01")
    for name in FILES:
        (folder / name).unlink()
    put(folder / "new.md", "Parking is free.")
    for _ in range(2):
        mem.import_file(folder)
        assert "Norvik" in recalled(mem)


def test_a_reworded_claim_holds_as_soon_as_the_new_version_is_imported(make_place, folder):
    mem = make_place("sqlite").open(embedder=None)
    mem.import_file(folder, at="2023-01-01", extract=True)
    put(folder / "dana.md", "Dana Holt works for Norvik.")
    mem.import_file(folder, at="2024-01-01")
    assert ([fact.object for fact in mem.facts("Dana Holt")], mem.jobs()) == (["Norvik"], [])
