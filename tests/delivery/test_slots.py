"""Senders and request slots go by platform and workspace."""

import asyncio
from collections import Counter

import pytest

from bot.delivery import notices, senders
from bot.delivery.senders import Senders
from bot.messages import note
from storage.follows import destinations
from tests.lab import RecordingChat, paper

LIMIT = 10


class HangingChat(RecordingChat):
    """Requests to channels that begin with 1 or 2 hang until `answer` is set."""

    def __init__(self):
        super().__init__()
        self.answer = asyncio.Event()
        self.hanging = Counter()
        self.changed = asyncio.Condition()

    async def send(self, channel, post):
        if channel[0] in "12":
            self.hanging[channel[0]] += 1
            await self._notify()
            await self.answer.wait()
        message_id = await super().send(channel, post)
        await self._notify()
        return message_id

    async def _notify(self):
        async with self.changed:
            self.changed.notify_all()

    async def until(self, condition):
        async with asyncio.timeout(30), self.changed:
            await self.changed.wait_for(condition)


@pytest.fixture
async def lab(offline_lab, monkeypatch):
    monkeypatch.setattr(senders, "REQUESTS_IN_FLIGHT", LIMIT)
    monkeypatch.setattr(senders, "DELIVERIES_AT_ONCE", 2 * LIMIT)
    offline_lab.chat = HangingChat()
    yield offline_lab
    offline_lab.chat.answer.set()
    await offline_lab.service.idle()


async def queue_notices(lab, server, channels):
    for number in range(channels):
        address = f"discord:{server}{number:02}"
        await lab.ask("follow Ada Quill --anyone", address)
        await lab.database.write(destinations.change, address, workspace=server)
        await lab.database.write(notices.queue, address, "hi", [note("Hi.")], lab.clock.now())


async def test_a_server_that_hangs_leaves_slots_for_another(lab):
    await queue_notices(lab, "1", 3 * LIMIT)
    await lab.service.tick()
    await lab.chat.until(lambda: lab.chat.hanging["1"] == LIMIT - 1)
    await queue_notices(lab, "3", 3)
    await lab.service.tick()
    await lab.chat.until(lambda: len(lab.chat.posts) == 3)
    assert lab.chat.hanging == {"1": LIMIT - 1}


async def test_servers_that_share_a_token_share_its_limit():
    shared, started = Senders({("discord", ""): RecordingChat}), []

    async def hang(server):
        async with shared.request_slot("discord", server):
            started.append(server)
            await asyncio.Event().wait()

    tasks = [asyncio.create_task(hang(server)) for server in "123" for _ in range(60)]
    await asyncio.sleep(0)
    for task in tasks:
        task.cancel()
    assert Counter(started) == {"1": 45, "2": 5}


async def test_a_workspace_with_its_own_token_is_sent_to_with_it(offline_lab):
    lab, own = offline_lab, RecordingChat()
    lab.outbox.senders = Senders({("slack", ""): lambda: lab.chat, ("slack", "T2"): lambda: own})
    for address, workspace in (("slack:C1", "T1"), ("slack:C2", "T2")):
        await lab.ask("follow Ada Quill --anyone", address)
        await lab.database.write(destinations.change, address, workspace=workspace)
    await lab.feed(paper(1))
    for address in ("slack:C1", "slack:C2"):
        await lab.digest(to=address)
    assert [{channel for channel, _ in chat.posts} for chat in (lab.chat, own)] == [{"C1"}, {"C2"}]
