"""Notices, cron and a restore, with real processes and the real SDKs."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from bot.delivery import notices
from bot.messages import line, note
from storage.outbox import notices as stored

ANSWERED = (line("Answered"),)


def address(room):
    return f"{room.platform}:{room.channel}"


async def test_notices_and_edits_queued_while_the_service_is_down_arrive_once(site):
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --anyone"))
    paper = site.paper("Ada Quill")
    await site.announce(paper)
    await site.pass_slot()
    await site.stop()

    def queue(tx, votes):
        now = datetime.now(UTC)
        for room in site.rooms:
            to = address(room)
            notices.queue(tx, to, "hello", [note("For you alone")], now, user=str(room.member))
            notices.show(tx, to, "votes", [note(f"Votes: {votes}")], now)
            notices.edit_paper(tx, to, paper.id, lambda card: replace(card, lines=ANSWERED), now)

    await site.database.write(queue, 1)
    await site.restart()
    await site.until(lambda tx: not stored.count_pending(tx))
    await site.database.write(queue, 2)
    await site.until(lambda tx: not stored.count_pending(tx))
    for room in site.rooms:
        assert ["Answered" in message.text for message in room.showing(paper.id)] == [True]
        assert ["Votes: 2" in message.text for message in room.showing("Votes")] == [True]
        assert not room.showing("For you alone")
        [private] = room.chat.direct_messages(room.member)
        assert "For you alone" in private.text


async def test_cron_offers_no_dead_buttons_and_a_restore_repeats_nothing(site):
    site.log.touch()
    await site.command("poll")
    for room in site.rooms:
        await site.command("follow", "Ada Quill", "--anyone", "--to", address(room))
    await site.command("backup", "saved.db")
    before = [site.paper("Ada Quill") for _ in range(12)]
    site.arxiv.publish(*before)
    await site.command("run", "--once")
    for room in site.rooms:
        sent = json.dumps([message.body for message in room.messages()])
        assert not any(message.options for message in room.messages())
        assert {label for message in room.messages() for label in message.buttons} <= {"PDF"}
        assert "custom_id" not in sent

    restored = {"BYLINE_DATABASE_URL": "sqlite:///restored.db"}
    assert "will be held" in await site.command("restore", "saved.db", **restored)
    assert "Skipped 24 waiting papers" in await site.command("poll", "--skip", **restored)
    after = site.paper("Ada Quill")
    site.arxiv.publish(after)
    await site.command("run", "--once", **restored)
    for room in site.rooms:
        assert [len(room.showing(paper.id)) for paper in (*before, after)] == [1] * 13
        assert len(room.showing("holding 12 papers")) == 1
