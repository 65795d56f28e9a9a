"""On PostgreSQL, writers overlap. One destination's never waits for another's rows."""

import asyncio

import pytest

from bot.messages import File
from storage.features import likes
from storage.features.likes import Like
from storage.upkeep import state
from tests.lab import paper, text_of
from tests.support import both_engines

IDS = [paper(number).id for number in range(1, 4)]
on_postgres = pytest.mark.parametrize("engine", ["postgres"])


def library(ids):
    return File("library.txt", "\n".join(ids).encode())


async def waits(tx, work):
    """Whether the work comes to wait for a lock while `tx` is open."""
    waiting = "SELECT count(*) FROM pg_locks WHERE %s = ANY(pg_blocking_pids(pid))"
    ours = tx.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    while not (work.done() or tx.exec_driver_sql(waiting, (ours,)).scalar()):
        await asyncio.sleep(0.01)
    return not work.done()


@on_postgres
async def test_an_import_does_not_wait_for_another_channels_likes(lab):
    lab.arxiv.fail(times=None, status=400)
    await lab.ask("import --likes", "slack:C1", file=library(IDS))
    lab.arxiv.heal()
    lab.arxiv.publish(*map(paper, IDS))
    with lab.database.transaction(write=True) as tx:
        likes.add(tx, "slack:C1", [Like("", IDS[1])], "library")
        other = asyncio.create_task(lab.ask("import --likes", "slack:C2", file=library(IDS)))
        waited = await waits(tx, other)
    assert "Liked 3 papers" in text_of((await other).cards)
    assert not waited
    assert await lab.database.read(likes.due, 10) == [IDS[1]]


@on_postgres
async def test_taking_likes_back_waits_before_it_holds_any(offline_lab):
    lab = offline_lab
    await lab.ask("import --likes", file=library(IDS))
    with lab.database.transaction(write=True) as tx:
        likes.add(tx, "slack:C1", [Like("", IDS[2])], "library")
        clearing = asyncio.create_task(lab.ask("taste --clear"))
        assert await waits(tx, clearing)
        likes.add(tx, "slack:C1", [Like("", paper_id) for paper_id in IDS], "library")
    assert "Took back 3" in text_of((await clearing).cards)


@on_postgres
async def test_clearing_the_cache_does_not_wait_for_a_look_up(database):
    for key in ("search.a", "search.b"):
        await database.write(state.put, key, 1)
    with database.transaction(write=True) as tx:
        state.put(tx, "search.b", 2)
        clearing = asyncio.create_task(database.write(state.clear, "search."))
        waited = await waits(tx, clearing)
    await clearing
    assert not waited
    assert [await database.read(state.get, key) for key in ("search.a", "search.b")] == [None, 2]


@both_engines
async def test_four_channels_import_overlapping_libraries(offline_lab):
    ids = [paper(number).id for number in range(1, 601)]
    imports = (
        offline_lab.say("import --likes", f"slack:C{n % 4}", file=library(ids[n * 20 :][:400]))
        for n in range(8)
    )
    assert all("Liked 400 papers" in said for said in await asyncio.gather(*imports))
