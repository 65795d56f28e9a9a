import json
import resource
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.lab import paper
from tests.support import both_engines


@pytest.fixture
async def in_use(byline):
    """One paper has been posted and another waits."""
    await byline.ok("follow", "Ada Quill", "--anyone")
    await byline.ok("poll", byline.feed(paper(1)))
    await byline.ok("digest")
    await byline.ok("poll", byline.feed(paper(2)))


async def test_moving_to_postgresql_and_back_loses_and_repeats_nothing(byline, in_use, postgres):
    await byline.ok("backup", "one.db")
    saved = Path("one.db").read_bytes()
    byline.set(BYLINE_DATABASE_URL=postgres.new_database())
    assert "1 destination, 1 follow, 2 listed papers" in await byline.ok("restore", "one.db")
    assert Path("one.db").read_bytes() == saved
    await byline.ok("follow", "Cy Moss", "--anyone")
    await byline.ok("poll", byline.feed(paper(1), paper(2), paper(3, authors="Cy Moss")))
    assert "2611.00001" in await byline.ok("search", "tidal")

    await byline.ok("backup", "one.db")
    byline.set(BYLINE_DATABASE_URL="sqlite:///again.db")
    await byline.ok("restore", "one.db")
    entries = json.loads(await byline.ok("digest", "--json"))["entries"]
    assert sorted(entry["id"] for entry in entries) == ["2611.00002", "2611.00003"]


async def test_a_backup_is_one_private_file_whatever_its_name(byline, in_use):
    Path("copies").mkdir()
    await byline.ok("backup", "copies/100% of it?.db")
    (file,) = Path("copies").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    byline.set(BYLINE_DATABASE_URL="sqlite:///new.db")
    assert "2 listed papers" in await byline.ok("restore", file)


async def test_restoring_a_database_in_use_takes_what_is_still_in_its_log(byline, database):
    await byline.ok("follow", "Ada Quill")
    assert Path("byline.db-wal").stat().st_size
    byline.set(BYLINE_DATABASE_URL="sqlite:///new.db")
    assert "1 follow" in await byline.ok("restore", "byline.db")


async def test_a_backup_replaces_nothing_but_a_backup(byline, in_use, database_url):
    await byline.ok("backup", "promoted.db")
    byline.set(BYLINE_DATABASE_URL="sqlite:///promoted.db")
    await byline.ok("list")
    byline.set(BYLINE_DATABASE_URL=database_url)
    for name in ("feed.xml", "byline.db", "promoted.db", "."):
        assert "will not replace" in (await byline("backup", name)).refusal(2)
    assert "no folder" in (await byline("backup", "absent/copy.db")).refusal(2)


async def test_a_mistyped_database_does_not_cost_the_last_backup(byline, in_use):
    await byline.ok("backup", "nightly.db")
    saved = Path("nightly.db").read_bytes()
    byline.set(BYLINE_DATABASE_URL="sqlite:///bylime.db")
    assert "is empty" in (await byline("backup", "nightly.db")).refusal(2)
    assert Path("nightly.db").read_bytes() == saved


async def test_running_out_of_space_leaves_the_last_backup_and_no_litter(byline, in_use):
    Path("copies").mkdir()
    await byline.ok("backup", "copies/nightly.db")
    saved, limits = (
        Path("copies/nightly.db").read_bytes(),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved) // 2, limits[1]))
    try:
        result = await byline("backup", "copies/nightly.db")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "nightly.db was not written" in result.refusal(1)
    assert [file.read_bytes() for file in Path("copies").iterdir()] == [saved]


@both_engines
async def test_a_restore_never_overwrites(byline, in_use):
    await byline.ok("backup", "copy.db")
    await byline.ok("follow", "Cy Moss")
    assert "not empty" in (await byline("restore", "copy.db")).refusal(2)
    assert "Cy Moss" in await byline.ok("list")


async def test_a_damaged_foreign_or_newer_file_is_refused_whole(byline, in_use):
    await byline.ok("backup", "good.db")
    good = Path("good.db").read_bytes()
    byline.set(BYLINE_DATABASE_URL="sqlite:///new.db")
    holed = good[:-40960] + b"\xff" * 40960
    for content in (b"", b"Ada Quill\n" * 50, good[: len(good) // 2], holed):
        Path("bad.db").write_bytes(content)
        assert "Cannot restore bad.db" in (await byline("restore", "bad.db")).refusal(2)
    Path("bad.db").write_bytes(good)
    with closing(sqlite3.connect("bad.db")) as file, file:
        file.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer Byline" in (await byline("restore", "bad.db")).refusal(1)
    await byline.ok("restore", "good.db")
