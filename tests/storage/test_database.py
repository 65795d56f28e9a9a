import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from storage import migrations
from storage.database import Database, StorageError
from storage.tables import metadata
from storage.upkeep import backups, leases, state
from tests.lab import Lab, paper
from tests.support import both_engines

NOW = datetime(2026, 11, 4, tzinfo=UTC)
LATER = NOW + timedelta(minutes=1)


@both_engines
def test_the_migrations_build_the_declared_schema(database):
    def declared(name, kind, _):
        return not (name or "").startswith("search")

    with database.transaction(write=False) as tx:
        context = MigrationContext.configure(tx, opts={"include_name": declared})
        assert compare_metadata(context, metadata) == []
        scripts = ScriptDirectory.from_config(migrations.configure(tx))
        assert scripts.get_current_head() == migrations.HEAD


@both_engines
def test_a_newer_schema_is_refused(database):
    with database.transaction(write=True) as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer Byline"):
        database.migrate()


@both_engines
def test_processes_starting_together_migrate_once(database_url):
    code = f"from storage.database import Database; Database({database_url!r}).migrate()"
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: subprocess.run([sys.executable, "-c", code]), range(3))
    assert [run.returncode for run in runs] == [0, 0, 0]


@both_engines
async def test_a_lease_has_one_holder_until_it_expires(database):
    one, other = leases.new_holder(), leases.new_holder()
    assert await database.write(leases.take, "harvest", one, NOW, LATER)
    assert not await database.write(leases.take, "harvest", other, NOW, LATER)
    await database.write(leases.release, "harvest", other)
    assert not await database.write(leases.take, "harvest", other, NOW, LATER)
    assert await database.write(leases.take, "harvest", other, LATER, LATER)


@both_engines
async def test_a_dead_local_holders_lease_is_taken_at_once_but_not_another_hosts(database):
    code = "from storage.upkeep.leases import new_holder; print(new_holder())"
    dead = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    for holder, taken in ((dead, True), (f"elsewhere{dead}", False)):
        await database.write(leases.take, holder, holder, NOW, LATER)
        assert await database.write(leases.take, holder, leases.new_holder(), NOW, LATER) is taken


async def test_a_locked_database_gives_a_clear_error(database, database_url, monkeypatch):
    monkeypatch.setattr("storage.database.BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(database.name)) as other, closing(Database(database_url)) as ours:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="database is locked"):
            await ours.write(state.put, "key", 1)
        other.rollback()
        await ours.write(state.put, "key", 1)


async def test_a_full_database_is_named_and_its_work_can_be_redone(offline_lab):
    def limit(pages):
        return lambda tx: tx.exec_driver_sql(f"PRAGMA max_page_count = {pages}").all()

    await offline_lab.ask("follow Ada Quill --anyone")
    listed = [paper(n, abstract="Tides. " * 200) for n in range(1, 101)]
    await offline_lab.database.write(limit(1))
    with pytest.raises(StorageError, match="disk is full"):
        await offline_lab.feed(*listed)
    await offline_lab.database.write(limit(1_000_000))
    await offline_lab.feed(*listed)
    assert len(await offline_lab.digest()) == 100


@both_engines
@pytest.mark.parametrize("target", ["sqlite", "postgres"])
async def test_a_backup_restores_whole_into_either_engine(offline_lab, target, tmp_path, request):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(1))
    await lab.digest()
    await lab.feed(paper(2))
    backups.back_up(lab.database, tmp_path / "backup.db")
    assert backups.is_backup(tmp_path / "backup.db")

    on_sqlite = target == "sqlite"
    url = (
        f"sqlite:///{tmp_path}/new.db"
        if on_sqlite
        else request.getfixturevalue(target).new_database()
    )
    with closing(Database(url)) as database:
        database.migrate()
        backups.restore(tmp_path / "backup.db", database)
        restored = Lab(database, lab.clock, lab.arxiv, offline=True)
        await restored.ask("follow Bo Fenn --anyone")
        await restored.feed(paper(1), paper(2), paper(3))
        assert sorted(entry[0] for entry in await restored.digest()) == ["2611.00002", "2611.00003"]
        assert "3 matches" in await restored.say("search tidal cache")
        with pytest.raises(StorageError, match="not empty"):
            backups.restore(tmp_path / "backup.db", database)


def test_two_databases_can_be_migrated_at_once(tmp_path):
    def migrated(number):
        with closing(Database(f"sqlite:///{tmp_path}/{number}.db")) as database:
            database.migrate()
            with database.transaction(write=False) as tx:
                return migrations.is_current(tx)

    with ThreadPoolExecutor() as pool:
        assert all(pool.map(migrated, range(3)))
