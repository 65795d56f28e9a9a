import asyncio
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta

import pytest

from bot.delivery import notices
from bot.messages import Button, Call, Card, Fault, SendError, line, note
from storage.outbox import notices as stored
from tests.lab import CHANNEL, Lab, RecordingChat, paper, text_of
from tests.support import both_engines

pytestmark = both_engines


class Killed(BaseException):
    pass


class EditingChat(RecordingChat):
    def __init__(self):
        super().__init__()
        self.edits = 0
        self.edit_faults = []

    async def edit(self, channel, message_id, post):
        if self.edit_faults:
            raise self.edit_faults.pop(0)
        place = [(c, p.key) for c, p in self.posts]
        if (channel, message_id) not in place:
            raise SendError(Fault.PAYLOAD, "The message is gone.")
        self.posts[place.index((channel, message_id))] = channel, post
        self.edits += 1


@pytest.fixture
async def lab(offline_lab):
    offline_lab.chat = EditingChat()
    await offline_lab.ask("follow Ada Quill --anyone")
    return offline_lab


def queue(lab, key, *texts, **options):
    cards = [note(text) for text in texts or [key]]
    return lab.database.write(notices.queue, CHANNEL, key, cards, lab.clock.now(), **options)


def show(lab, *texts):
    return lab.database.write(notices.show, CHANNEL, "queue", [*map(note, texts)], lab.clock.now())


def edit(lab, paper_id, text):
    def change(card):
        return replace(card, lines=(line(text),))

    return lab.database.write(notices.edit_paper, CHANNEL, paper_id, change, lab.clock.now())


def seen(lab, channel="C1"):
    return text_of(lab.chat.cards(channel)).splitlines()


async def later(lab, **period):
    lab.clock.advance(**period)
    await lab.tick()


async def test_a_key_is_used_once_for_good_and_a_rolled_back_notice_never(lab):
    def fails(tx):
        notices.queue(tx, CHANNEL, "never", [note("never")], lab.clock.now())
        raise KeyError

    with pytest.raises(KeyError):
        await lab.database.write(fails)
    assert [await queue(lab, key) for key in "aba"] == [True, True, False]
    await lab.tick()
    await later(lab, days=10)
    assert not await queue(lab, "a")
    await lab.tick()
    assert seen(lab) == ["a", "b"]


@pytest.mark.parametrize("fault", [Killed(), SendError(Fault.UNKNOWN, "No reply.")])
async def test_a_long_notice_survives_a_crash_or_a_lost_reply_whole_and_in_order(lab, fault):
    lab.chat.cards_per_message, lab.chat.faults = 2, [None, fault]
    await queue(lab, "long", *"abcde")
    await queue(lab, "f")
    with pytest.raises(Killed) if isinstance(fault, Killed) else nullcontext():
        await lab.deliver_notices(CHANNEL)
    other = Lab(lab.database, lab.clock, lab.arxiv, offline=True, chat=lab.chat)
    await asyncio.gather(lab.tick(), other.tick())
    assert (seen(lab), len(lab.chat.posts)) == ([*"abcdef"], 4)


async def test_closed_direct_messages_hold_up_nobody_else(lab):
    lab.chat.forbidden.add("DU1")
    await queue(lab, "waits", user="U1")
    await queue(lab, "moves", user="U1", or_here=True)
    await queue(lab, "private", user="U2")
    await queue(lab, "public")
    await lab.tick()
    assert (seen(lab), seen(lab, "DU2")) == (["moves", "public"], ["private"])
    status = await lab.say("status")
    assert "1 notice not delivered yet" in status and "Suspended" not in status
    lab.chat.forbidden.clear()
    await later(lab, days=1)
    assert seen(lab, "DU1") == ["waits"]


async def test_an_outage_keeps_the_order_and_the_back_off(lab):
    lab.chat.faults = [SendError(Fault.LATER, "Slow down.", retry_after=600)]
    await queue(lab, "a")
    await lab.tick()
    await queue(lab, "b")
    await later(lab, seconds=599)
    assert seen(lab) == []
    await later(lab, seconds=1)
    assert seen(lab) == ["a", "b"]


async def test_a_refused_card_blocks_nothing_and_is_kept(lab):
    lab.chat.refuses = lambda post: "rude" in text_of(post.cards)
    await queue(lab, "three", "a", "rude", "b")
    await queue(lab, "c")
    await lab.tick()
    await later(lab, minutes=1)
    assert sorted(seen(lab)) == [*"abc"]
    lab.chat.refuses = lambda post: False
    await later(lab, days=1)
    assert seen(lab)[3:] == ["rude"]


