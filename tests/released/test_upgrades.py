"""A database, backup or export of every release opens whole, and an upgrade loses nothing."""

import json
import sqlite3
from contextlib import closing
from copy import deepcopy
from pathlib import Path

import pytest
from alembic import command
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import text

from bot.messages import File
from storage import migrations
from storage.database import Database, StorageError
from storage.upkeep import backups, state
from storage.upkeep.faults import Work
from tests.lab import Lab, paper, text_of
from tests.released.samples import HERE, RELEASES, contents, fill, write_backup
from tests.standins.arxiv import ArxivStandIn
from tests.support import FakeClock, both_engines

every_release = pytest.mark.parametrize("schema", RELEASES)
pytestmark = pytest.mark.filterwarnings("ignore:.*(expression-based|Did not recognize type)")


@pytest.fixture
def unopened(database_url):
    with closing(Database(database_url)) as database:
        yield database


def holds(new, old):
    """Whether `new` has all that `old` has. It may have gained tables, columns and fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def as_released(tables):
    """Put the faults and the tasks' times back where they were kept before schema 0013."""
    tables = deepcopy(tables)
    rows = tables.get("faults", [])
    by_key = {(row["work"], row["destination"]): row for row in rows}
    for row in tables["destinations"]:
        suspension = by_key.pop(("SUSPENSION", row["address"]), None)
        row["fault"] = suspension["reason"] if suspension else ""
        row["owner_told"] = bool(suspension and not suspension["tell_at"])
    titled = ({**row, "work": Work[work].title(to)} for (work, to), row in by_key.items())
    tables["faults"] = sorted(titled, key=lambda row: row["work"])
    for row in tables["state"]:
        if row["key"].startswith("task "):
            row["key"] = f"duty {Work[row['key'].removeprefix('task ')].value}"
        elif row["key"] in ("harvest", "openalex.account"):
            row["value"] |= {"fault": "", "failing_since": None if row["key"] == "harvest" else 0}
    return tables


def assert_kept(after, before):
    after = as_released(after)
    for tables in (after, before):
        tables["state"].sort(key=lambda row: row["key"])
    for table, rows in before.items():
        assert holds(after[table], rows), (table, rows, after[table])


async def carries_on(database, schema):
    """Nothing that was posted comes again, and nothing that was waiting is lost."""
    clock = FakeClock()
    clock.advance(days=1)
    async with ArxivStandIn(clock=clock) as arxiv:
        lab = Lab(database, clock, arxiv, offline=True)
        for asked, released in json.loads((HERE / schema / "replies.json").read_text()).items():
            assert holds((await lab.ask(asked)).data, released), asked
        assert "2611.00004" in await lab.say("search levy walk")
        await lab.ask("follow Kim Oak --anyone")
        await lab.feed(*map(paper, (1, 5, 6)))
        # Since schema 0012, a doubtful paper that was confirmed is still to be posted.
        waiting = ["1", "5", "6"] if schema == "0001" else ["1", "2", "5", "6"]
        assert sorted(entry[0][-1] for entry in await lab.digest()) == waiting
        await lab.ask("digest", "discord:100")
        assert [found[-1] for found in lab.chat.ids("100")] == ["1", "5", "6", "1"]
        if schema != "0001":
            cites = [id for id, _, kind in await lab.digest(to="slack:C3") if kind == "cites"]
            assert cites == ["doi:10.1234/w12"]
            await lab.deliver_notices("slack:C3")
            assert text_of(lab.chat.cards("C3")).count("Unsent") == 1
        await lab.close()


@both_engines
@every_release
async def test_a_filled_database_keeps_every_row(unopened, database_url, schema):
    fill(database_url, schema)
    before = contents(unopened)
    assert [table for table, rows in before.items() if not rows] == ["leases"]
    unopened.migrate()
    assert_kept(contents(unopened), before)
    await carries_on(unopened, schema)


