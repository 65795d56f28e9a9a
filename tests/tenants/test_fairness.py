"""One member's heavy commands leave the database to everyone else."""

import asyncio
import threading
from contextlib import closing

import pytest

from bot.digests import drafting
from storage.database import THREADS, Database
from storage.records import Wish
from storage.upkeep import backups
from tests.lab import CHANNEL, paper
from tests.support import both_engines

PREVIEW = "digest --preview --since 36500d"


@both_engines
@pytest.mark.parametrize("senders", ["one member", "one channel"])
async def test_previews_that_take_long_hold_up_no_other_channel(offline_lab, senders, monkeypatch):
    lab = offline_lab
    where = [
        (f"slack:D{n}", "U1") if senders == "one member" else (CHANNEL, f"U{n}")
        for n in range(2 * THREADS)
    ]
    for to in {"slack:C2", *(to for to, _ in where)}:
        await lab.ask("topic cs.LG", to)
    await lab.feed((paper(1), "new"))
    draft, busy, may_finish = drafting.draft, threading.Event(), threading.Event()

    def slow_draft(tx, destination, *rest):
        if destination.address != "slack:C2":
            busy.set()
            assert may_finish.wait(30)
        return draft(tx, destination, *rest)

    monkeypatch.setattr(drafting, "draft", slow_draft)
    previews = [asyncio.create_task(lab.ask(PREVIEW, to, user=user)) for to, user in where]
    try:
        await asyncio.to_thread(busy.wait, 30)
        for _ in range(10):  # long enough for every preview to get as far as it may
            assert "cs.LG" in await lab.say("list", "slack:C2", user="U99")
        assert len(await lab.entries(to="slack:C2")) == 1
        assert not any(preview.done() for preview in previews)
    finally:
        may_finish.set()
    assert [reply.exit_status for reply in await asyncio.gather(*previews)] == [0] * len(where)


async def test_the_past_is_replayed_in_short_transactions(offline_lab, monkeypatch):
    lab = offline_lab
    await lab.feed(*((paper(n), "new") for n in range(1, 11)))
    await lab.ask("follow Ada Quill --anyone")
    monkeypatch.setattr(drafting, "CHANGES_PER_STEP", 3)
    step, transactions = drafting.ChangeReplay.step, []

    def watched(replay, tx):
        transactions.append(tx)
        return step(replay, tx)

    monkeypatch.setattr(drafting.ChangeReplay, "step", watched)
    assert len(await lab.entries("--preview --since 36500d")) == 10
    assert len(set(transactions)) >= 4


async def test_a_backup_that_holds_a_nul_restores_into_postgres(offline_lab, postgres, tmp_path):
    from tests.lab import Lab

    lab = offline_lab
    await lab.ask("follow Bo Fenn")
    wish = Wish("Ada Qu\0ill", group="Our\0 lab", anyone=True, interests=("a\0b",))
    await lab.store_follow("quill ada", wish)
    backups.back_up(lab.database, tmp_path / "backup.db")
    with closing(Database(postgres.new_database())) as target:
        target.migrate()
        assert backups.restore(tmp_path / "backup.db", target).follows == 2
        restored = Lab(target, lab.clock, lab.arxiv, offline=True)
        await restored.feed((paper(1, authors="Ada Quill"), "new"))
        assert await restored.digest() == [("2611.00001", 1, "new")]
        await restored.close()
