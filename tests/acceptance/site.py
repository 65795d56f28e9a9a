"""A real `byline run` process, with arXiv, Slack and Discord on loopback around it."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, STDOUT
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from bot.harvest import harvest_state
from storage.follows import destinations
from storage.records import Paper

BYLINE = Path(sys.executable).with_name("byline")


@dataclass
class Room:
    """One platform's channel, with an admin and a member."""

    platform: str
    chat: object

    def __post_init__(self):
        self.channel = self.chat.add_channel("papers")
        self.admin = self.chat.add_user("ann", admin=True)
        self.member = self.chat.add_user("bob")

    async def ask(self, text, *, user=None, channel=None, **more):
        """As the admin, unless a `user` is given."""
        where = {"channel": channel or self.channel, "user": user or self.admin}
        return await self.chat.command(text, **where, **more)

    async def press(self, source, label, *, user=None, **more):
        return await self.chat.press(source, label, user=user or self.admin, **more)

    def messages(self, channel=None):
        return self.chat.messages(channel or self.channel)

    def text(self, channel=None):
        return "\n".join(message.text for message in self.messages(channel))

    def showing(self, paper_id, channel=None):
        return [message for message in self.messages(channel) if paper_id in message.text]

    async def posted(self, paper_id, channel=None, nth=0):
        """The nth message that shows this paper, once it is there."""
        await self.chat.wait_for(lambda: len(self.showing(paper_id, channel)) > nth)
        return self.showing(paper_id, channel)[nth]


class Site:
    def __init__(self, folder, database, database_url, arxiv, slack, discord):
        self.database, self.arxiv = database, arxiv
        self.slack, self.discord = Room("slack", slack), Room("discord", discord)
        self.rooms = (self.slack, self.discord)
        self.log = folder / "byline.log"
        self._folder = folder  # as the working directory, it keeps a developer's .env out
        self._env = os.environ | slack.env | discord.env
        self._env |= {
            "BYLINE_DATABASE_URL": database_url,
            "BYLINE_ARXIV_URL": arxiv.url,
            "BYLINE_ARXIV_INTERVAL": "0.01",
        }
        self._process = None
        self._numbers = count(1)

    def paper(self, authors, *, months_ago=0, **fields):
        """A paper with a new id, for `arxiv.publish`."""
        day = self.arxiv.today - timedelta(days=31 * months_ago)
        number = next(self._numbers)
        defaults = {
            "title": f"Tidal caches, part {number}",
            "abstract": "Caches drift. We show that they also ebb.",
            "categories": ("cs.LG",),
        }
        return Paper(f"{day:%y%m}.{number:05}", 1, author_line=authors, **defaults | fields)

    def earlier(self, authors, **fields):
        """A paper that arXiv announced long before Byline's first harvest."""
        paper = self.paper(authors, months_ago=6, **fields)
        self.arxiv.publish(paper, day=self.arxiv.today - timedelta(days=31 * 6))
        return paper

    async def start(self):
        with self.log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                BYLINE, "run", env=self._env, cwd=self._folder, stdout=log, stderr=log
            )
        await self.both(lambda room: room.chat.connected())
        await self.until(lambda tx: harvest_state.load(tx).last_good)

    async def stop(self):
        process, self._process = self._process, None
        if process is None:
            return
        try:
            process.terminate()
            assert await asyncio.wait_for(process.wait(), 30) == 0
        finally:
            if process.returncode is None:
                process.kill()

    async def command(self, *words, **env):
        """Run a terminal command to its end, and return what it printed."""
        process = await asyncio.create_subprocess_exec(
            BYLINE, *words, env=self._env | env, cwd=self._folder, stdout=PIPE, stderr=STDOUT
        )
        output = (await process.communicate())[0].decode()
        assert process.returncode == 0, output
        return output

    async def kill(self):
        process, self._process = self._process, None
        process.kill()
        await process.wait()

    async def restart(self):
        await self.stop()
        slack, discord = self.slack.chat, self.discord.chat
        await slack.wait_for(lambda: not slack.sockets and not discord.sessions)
        await self.start()

    async def both(self, scenario):
        """Play one scenario on both platforms at once. Returns what each gave."""
        return await asyncio.gather(*map(scenario, self.rooms))

    async def until(self, query):
        async with asyncio.timeout(30):
            while not await self.database.read(query):
                await asyncio.sleep(0.05)

    async def make_poll_due(self):
        def forget_attempt(tx):
            past = harvest_state.load(tx)
            past.last_attempt = None
            harvest_state.save(tx, past)

        await self.database.write(forget_attempt)

    async def announce(self, *papers):
        """arXiv publishes, and the service polls."""
        self.arxiv.publish(*papers)
        before = (await self.database.read(harvest_state.load)).last_good
        await self.make_poll_due()
        await self.until(lambda tx: harvest_state.load(tx).last_good != before)

    async def pass_slot(self):
        """Every destination's digest falls due, and the service has served them all."""

        def make_due(tx):
            for destination in destinations.everyone(tx):
                destinations.change(tx, destination.address, next_due=datetime.now(UTC))

        await self.database.write(make_due)
        await self.until(lambda tx: not destinations.due(tx, datetime.now(UTC)))
