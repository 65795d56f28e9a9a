"""What each release wrote, as `fill.py` saved it."""

import gzip
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command
from sqlalchemy import MetaData, insert, select

from storage import migrations
from storage.database import Database
from storage.upkeep import backups

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/backup.db.gz"))


def write_backup(schema, path):
    path.write_bytes(gzip.decompress((HERE / schema / "backup.db.gz").read_bytes()))
    return path


def fill(url, schema="0001"):
    """Makes the empty database at `url` a filled one of that release, not yet upgraded."""
    with closing(Database(url)) as target, TemporaryDirectory() as folder:
        with closing(Database(f"sqlite:///{write_backup(schema, Path(folder, 'b.db'))}")) as source:
            tables = contents(source)
        with target.transaction(write=True) as tx:
            command.upgrade(migrations.configure(tx), schema)
            for table in _tables(tx):
                if tables[table.name]:
                    tx.execute(insert(table), tables[table.name])
            if target.is_sqlite:
                tx.exec_driver_sql("INSERT INTO search (search) VALUES ('rebuild')")
            backups.continue_numbering(tx, _tables(tx), tx)


def contents(database):
    """Every row of every table, whatever the schema, without the full-text index."""
    with database.transaction(write=False) as tx:
        return {
            table.name: [
                {name: value for name, value in row.items() if name != "search"}
                for row in tx.execute(select(table).order_by(*table.primary_key)).mappings()
            ]
            for table in _tables(tx)
        }


def _tables(tx):
    found = MetaData()
    found.reflect(tx, only=lambda name, _: not name.startswith(("search", "alembic")))
    for table in found.tables.values():
        for column in table.c:
            if hasattr(column.type, "none_as_null"):
                column.type.none_as_null = True
    return found.sorted_tables
