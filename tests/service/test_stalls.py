"""Nothing stalls in silence, and one bad item stops nothing else."""

import asyncio
from datetime import timedelta

import pytest

from bot.digests import drafting
from bot.features.channel import skipping
from bot.identity.recognition import Recognizer
from bot.messages import Fault, SendError
from bot.service import periodic_tasks
from bot.service.health import Health
from bot.service.once import run_once
from bot.service.periodic_tasks import TASKS, PeriodicTask
from storage.errors import StorageError
from storage.follows import destinations
from storage.papers import papers
from storage.upkeep import faults, leases
from storage.upkeep.faults import Work
from tests.lab import CHANNEL, Lab, paper, text_of
from tests.support import both_engines

pytestmark = both_engines

IDS = [f"2611.{n:05}" for n in range(1, 10)]


def bug(*_, **__):
    raise KeyError("xoxb-secret")


async def readiness(lab):
    reply = await Health(lab.service).ready(None)
    return reply.status, reply.text


async def metrics(lab):
    return (await Health(lab.service).metrics(None)).body.decode()


async def ticks(lab, count, **period):
    for _ in range(count):
        lab.clock.advance(**period)
        await lab.tick()


def told(lab):
    return [text_of([card]) for card in lab.chat.cards("COPS")]


@pytest.fixture
async def owed(offline_lab):
    await offline_lab.ask("follow Ada Quill --anyone")
    await offline_lab.feed(*map(paper, IDS))
    return offline_lab


async def test_a_bug_in_a_poll_shows_everywhere_is_told_once_and_clears(lab, monkeypatch):
    monkeypatch.setattr("bot.harvest.poll.Poll._read_page", bug)
    lab.arxiv.publish(paper(1))
    await ticks(lab, 3, minutes=20)
    status = await lab.ask("status")
    assert "The poll has failed since" in text_of(status.cards)
    assert "KeyError" in status.data["harvest"]["fault"]
    assert await readiness(lab) == (503, "the poll is failing\n")
    assert "\nbyline_harvest_failing 1.0\n" in await metrics(lab)
    assert len(told(lab)) == 1
    assert "secret" not in told(lab)[0] + text_of(status.cards)
    monkeypatch.undo()
    await ticks(lab, 1, minutes=20)
    assert await readiness(lab) == (200, "ok\n")
    assert "has failed" not in await lab.say("status")


async def test_a_bug_in_every_digest_is_one_notice_each_and_loses_nothing(owed, monkeypatch):
    await owed.ask("follow Ada Quill --anyone", "slack:C2")
    monkeypatch.setattr(drafting, "draft", bug)
    await ticks(owed, 3, days=1)
    assert "failed unexpectedly (KeyError)" in (await owed.ask("status")).data["fault"]
    assert "C2" not in await owed.say("status")
    assert await readiness(owed) == (503, "the digest is failing for 2 destinations\n")
    assert 'byline_work_failing{work="the digest"} 2.0' in await metrics(owed)
    assert ["".join(told(owed)).count(name) for name in (CHANNEL, "slack:C2")] == [1, 1]
    monkeypatch.undo()
    await ticks(owed, 1, minutes=15)
    assert (owed.chat.ids(), await readiness(owed)) == (IDS, (200, "ok\n"))


async def test_a_notice_that_the_operator_missed_is_sent_later(owed, monkeypatch):
    monkeypatch.setattr(drafting, "draft", bug)
    owed.chat.forbidden.add("COPS")
    await ticks(owed, 1, days=1)
    owed.chat.forbidden.clear()
    await ticks(owed, 3, minutes=1)
    assert len(told(owed)) == 1


@pytest.mark.parametrize("stage", ["judging", "rendering"])
async def test_a_paper_that_breaks_the_digest_is_set_aside_until_it_works(owed, monkeypatch, stage):
    verdict, fits = Recognizer.verdict, owed.chat.fits
    if stage == "judging":
        monkeypatch.setattr(
            Recognizer, "verdict", lambda s, f, v: bug() if v[0].id == IDS[3] else verdict(s, f, v)
        )
    else:
        monkeypatch.setattr(owed.chat, "fits", lambda c: bug() if IDS[3] in str(c) else fits(c))
    await ticks(owed, 3, days=1)
    assert sorted(owed.chat.ids()) == [n for n in IDS if n != IDS[3]]
    assert IDS[3] in (await owed.ask("status")).data["fault"]
    assert await readiness(owed) == (503, "part of the digest is failing\n")
    assert [IDS[3] in text for text in told(owed)] == [True]
    monkeypatch.undo()
    await ticks(owed, 1, days=1)
    assert (sorted(owed.chat.ids()), await readiness(owed)) == (IDS, (200, "ok\n"))


