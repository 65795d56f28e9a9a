"""Reading groups in the fault replay: each holds one meeting a round, from ballot to read."""

import asyncio
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.papers.index import remember
from storage.database import StorageError
from storage.features import reading_groups
from storage.sql import lock_destination
from tests.lab import paper

GROUPS = 2  # on each platform
BALLOT, WINNER, REMINDER = "Ballot for", "Next paper, for", "Reminder:"


class Stuck(Exception):
    pass


class Meetings:
    """Members' commands go straight to the database. The replicas take the steps, post and edit."""

    def __init__(self, lab, chats, patience):
        self._lab, self._patience = lab, patience
        self._channels = {
            f"{name}:{(channel := chat.add_channel(f'group-{number}'))}": (chat, channel)
            for name, chat in chats.items()
            for number in range(GROUPS)
        }
        self.owed = Counter()  # by destination and headline
        self.edits_seen = 0

    async def hold(self, round):
        """Returns what got stuck."""
        papers = [paper(f"1901.{round + 1:02}{n:03}", authors="Ada Quill") for n in range(2)]
        await self._write(remember, papers, datetime.now(UTC))
        held = (self._meet(address, round, *papers) for address in self._channels)
        results = await asyncio.gather(*held, return_exceptions=True)
        return [f"A reading group got stuck: {result!r}" for result in results if result]

    async def _meet(self, address, round, loser, winner):
        await self._ask(address, f"meeting {datetime.now(UTC) + timedelta(days=5):%a} 15:00 UTC")
        await self._step(address, BALLOT, hours=40)
        await self._ask(address, f"queue {loser.id} {winner.id}")
        for votes in (1, 2):
            await self._ask(address, f"vote {winner.id}", f"U{round}{votes}")
            await self._edited(address, lambda text, n=votes: f"{n} vote" in text)
        for headline, minutes in ((WINNER, 1200), (REMINDER, 59)):
            await self._step(address, headline, minutes=minutes)
            if winner.id not in self._headed(address, headline)[-1].text:
                raise Stuck(f"{address} has the wrong paper under {headline}")
        await self._write(_meet_in, address, timedelta(hours=-2))
        await self._edited(address, lambda text: winner.id not in text)
        await self._ask(address, "meeting off")

    async def _step(self, address, headline, **period):
        before = len(self._headed(address, headline))
        self.owed[address, headline] += 1
        await self._write(_meet_in, address, timedelta(**period))
        await self._until(lambda: len(self._headed(address, headline)) > before, address, headline)

    async def _edited(self, address, is_right):
        await self._until(lambda: is_right(self._headed(address, BALLOT)[-1].text), address, "edit")
        self.edits_seen += 1

    async def _until(self, condition, *what):
        deadline = time.monotonic() + self._patience
        while not condition():
            if time.monotonic() > deadline:
                raise Stuck(*what)
            await asyncio.sleep(0.2)

    async def _ask(self, address, command, user=""):
        """Again while the database is down, as a member would."""
        # With no event's id, since the released database has seen some of the lab's own.
        asked = {"user": user, "event": ""}
        while (reply := await self._lab.ask(command, address, **asked)).exit_status == 1:
            await asyncio.sleep(2)
        if reply.exit_status:
            raise Stuck(address, command, reply.cards)

    async def _write(self, *query):
        while True:
            try:
                return await self._lab.database.write(*query)
            except StorageError:
                await asyncio.sleep(0.5)

    def _headed(self, address, headline):
        chat, channel = self._channels[address]
        return [message for message in chat.messages(channel) if message.text.startswith(headline)]

    def shown(self):
        return Counter({pair: len(self._headed(*pair)) for pair in self.owed})


def _meet_in(tx, address, period):
    """In place of waiting for days: the meeting comes nearer."""
    lock_destination(tx, address)
    now = datetime.now(UTC)
    reading_groups.save(
        tx, replace(reading_groups.group_of(tx, address), meets_at=now + period, due=now)
    )
