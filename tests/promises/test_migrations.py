"""An older store gets the tables and indexes that a new one has."""

import shutil

import apsw
import neo4j
import pytest

import whilom
from support import kept
from whilom.adapters.stores.sqlite import migrations
from whilom.cli.render import upgrading


@pytest.fixture
def released(tmp_path):
    return shutil.copy(kept.FOLDER / "format-1" / "store.sqlite", tmp_path)


def shape(path):
    columns = "SELECT s.name, c.name FROM sqlite_schema s, pragma_table_info(s.name) c ORDER BY 1, 2"
    with apsw.Connection(str(path)) as db:
        indexes = {
            name: sql and sql.split()
            for name, sql in db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'index'")
        }
        found = db.execute(columns).fetchall(), indexes
    db.close()
    return found


def test_an_interrupted_migration_changes_nothing_and_the_next_shows_its_progress(
    released, shell, tmp_path, monkeypatch
):
    before = shape(released)
    with monkeypatch.context() as patched, pytest.raises(whilom.StoreError):  # noqa: PT012
        patched.setitem(migrations._STEPS, 1, (*migrations._STEPS[1], "SELECT * FROM no_such_table"))
        whilom.open(released)
    assert shape(released) == before

    monkeypatch.setattr(upgrading, "_SECONDS_APART", 0)
    _, out, err = shell.run(f"facts Acme --store {released} --tenant {kept.TENANT}")
    assert ("Acme" in out, "tables, step 1 of" in err, "Upgrading the store: record" in err) == (True, True, True)
    whilom.open(tmp_path / "new.db").close()
    assert shape(released) == shape(tmp_path / "new.db")


def test_neo4j_indexes_of_an_earlier_shape_are_replaced(second_neo4j):
    uri, auth, _ = second_neo4j
    whilom.open(uri, auth=auth).close()
    with neo4j.GraphDatabase.driver(uri, auth=auth) as driver:

        def indexes():
            return dict(driver.execute_query("SHOW INDEXES YIELD name, properties").records)

        right = indexes()
        for statement in (
            "DROP INDEX whilom_claim_scope",
            "DROP INDEX whilom_record_restricted",
            "CREATE INDEX whilom_record_restricted FOR (x:Record) ON (x.tenant, x.restricted)",
            "MATCH (s:WhilomStore) SET s.format = 1",
        ):
            driver.execute_query(statement)
        with whilom.open(uri, auth=auth, tenant="upgraded") as mem:
            assert mem.facts("Acme") == []
        assert indexes() == right
