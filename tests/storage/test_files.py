"""What a SQLite database leaves on the disk, and who can read it."""

import os
from contextlib import closing

import pytest

from storage.database import Database
from storage.upkeep import state
from tests.released.samples import write_backup


@pytest.fixture(autouse=True)
def usual_umask(monkeypatch, tmp_path):
    monkeypatch.setattr("storage.database.user_data_path", lambda name: tmp_path / name)
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(folder):
    return {path.name: path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())}


async def test_a_new_database_and_its_folder_are_private(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'new/lab.db'}")) as database:
        database.migrate()
        await database.write(state.put, "any", 1)
        files = dict.fromkeys(("lab.db", "lab.db-wal", "lab.db-shm"), 0o600)
        assert modes(tmp_path / "new") == {"new": 0o700, **files}


@pytest.mark.parametrize(("name", "mode"), [("byline", 0o700), ("projects", 0o755)])
async def test_existing_files_are_mended_and_only_bylines_own_folder(tmp_path, name, mode):
    (folder := tmp_path / name).mkdir()
    url = f"sqlite:///{write_backup('0012', folder / 'byline.db')}"
    with closing(Database(url)) as running, closing(Database(url)) as database:
        await running.write(state.put, "any", 1)
        assert set(modes(folder).values()) == {0o755, 0o644}
        database.migrate()
        found = modes(folder)
    assert (found.pop(name), set(found.values())) == (mode, {0o600})


def test_an_upgrade_deletes_what_a_killed_one_left(tmp_path):
    path = write_backup("0012", tmp_path / "byline.db")
    (tmp_path / "byline.db.schema-0012.partial").write_bytes(path.read_bytes()[:5000])
    (tmp_path / ".byline-k2x").mkdir()
    write_backup("0001", tmp_path / ".byline-k2x/byline.db")
    with closing(Database(f"sqlite:///{path}")) as database:
        database.migrate()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "byline.db",
        "byline.db.schema-0012",
    ]