async def test_a_follow_that_breaks_the_digest_costs_only_its_own_papers(owed, monkeypatch):
    await owed.ask("follow Cy Moss --anyone")
    await owed.ask("schedule instant")
    await owed.feed(paper(20, authors="Cy Moss"))
    verdict, calls = Recognizer.verdict, []

    def judged(self, follow, versions):
        calls.append(follow)
        return bug() if follow.title == "Ada Quill" else verdict(self, follow, versions)

    monkeypatch.setattr(Recognizer, "verdict", judged)
    await owed.tick()
    tried = len(calls)
    await ticks(owed, 3, seconds=1)
    assert (owed.chat.ids(), len(calls)) == (["2611.00020"], tried)


async def test_a_message_that_crashes_its_sender_holds_up_no_other(owed, monkeypatch):
    send = owed.chat.send

    async def crashing(channel, post):
        return bug() if channel == "C1" and IDS[3] in str(post.cards) else await send(channel, post)

    monkeypatch.setattr(owed.chat, "send", crashing)
    await ticks(owed, 1, days=1)
    await ticks(owed, 3, minutes=1)
    assert owed.chat.ids() == [n for n in IDS if n != IDS[3]]
    assert (await readiness(owed))[0] == 503
    monkeypatch.undo()
    await ticks(owed, 1, days=1)
    assert sorted(owed.chat.ids()) == IDS


async def test_a_platforms_outage_is_told_after_an_hour_and_a_closed_channel_is_lesser(owed):
    owed.chat.faults = [SendError(Fault.LATER, "Down.", retry_after=7200)]
    await ticks(owed, 1, days=1)
    assert (told(owed), (await readiness(owed))[0]) == ([], 503)
    await ticks(owed, 1, minutes=61)
    assert len(told(owed)) == 1
    owed.chat.forbidden.add("C1")
    await ticks(owed, 1, hours=1)
    assert await readiness(owed) == (200, "ok\n1 destination suspended\n")


async def test_a_database_that_takes_no_writes_fails_readiness_and_is_told_once(
    owed, engine, monkeypatch
):
    write = owed.database.write

    def read_only(change, *args, **options):
        def attempt(tx):
            if engine == "postgres":
                tx.exec_driver_sql("SET TRANSACTION READ ONLY")
                return change(tx, *args, **options)
            tx.exec_driver_sql("PRAGMA query_only = ON")
            try:
                return change(tx, *args, **options)
            finally:
                tx.exec_driver_sql("PRAGMA query_only = OFF")

        return write(attempt)

    monkeypatch.setattr(owed.database, "write", read_only)
    with pytest.raises(StorageError):
        await owed.database.write(faults.try_writing)
    await ticks(owed, 3, days=1)
    assert await readiness(owed) == (503, "the database takes no writes\n")
    assert "\nbyline_database_writable 0.0\n" in await metrics(owed)
    assert "Writing to the database has failed: " in await owed.say("status")
    assert [f["work"] for f in (await owed.ask("status")).data["failing"]] == [
        "Writing to the database"
    ]
    assert (len(told(owed)), owed.chat.ids()) == (1, [])
    monkeypatch.undo()
    await ticks(owed, 1, minutes=15)
    assert (owed.chat.ids(), await readiness(owed)) == (IDS, (200, "ok\n"))


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("backing_off", [False, True])
async def test_a_clock_that_was_a_year_ahead_holds_nothing_up(lab, restart, backing_off):
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("follow Ada Quill", "slack:C2", user="U2", workspace="T2")
    await lab.desk.set_installed("slack", "T2", False)
    await lab.feed(paper(1), paper(2, authors="Cy Moss"))
    await lab.tick()
    right = lab.clock.now()

    lab.clock.advance(days=365)
    lab.chat.faults = [SendError(Fault.LATER, "Wait.", retry_after=600)] * backing_off
    await ticks(lab, 2, seconds=1)  # the digest waits for the poll
    ahead = lab.clock.now()
    assert (await lab.database.read(destinations.get, CHANNEL)).next_due > ahead
    for name in ("harvest", f"digest for {CHANNEL}"):
        await lab.database.write(
            leases.take, name, "elsewhere 1 a b", ahead, ahead + timedelta(minutes=3)
        )
    for _ in range(30):
        await lab.ask("list", user="U1")

    lab.clock.time = right + timedelta(days=1)
    lab.arxiv.publish(paper(3))
    running = Lab(lab.database, lab.clock, lab.arxiv, chat=lab.chat) if restart else lab
    await ticks(running, 2, seconds=1)
    running.clock.advance(days=1)
    await ticks(running, 2, seconds=1)
    await running.close()
    assert lab.chat.ids() == ["2611.00001", "2611.00003"]
    status = await lab.ask("status", user="U1")
    assert status.exit_status == 0 and "2027" not in str(status.data)
    assert await lab.database.read(papers.latest, ["2611.00002"])
    assert await lab.database.read(destinations.get, "slack:C2")