async def test_a_pause_holds_new_notices_but_not_edits_and_stale_ones_are_dropped(lab):
    await show(lab, "one")
    await lab.tick()
    await lab.ask("pause")
    await show(lab, "two")
    await queue(lab, "kept")
    await queue(lab, "stale", expires_at=lab.clock.now() + timedelta(hours=1))
    await later(lab, days=1)
    assert seen(lab) == ["two"]
    await lab.ask("resume")
    await lab.tick()
    assert seen(lab) == ["two", "kept"]


async def test_a_shown_message_is_edited_in_place_and_posted_anew_if_deleted(lab):
    for text in ("one", "one", "two"):
        await show(lab, text)
        await later(lab, days=10)
    assert (seen(lab), lab.chat.edits) == (["two"], 1)
    lab.chat.posts.clear()
    lab.chat.cards_per_message = 3
    await show(lab, *"abcd")
    await lab.tick()
    assert seen(lab) == ["a", "b", "The rest does not fit in one message."]


async def test_content_that_changes_during_a_send_is_not_lost(lab, monkeypatch):
    send = lab.chat.send

    async def meanwhile(channel, post):
        await show(lab, "two")
        return await send(channel, post)

    await show(lab, "one")
    monkeypatch.setattr(lab.chat, "send", meanwhile)
    await lab.tick()
    assert seen(lab) == ["two"]


async def test_an_edit_reaches_every_message_of_the_paper_through_an_outage(lab):
    await lab.feed(paper(1), paper(2))
    await lab.digest()
    question = Card("Is it them?", papers=("2611.00001",))
    now = lab.clock.now()
    await lab.database.write(notices.queue, CHANNEL, "q", [question], now, user="U1")
    await lab.tick()
    lab.chat.edit_faults = [SendError(Fault.LATER, "Down.")]
    assert (await edit(lab, "2611.00001", "Answered."), await edit(lab, "2611.00009", "x")) == (
        2,
        0,
    )
    await lab.tick()
    await later(lab, minutes=1)
    assert (seen(lab).count("Answered."), seen(lab, "DU1")) == (1, ["Is it them?", "Answered."])
    assert (lab.chat.ids(), lab.chat.edits) == (["2611.00001", "2611.00002"], 2)
    assert await lab.database.read(stored.count_pending) == 0


async def test_a_platform_that_cannot_edit_gets_no_second_digest(lab):
    lab.chat = RecordingChat()
    await lab.feed(paper(1))
    await lab.digest()
    await edit(lab, "2611.00001", "Answered.")
    await lab.tick()
    assert (lab.chat.ids(), await lab.database.read(stored.count_pending)) == (["2611.00001"], 0)


async def test_a_long_call_is_shortened(lab):
    card = note("Well?", buttons=[Button("Go", Call.of("topic", phrase="tidal " * 20))])
    await lab.database.write(notices.queue, CHANNEL, "k", [card], lab.clock.now())
    await lab.tick()
    assert len(lab.chat.cards()[0].buttons[0].call.encode()) <= 90


async def test_forget_takes_notices_with_it(lab):
    await queue(lab, "a")
    await lab.ask("forget --yes")
    assert not await queue(lab, "b")
    await lab.tick()
    assert seen(lab) == []


async def test_a_notice_that_crashes_its_sender_holds_up_no_other(offline_lab, monkeypatch):
    lab, send = offline_lab, offline_lab.chat.send

    async def crashing(channel, post):
        return 1 / 0 if text_of(post.cards) == "first" else await send(channel, post)

    await lab.ask("follow Ada Quill --anyone")
    for key in ("first", "second"):
        await lab.database.write(notices.queue, CHANNEL, key, [note(key)], lab.clock.now())
    monkeypatch.setattr(lab.chat, "send", crashing)
    for _ in range(4):
        lab.clock.advance(minutes=1)
        await lab.tick()
    assert text_of(lab.chat.cards()) == "second"
    assert "1 notice not delivered yet" in await lab.say("status")
    assert text_of(lab.chat.cards("COPS")).count("ZeroDivisionError") == 1
    monkeypatch.setattr(lab.chat, "send", send)
    lab.clock.advance(days=1)
    await lab.tick()
    assert text_of(lab.chat.cards()) == "second\nfirst"
