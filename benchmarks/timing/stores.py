"""Databases to measure on: empty ones, and copies of one with very many papers.

The large ones take a quarter of an hour to fill, so they are kept in CACHE between runs.
"""

import asyncio
import os
import secrets
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path

import psycopg

from benchmarks.timing import workload
from bot.base.clock import Clock
from bot.harvest.poll import polling
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.listing import Listing, Sighting
from bot.sources.resources import Resources
from storage.database import Database
from storage.migrations import HEAD
from storage.records import Source
from tests.standins.postgres import Postgres

CACHE = Path(os.environ.get("BENCH_CACHE") or Path(tempfile.gettempdir(), "byline-bench"))
PER_MONTH = 25_000
PER_DAY = 1250
_FILLED = ("baseline", "versions", "names", "changes", "state", "aliases")


def stored_id(number):
    month, within = divmod(number, PER_MONTH)
    return f"{23 + month // 12}{month % 12 + 1:02}.{within + 1:05}"


@contextmanager
def opened(url):
    with closing(Database(url)) as database:
        database.migrate()
        yield database


async def _fill(url, papers):
    with opened(url) as database:
        arxiv = Arxiv(database, Clock(), offline=True)
        async with polling(Resources(database, arxiv, Clock(), offline=True)) as poll:
            for start in range(0, papers, PER_DAY):
                day = date(2023, 1, 2) + timedelta(days=start // PER_DAY * 1.5)
                numbers = range(start, min(start + PER_DAY, papers))
                page = [Sighting(workload.record(n, stored_id(n), day), day) for n in numbers]
                await poll.read(Listing(Source.OAI, day, tuple(page)))
                print(f"\rFilling the cache: {numbers.stop:,}", end="", file=sys.stderr)
    print(file=sys.stderr)


def _cached(papers):
    """Another schema or size gets another cache."""
    return f"large_{HEAD}_{papers}"


def _large_file(papers):
    kept, partial = (CACHE / f"{_cached(papers)}.{ending}" for ending in ("db", "partial"))
    if not kept.exists():
        asyncio.run(_fill(f"sqlite:///{partial}", papers))  # takes up an interrupted filling
        partial.rename(kept)
    return kept


def _load(url, path):
    """The same rows into PostgreSQL, in a third of the time that polling them would take."""
    with opened(url), psycopg.connect(url) as target, closing(sqlite3.connect(path)) as source:
        (index,) = target.execute("SELECT pg_get_indexdef('search'::regclass)").fetchone()
        target.execute("DROP INDEX search")
        for table in _FILLED:
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(column[0] for column in rows.description)
            with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        target.execute("SELECT setval('versions_number_seq', max(number)) FROM versions")
        target.execute("SET maintenance_work_mem = '1GB'")
        target.execute(index)


class Sqlite:
    name = "SQLite"

    def __enter__(self):
        CACHE.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="run-", dir=CACHE))
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.folder)

    def empty(self):
        return f"sqlite:///{self.folder / secrets.token_hex(4)}.db"

    def large(self, papers):
        url = self.empty()
        shutil.copy(_large_file(papers), url.removeprefix("sqlite:///"))
        os.sync()
        return url

    def size(self, url):
        return Path(url.removeprefix("sqlite:///")).stat().st_size


class KeptPostgres(Postgres):
    """With PostgreSQL's default settings, and data that outlives the server."""

    name = "PostgreSQL"

    def __init__(self):
        super().__init__(durable=True)
        self._folder = CACHE / "postgres"
        self._server = f"postgresql://byline@127.0.0.1:{self.port}"

    def __enter__(self):
        if not (self._folder / "data").exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            if self._user:
                shutil.chown(self._folder, self._user)
            self._run("initdb", "-U", "byline", "-A", "trust", "-E", "UTF8")
        self.start()
        self.folder = Path(tempfile.mkdtemp(prefix="run-", dir=CACHE))
        return self

    def __exit__(self, *_):
        for name in self._databases("test_"):
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")
        self._run("pg_ctl", "stop", "-w", "-m", "fast")
        shutil.rmtree(self.folder)

    def empty(self):
        return self.new_database()

    def large(self, papers):
        template = _cached(papers)
        if template not in self._databases(template):
            url = self.empty()
            _load(url, _large_file(papers))
            self._execute("VACUUM ANALYZE", _name(url))  # as autovacuum would have by now
            self._execute(f"ALTER DATABASE {_name(url)} RENAME TO {template}")
        name = f"test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return f"{self._server}/{name}"

    def size(self, url):
        return self._execute(f"SELECT pg_database_size('{_name(url)}')")[0]

    def _databases(self, prefix):
        return self._execute(f"SELECT datname FROM pg_database WHERE datname ^@ '{prefix}'")

    def _execute(self, statement, database="postgres"):
        with psycopg.connect(f"{self._server}/{database}", autocommit=True) as connection:
            cursor = connection.execute(statement)
            return [row[0] for row in cursor] if cursor.description else []


def _name(url):
    return url.rpartition("/")[2]
