"""Connections and transactions, kept off the event loop."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from storage import migrations
from storage.errors import BadDatabaseUrl, StorageError
from storage.migrations.sqlite import copy_aside, upgrading
from storage.turns import SharedThreads, on_behalf_of

__all__ = ["Database", "StorageError", "Tx", "on_behalf_of"]

Tx = Connection
P = ParamSpec("P")
T = TypeVar("T")

BUSY_SECONDS = 30.0
THREADS = 4


class Database:
    """Runs queries, each a function of a transaction, on SQLite or PostgreSQL."""

    def __init__(self, url: str) -> None:
        self._engine = _engine(url)
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        self._migrated = False
        self._readers = SharedThreads(THREADS, "read")
        # SQLite has one writer at a time; a queue is fairer than its busy-waiting.
        self._writers = SharedThreads(1 if self.is_sqlite else THREADS, "write")

    @property
    def name(self) -> str:
        """Where the data is, without any password."""
        url = self._engine.url
        return str(url.database) if self.is_sqlite else url.set(query={}).render_as_string()

    def migrate(self, *, keep_copy: bool = True) -> None:
        """Bring the schema up to date, whole or not at all. A SQLite file is copied aside first."""
        if self.is_sqlite:
            _make_private(Path(self.name))
        with self.transaction(write=False) as tx:
            current = migrations.is_current(tx)
        if not current:
            with self._connection() as tx, upgrading(tx) if self.is_sqlite else nullcontext():
                if self.is_sqlite and keep_copy and (old := migrations.outdated_revision(tx)):
                    copy_aside(Path(self.name), old)
                migrations.upgrade(tx)
        self._migrated = True

    async def read(
        self, query: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(False, lambda tx: query(tx, *args, **kwargs))

    async def write(
        self, change: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(True, lambda tx: change(tx, *args, **kwargs))

    async def _run(self, write: bool, work: Callable[[Tx], T]) -> T:
        def run() -> T:
            with self.transaction(write=write) as tx:
                return work(tx)

        return await (self._writers if write else self._readers).run(run)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Tx]:
        """A reader sees one snapshot. A writer is refused once a newer Byline has migrated."""
        with self._connection() as tx:
            if self.is_sqlite:
                tx.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            elif not write:
                tx.execution_options(isolation_level="REPEATABLE READ")
            if write and self._migrated:
                migrations.require_current(tx)
            yield tx

    @contextmanager
    def _connection(self) -> Iterator[Tx]:
        """Commits at the end, and turns the driver's failures into StorageError."""
        try:
            with self._engine.connect() as tx:
                yield tx
                tx.commit()
        except (exc.IntegrityError, exc.DataError):
            raise  # a bug of ours, which deserves its traceback in the log
        except (exc.DBAPIError, exc.TimeoutError, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StorageError(f"The database ({self.name}) failed: {cause}") from error

    def close(self) -> None:
        self._readers.shutdown()
        self._writers.shutdown()
        self._engine.dispose()


def _engine(text: str) -> Engine:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise BadDatabaseUrl("it is not a database URL") from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise BadDatabaseUrl("SQLite needs a file, or nothing would be remembered")
        path = Path(str(url.database)).expanduser()
        return create_engine(
            url.set(drivername="sqlite", database=str(path)),
            creator=lambda: _connect_sqlite(path),
            pool_use_lifo=True,  # the connection whose page cache is warm
            pool_size=2 * THREADS,
        )
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres_engine(url)
    raise BadDatabaseUrl("only SQLite and PostgreSQL are supported")


def _make_private(path: Path) -> None:
    """Create the file for its owner alone, and take others' rights from one that exists.

    SQLite gives a new log the file's mode. A failure is left for the connection to report.
    """
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)
    files = (Path(f"{path.resolve()}{ending}") for ending in ("", "-wal", "-shm"))
    ours = [path.parent] if path.parent == user_data_path("byline") else []
    for existing in (*filter(os.path.isfile, files), *ours):
        with suppress(OSError):
            existing.chmod(existing.stat().st_mode & 0o700)


def _connect_sqlite(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    # A digest's statements have to fit in the cache. It is no larger, because each length of an
    # IN list is another statement, and a large one.
    connection = sqlite3.connect(
        path,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=64,
    )
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # Two processes creating one file: the switch to WAL does not wait by itself.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    # FULL, because a post's "attempted" mark has to survive a power cut.
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864;"
    )
    return connection


def _postgres_engine(url: URL) -> Engine:
    defaults: dict[str, Any] = {
        "connect_timeout": 10,
        "tcp_user_timeout": 60_000,
        "client_encoding": "utf8",
        "options": f"-c lock_timeout={BUSY_SECONDS:.0f}s",
    }
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={name: value for name, value in defaults.items() if name not in url.query},
            pool_pre_ping=True,
            pool_size=2 * THREADS,
        )
    except ImportError:
        raise BadDatabaseUrl("PostgreSQL needs Byline installed with its postgres extra") from None
    event.listen(engine, "connect", _replace_nuls)
    return engine


def _replace_nuls(connection: Any, _record: object) -> None:
    """PostgreSQL refuses a NUL in text, which a SQLite database and so a backup can hold."""
    from psycopg.types.string import StrDumperUnknown

    class WithoutNuls(StrDumperUnknown):
        def dump(self, obj: str) -> bytes:
            return obj.replace("\0", "\ufffd").encode()

    connection.adapters.register_dumper(str, WithoutNuls)
