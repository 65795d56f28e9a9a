"""Work that every test would repeat is done once in each process. No data is shared."""

import gc
import hashlib
import shutil
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

import pytest
from sqlalchemy import create_engine

from storage.database import Database, _connect_sqlite

STORAGE_TESTS = ("tests/storage/", "tests/released/")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and tests last for the whole run, so the garbage collector need not search them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # as in the service
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def shared_work():
    # SQLAlchemy keeps compiled statements by engine and dialect, and each test has a new engine.
    first = create_engine("sqlite://", query_cache_size=5000)
    first.connect().close()

    def engine_with_shared_statements(url, **options):
        engine = create_engine(url, **options)
        if engine.name == "sqlite":
            engine.dialect, engine._compiled_cache = first.dialect, first._compiled_cache
        return engine

    def connect_without_syncing(path):
        """Syncing guards against a power cut alone, which no test can bring about."""
        connection = _connect_sqlite(path)
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("storage.database.create_engine", engine_with_shared_statements)
        patch.setattr("storage.database._connect_sqlite", connect_without_syncing)
        patch.setattr(hashlib, "scrypt", lru_cache(hashlib.scrypt))
        yield
    first.dispose()


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    """Copied for each test, as migrating takes longer than most tests do."""
    path = tmp_path_factory.mktemp("migrated") / "byline.db"
    with closing(Database(f"sqlite:///{path}")) as database:
        database.migrate()
    return path


@pytest.fixture(autouse=True)
def copied_schema(request, migrated_file, monkeypatch):
    """A new SQLite file begins as that copy, except in the tests of storage itself."""
    migrate = Database.migrate

    def copy_and_migrate(database, **options):
        with suppress(OSError):  # which is Byline's to report
            if database.is_sqlite and not Path(database.name).exists():
                shutil.copyfile(migrated_file, database.name)
        migrate(database, **options)

    if not request.node.nodeid.startswith(STORAGE_TESTS):
        monkeypatch.setattr(Database, "migrate", copy_and_migrate)