@pytest.mark.parametrize("by_hand", [False, True])
async def test_a_pause_stops_a_long_digest_and_resume_finishes_it(owed, monkeypatch, by_hand):
    owed.chat.cards_per_message, send = 1, owed.chat.send

    async def pausing(channel, post):
        if len(owed.chat.ids()) == 1:
            await owed.ask("pause")
        return await send(channel, post)

    monkeypatch.setattr(owed.chat, "send", pausing)
    if by_hand:
        assert len(await owed.digest()) == 2
    await ticks(owed, 2, days=1)
    assert (owed.chat.ids(), await readiness(owed)) == (IDS[:2], (200, "ok\n"))
    await owed.ask("resume")
    await owed.tick()
    assert owed.chat.ids() == IDS


async def test_skipping_everywhere_loses_no_frozen_digest_and_keeps_pauses(owed):
    await owed.ask("follow Ada Quill --anyone", "slack:C2")
    await owed.ask("pause", "slack:C2")
    owed.chat.faults = [SendError(Fault.LATER, "Wait.", retry_after=600)]
    await owed.ask("digest")
    await owed.feed(paper(20))
    await owed.database.write(skipping.hold_everywhere, owed.clock.now())
    await owed.feed(paper(21))
    await ticks(owed, 1, days=1)
    assert (owed.chat.ids(), owed.chat.ids("C2")) == ([*IDS, "2611.00021"], [])
    assert (await owed.ask("status", "slack:C2")).data["waiting"] == 2
    assert await owed.digest("--since 2d") == [("2611.00020", 1, "new")]


async def test_cron_sends_links_but_no_button_that_needs_an_answer(owed):
    assert await run_once(owed.resources, owed.outbox, {}, timedelta(days=180))
    buttons = [button for card in owed.chat.cards() for button in (*card.buttons, *card.more)]
    assert owed.chat.ids() == IDS
    assert buttons and not any(button.call for button in buttons)


async def test_a_task_runs_once_a_period_for_all_replicas_and_under_cron(offline_lab, monkeypatch):
    lab, done = offline_lab, []

    async def work(context):
        done.append(context.once)

    broken = PeriodicTask(Work.HISTORY, work, due=bug)
    counting = PeriodicTask(Work.JOURNALS, work, timedelta(hours=6))
    monkeypatch.setattr(periodic_tasks, "TASKS", (broken, counting, *TASKS))
    replicas = [Lab(lab.database, lab.clock, lab.arxiv, offline=True) for _ in range(2)]
    for _ in range(4):
        results = await asyncio.gather(*(r.tick() for r in replicas), return_exceptions=True)
        await asyncio.gather(*(r.service.idle() for r in replicas))
        lab.clock.advance(hours=3)
    assert (done, {type(result) for result in results}) == ([False, False], {KeyError})
    assert await readiness(lab) == (503, "the tick is failing\n")
    monkeypatch.setattr(periodic_tasks, "TASKS", (counting, *TASKS))
    assert await run_once(lab.resources, lab.outbox, {}, timedelta(days=180))
    assert done[2:] == [True]


async def test_resume_skip_drops_a_frozen_digest_too(owed):
    owed.chat.faults = [SendError(Fault.LATER, "Wait.", retry_after=600)]
    await owed.ask("digest")
    assert "Skipped 9 waiting papers" in await owed.say("resume --skip")
    await ticks(owed, 1, days=1)
    assert (owed.chat.ids(), await readiness(owed)) == ([], (200, "ok\n"))
