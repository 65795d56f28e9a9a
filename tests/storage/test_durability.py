"""Other tests turn syncing off, so this one shows that Byline has it on."""

from contextlib import closing

from storage.database import _connect_sqlite

FULL = 2


def test_a_commit_waits_for_the_disk(tmp_path):
    with closing(_connect_sqlite(tmp_path / "byline.db")) as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() == (FULL,)