@both_engines
@every_release
async def test_a_released_backup_restores_and_is_left_as_it_was(database, schema, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    written = write_backup(schema, folder / "backup.db").read_bytes()
    backups.restore(folder / "backup.db", database)
    assert [path.read_bytes() for path in folder.iterdir()] == [written]
    with closing(Database(f"sqlite:///{folder / 'backup.db'}")) as released:
        assert_kept(contents(database), contents(released))
    await carries_on(database, schema)


@every_release
async def test_a_released_export_imports_whole(offline_lab, schema):
    released = (HERE / schema / "export.csv").read_bytes()
    await offline_lab.ask("import", file=File("export.csv", released))
    again = (await offline_lab.ask("export")).file.content
    for old, new in zip(released.splitlines(), again.splitlines(), strict=True):
        assert new.startswith(old)


async def test_a_released_export_with_settings_imports_whole(offline_lab):
    released = (HERE / "0012" / "settings.csv").read_bytes()
    await offline_lab.ask("import", file=File("settings.csv", released))
    again = (await offline_lab.ask("export --settings")).file.content.splitlines()
    for old in released.splitlines():
        assert any(new.startswith(old) for new in again), old


def add_step(monkeypatch, step):
    """As if the last migration also did this."""
    upgrade = command.upgrade

    def with_step(config, revision):
        upgrade(config, revision)
        step(Operations(MigrationContext.configure(config.attributes["connection"])))

    monkeypatch.setattr(command, "upgrade", with_step)


def rebuild(op):
    with op.batch_alter_table("destinations") as batch:
        batch.drop_constraint("ck_destinations_layout")
        batch.create_check_constraint("ck_destinations_layout", "layout IN ('full', 'titles')")
    for table in ("follows", "digests", "evidence"):
        with op.batch_alter_table(table, recreate="always"):
            pass


def test_rebuilding_tables_on_sqlite_keeps_rows_and_numbering(unopened, monkeypatch):
    write_backup("0001", Path(unopened.name))
    with unopened.transaction(write=True) as tx:  # as if later follows had been deleted
        tx.execute(text("UPDATE sqlite_sequence SET seq = 50"))
    before = contents(unopened)
    add_step(monkeypatch, rebuild)
    unopened.migrate()
    assert_kept(contents(unopened), before)
    with unopened.transaction(write=True) as tx:
        declared = dict(tx.exec_driver_sql("SELECT name, sql FROM sqlite_master").all())
        assert "titles" in declared["destinations"]
        assert all("AUTOINCREMENT" in declared[table] for table in ("follows", "digests"))
        assert "WITHOUT ROWID" in declared["evidence"]
        assert tx.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = 'follows'")) == 50
        tx.execute(text("DELETE FROM destinations"))
        assert tx.scalar(text("SELECT count(*) FROM follows")) == 0  # foreign keys are on again


def test_an_upgrade_that_orphans_rows_is_undone(unopened, monkeypatch):
    write_backup("0001", Path(unopened.name))
    before = contents(unopened)
    add_step(monkeypatch, lambda op: op.execute("DELETE FROM follows"))
    with pytest.raises(StorageError, match=r"undone: a row of .* nothing in follows"):
        unopened.migrate()
    assert contents(unopened) == before


def test_a_sqlite_file_is_copied_aside_once_with_what_its_log_holds(unopened, tmp_path):
    write_backup("0001", Path(unopened.name))
    with unopened.transaction(write=True) as tx:
        state.put(tx, "unmerged", True)
    before = contents(unopened)
    unopened.migrate()
    unopened.migrate()
    (aside,) = tmp_path.glob("*.schema-*")
    assert (aside.name, aside.stat().st_mode & 0o777) == ("byline.db.schema-0001", 0o600)
    with closing(Database(f"sqlite:///{aside}")) as copy:
        assert contents(copy) == before


def test_without_room_for_the_copy_nothing_is_upgraded(unopened, tmp_path):
    write_backup("0001", Path(unopened.name))
    (tmp_path / "byline.db.schema-0001").mkdir()
    with pytest.raises(StorageError, match="not upgraded, as it could not be copied"):
        unopened.migrate()
    with closing(sqlite3.connect(unopened.name)) as file:
        assert file.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


def test_a_new_database_leaves_no_copy(database, tmp_path):
    assert not list(tmp_path.glob("*.schema-*"))


@both_engines
async def test_a_running_service_stops_when_the_schema_moves_past_it(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(1))
    with lab.database.transaction(write=True) as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = contents(lab.database)
    lab.clock.advance(days=1)
    await lab.tick()
    assert f"knows up to {migrations.HEAD}" in await lab.say("follow Bo Fenn")
    assert (contents(lab.database), lab.chat.ids()) == (before, [])


@both_engines
def test_an_upgrade_dates_citing_papers_and_counts_listed_names(unopened, database_url):
    fill(database_url, "0012")
    unopened.migrate()
    rows = contents(unopened)
    assert [(row["outcome"], row["digest_id"]) for row in rows["extras"]] == [
        ("posted", 1),
        ("waiting", None),
    ]
    unlisted = {row["display"]: row["papers"] - row["listed"] for row in rows["names"]}
    # The follow of Ada Quill fetched two earlier papers, which no poll has listed.
    assert {name: n for name, n in unlisted.items() if n} == {"Ada Quill": 2, "Bo Fenn": 2}
