"""After a restore nothing is posted twice, and nothing is lost: what may repeat is held."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab import paper
from tests.released.samples import RELEASES, write_backup
from tests.support import both_engines

RESTORED = "sqlite:///restored.db"


async def posted(byline, *options):
    entries = json.loads(await byline.ok("digest", "--json", *options))["entries"]
    return sorted(int(entry["id"][-2:]) for entry in entries)


async def announce(byline, *numbers, options=()):
    return await byline.ok("poll", byline.feed(*map(paper, numbers)), *options)


@pytest.fixture
async def saved(byline):
    """Paper 1 was posted before the backup."""
    await byline.ok("follow", "Ada Quill", "--anyone")
    await announce(byline, 1)
    await byline.ok("digest")
    await byline.ok("backup", "saved.db")


@both_engines
@pytest.mark.parametrize("options", [(), ("--skip",)], ids=["by default", "with --skip"])
async def test_what_came_since_the_backup_is_held_told_once_and_can_be_had(byline, saved, options):
    await announce(byline, 2)
    assert await posted(byline) == [2]
    byline.set(BYLINE_DATABASE_URL=RESTORED)
    said = await byline.ok("restore", "saved.db")
    assert "will be held" in said and "ahead of its schedule may be posted again" in said
    assert "Skipped 2 waiting papers" in await announce(byline, 1, 2, 3, options=options)
    told = " ".join((await byline.ok("digest")).split())
    assert "holding 2 papers" in told and "2611." not in told
    assert "holding" not in await byline.ok("digest")
    assert "held after a restore" in await byline.ok("why", "2611.00003")

    await announce(byline, 1, 2, 3, 4)
    assert await posted(byline) == [4]
    since = re.search(r"byline digest (--since) (\S+)", told).groups()
    assert await posted(byline, *since, "--preview") == await posted(byline, *since) == [2, 3]
    assert await posted(byline, *since) == []


async def test_a_move_to_postgresql_holds_nothing(byline, saved, postgres):
    await byline.ok("schedule", "instant")
    await announce(byline, 2)
    await byline.ok("backup", "move.db")
    byline.set(BYLINE_DATABASE_URL=postgres.new_database())
    assert "held" not in await byline.ok("restore", "move.db")
    assert "held" not in await announce(byline, 2, 3)
    assert await posted(byline) == [2, 3]


async def test_what_waited_in_the_backup_is_held_where_the_original_went_on(byline, saved):
    await announce(byline, 2)
    await byline.ok("backup", "saved.db")
    assert await posted(byline) == [2]
    byline.set(BYLINE_DATABASE_URL=RESTORED)
    await byline.ok("restore", "saved.db")
    assert (await posted(byline), await posted(byline, "--since", "1d")) == ([], [2])


async def test_a_database_that_was_lost_shows_nothing_so_papers_are_held(byline, saved):
    for file in Path().glob("byline.db*"):
        file.unlink()
    await byline.ok("restore", "saved.db")
    await announce(byline, 2)
    assert (await posted(byline), await posted(byline, "--since", "1d")) == ([], [2])


@both_engines
async def test_skipping_without_a_restore_holds_all_that_waits(byline, saved):
    await announce(byline, 2)
    assert "Skipped 2 waiting papers" in await announce(byline, 3, options=["--skip"])
    await announce(byline, 4)
    assert (await posted(byline), await posted(byline, "--since", "1d")) == ([4], [2, 3])


@both_engines
@pytest.mark.parametrize("schema", RELEASES)
async def test_a_released_backup_is_held_from_its_last_activity(byline, schema):
    await byline.ok("restore", write_backup(schema, Path("old.db")))
    await announce(byline, 77)
    to = ("--to", "slack:C1", "--preview")
    assert 77 not in await posted(byline, *to)
    assert 77 in await posted(byline, *to, "--since", "1d")


async def test_the_copy_that_a_killed_backup_or_restore_left_is_deleted(byline, saved, monkeypatch):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    left = [Path(f"byline-{work}-{ended.pid}-abc") for work in ("partial", "restore")]
    running = Path("byline-partial-1-abc")
    for folder in (*left, running):
        folder.mkdir()
        (folder / "backup.db").touch()
    await byline.ok("backup", "saved.db")
    byline.set(BYLINE_DATABASE_URL=RESTORED)
    await byline.ok("restore", "saved.db")
    assert list(Path().glob("byline-*")) == [running]
