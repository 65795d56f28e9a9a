"""Replay listings through real `byline run` processes under faults, and count what arrives.

Exits with 0 only if nothing was lost and nothing repeated. docs/reliability.md has the method.
"""

import argparse
import asyncio
import json
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import faults_listings as listings
from benchmarks.faults_injection import Injector, Relay
from benchmarks.faults_meetings import Meetings
from benchmarks.faults_openalex import Journals
from bot.clock import Clock
from bot.features.citations.checking import Check
from bot.messages import File
from bot.sources.openalex.client import OpenAlex
from bot.sources.openalex.polling import poll
from bot.tracking import harvests
from storage import follows, tables
from storage.database import Database, StorageError
from storage.records import HistoryDue
from tests.lab import Lab
from tests.service.processes import Processes
from tests.standins.arxiv import ArxivStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.discord_world import FORUM
from tests.standins.openalex import OpenAlexStandIn
from tests.standins.postgres import Postgres, programs
from tests.standins.slack import SlackStandIn

CHANNELS = 10  # on each platform
FORUM_SHARE = 0.1  # of what a channel gets: a post for each paper takes a second each
LEAST_IN_FORUM = 16
REPLICAS = {"sqlite": 1, "postgres": 3}
PAGES_A_ROUND = 6
STUCK_SECONDS = 240  # with nothing new at the stand-ins; longer than a destination's lease
LINK = re.compile(r"(?<=arxiv\.org/abs/)\d{4}\.\d{4,5}|(?<=doi\.org/)10\.1234/w\d+")


class Size(NamedTuple):
    rounds: int
    papers: int | None  # in a round
    share: float  # of them, roughly, that a destination's list brings it
    crashes: int  # of each kind in a round
    least_faults: int


FULL, SHORT = Size(5, None, 0.2, 2, 500), Size(2, 150, 0.1, 1, 30)


class Replay:
    def __init__(self, engine, size, seed, history):
        self.engine, self.size, self.history = engine, size, history
        self.random = Random(seed)
        self.real = listings.FEEDS.is_dir()
        days = listings.real_days() if self.real else listings.generated_days(self.random)
        self.rounds = [day[: size.papers] for day in days[: size.rounds]]
        self.owed = Counter()
        self.problems = []
        self._shown = {}  # each message's ids

    async def run(self):
        async with AsyncExitStack() as stack:
            await self._set_up(stack)
            keepers = [asyncio.create_task(self._keep(n)) for n in range(REPLICAS[self.engine])]
            keepers.append(asyncio.create_task(self.journals.keep_polling()))
            try:
                await self._play()
            finally:
                self.injector.active = False
                await self.injector.settle()
                for keeper in keepers:
                    keeper.cancel()
            await self._wind_down()

    async def _set_up(self, stack):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="byline-faults-")))
        postgres = stack.enter_context(Postgres()) if self.engine == "postgres" else None
        url = postgres.new_database() if postgres else f"sqlite:///{folder / 'byline.db'}"
        self.database = stack.enter_context(closing(Database(url)))
        self.database.migrate()
        self.arxiv = await stack.enter_async_context(ArxivStandIn(clock=Clock()))
        self.slack = await stack.enter_async_context(SlackStandIn())
        self.discord = await stack.enter_async_context(DiscordStandIn(validate=False))
        self.injector = Injector(self.random, postgres)
        self.injector.harvester = self._harvester
        self.arxiv.fail_by(self.injector.for_page, "oai")
        self.relay = await stack.enter_async_context(Relay(self.injector, self.slack, self.discord))
        self.processes = await stack.enter_async_context(Processes(folder, url, self.arxiv.url))
        self.openalex = await stack.enter_async_context(OpenAlexStandIn())
        self.journals = Journals(self.openalex, self.injector, self.database, self.processes)
        self.channels = {}
        for name, chat in (("slack", self.slack), ("discord", self.discord)):
            chat.history_readable = self.history
            for number in range(CHANNELS):
                channel = chat.add_channel(f"lab-{number}")
                self.channels[f"{name}:{channel}"] = (chat, channel)
        self.forum = self.discord.add_channel("forum", FORUM)
        self.channels[f"discord:{self.forum}"] = (self.discord, self.forum)
        self.lists = await self._follow()
        members = Lab(self.database, Clock(), self.arxiv, offline=True)
        stack.push_async_callback(members.close)
        chats = {"slack": self.slack, "discord": self.discord}
        self.meetings = Meetings(members, chats, STUCK_SECONDS)

    async def _follow(self):
        lab, lists = Lab(self.database, Clock(), self.arxiv, offline=True), {}
        lab.connect("openalex", OpenAlex(self.database, Clock(), self.openalex.url))
        names = listings.followable(self.rounds)
        for address in self.channels:
            lists[address], wanted = set(), self.size.share * sum(map(len, self.rounds))
            if address == f"discord:{self.forum}":
                wanted = max(wanted * FORUM_SHARE, LEAST_IN_FORUM)
            for name in self.random.sample(list(names), len(names)):
                if (wanted := wanted - names[name]) < 0:
                    break
                lists[address].add(name)
            names_file = File("names.txt", "\n".join(sorted(lists[address])).encode())
            await lab.ask("import --anyone", address, file=names_file)
            await lab.ask("schedule instant", address)
            await self.journals.follow(lab, address, self.random)
            await self.database.write(_skip_history, address)
        await poll(lab.resources)  # the silent first readings
        await Check(lab.resources).run()
        await lab.close()
        return lists

    async def _keep(self, replica):
        """As a supervisor would."""
        while True:
            process = await self.processes.start(
                "run", **self.relay.env(replica), **self.openalex.env
            )
            self.injector.replicas[replica] = process
            if await process.status(timeout=None) != -signal.SIGKILL:
                # Only a start while the database is down may end by itself.
                if not process.output.startswith("The database"):
                    self.problems.append(f"A replica ended by itself:\n{process.output}")
                await asyncio.sleep(1)

    async def _play(self):
        owed = listings.owed(self.rounds, self.lists)
        for number, (papers, pairs) in enumerate(zip(self.rounds, owed, strict=True)):
            self.discord.nonce_seconds = 180 if number % 2 else 0
            self.owed.update([*pairs, *self.journals.publish(number)])
            self.arxiv.publish(*papers)
            published = sum(map(len, self.rounds[: number + 1]))
            self.arxiv.page_size = max(len(papers), published // 2) // PAGES_A_ROUND
            self.injector.plan(self.size.crashes, len(self.channels), PAGES_A_ROUND)
            delivered, stuck = await asyncio.gather(self._delivered(), self.meetings.hold(number))
            self.problems += stuck
            if stuck or not delivered:
                self.problems.append(f"Round {number + 1} got stuck.\n{self._last_words()}")
                return
            await self.injector.settle()
            print(f"{self.engine}: round {number + 1} of {len(self.rounds)}", file=sys.stderr)

    async def _delivered(self):
        """The next round waits, since two versions of a waiting paper would make one entry."""
        began, harvested, fewest, deadline = datetime.now(UTC), False, None, 0
        while (missing := (self.owed - self.shown()).total()) or not harvested:
            if missing != fewest:
                fewest, deadline = missing, time.monotonic() + STUCK_SECONDS
            if time.monotonic() > deadline:
                return False
            with suppress(StorageError):
                harvested = harvested or await self.database.write(_hasten_poll, began)
            await asyncio.sleep(0.5)
        return True

    async def _wind_down(self):
        """Whatever Byline still thinks unsent is sent now, so a late repeat is counted too."""
        await asyncio.gather(*(process.stop() for process in self.processes.started))
        status, output = await self.processes.run("run", "--once", **self.relay.env(0))
        if status:
            self.problems.append(f"The closing `run --once` exited with {status}:\n{output}")
        self.problems += self.processes.tracebacks()
        if self.injector.counts.total() < self.size.least_faults:
            self.problems.append(f"Fewer than {self.size.least_faults} faults were injected.")

    def _harvester(self):
        with suppress(StorageError), self.database.transaction(write=False) as tx:
            for lease in tx.execute(tables.leases.select()):
                if lease.name == "harvest":
                    pid = int(lease.holder.split()[1])
                    return next((p for p in self.processes.started if p.pid == pid), None)
        return None

    def _last_words(self):
        return "\n".join(process.output[-2000:] for process in self.injector.replicas.values())

    def shown(self):
        """How many messages of each destination link to each paper."""
        for address, (chat, channel) in self.channels.items():
            for message in chat.messages(channel):
                if (address, message.id) not in self._shown:
                    self._shown[address, message.id] = set(LINK.findall(json.dumps(message.body)))
        return Counter((address, n) for (address, _), ids in self._shown.items() for n in ids)

    def report(self):
        shown, owed = self.shown() + self.meetings.shown(), self.owed + self.meetings.owed
        lost, extra = owed - shown, shown - owed
        repeated = Counter({pair: count for pair, count in extra.items() if pair in owed})
        wrong = {"lost": lost, "repeated": repeated, "not owed": extra - repeated}
        rows = {
            f"{'real' if self.real else 'generated'} announcements": sum(map(len, self.rounds)),
            "follows": sum(map(len, self.lists.values())),
            "entries owed": self.owed.total(),
            "messages": len(self._shown),
            "  forum posts": len(self.discord.posts(self.forum)),
            "ballots, winners and reminders owed": self.meetings.owed.total(),
            "ballots' edits that arrived": self.meetings.edits_seen,
            "faults": self.injector.counts.total(),
            **{f"  {kind}": count for kind, count in sorted(self.injector.counts.items())},
            **{name: pairs.total() for name, pairs in wrong.items()},
        }
        print(f"\n{self.engine}: {len(self.channels)} destinations, ×{REPLICAS[self.engine]}")
        for name, figure in rows.items():
            print(f"  {name:42}{figure:7,}")
        for name, pairs in wrong.items():
            for platform in ("slack", "discord"):
                if its := [pair for pair in pairs.elements() if pair[0].startswith(platform)]:
                    print(f"  {len(its)} {name} on {platform}, such as {its[0][1]} in {its[0][0]}")
        for problem in self.problems:
            print(problem)
        return not (self.problems or any(wrong.values()))


def _skip_history(tx, address):
    """Searches for a new follow's past papers would only keep the arXiv stand-in busy."""
    for follow in follows.of(tx, address):
        follows.change(tx, follow.id, history_due=HistoryDue.NO)


def _hasten_poll(tx, announced_at):
    """In place of waiting hours for the service's next poll. True once one has succeeded."""
    past = harvests.load(tx)
    if past.last_attempt and past.last_attempt < announced_at:
        past.last_attempt = None
        harvests.save(tx, past)
    return bool(past.last_good and past.last_good > announced_at)


async def replay_all(replays):
    await asyncio.gather(*(replay.run() for replay in replays))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="about a minute, for CI")
    parser.add_argument("--engine", choices=REPLICAS, help="only this one; the default is both")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--no-history", action="store_true", help="hide channel history: repeats must show"
    )
    options = parser.parse_args()
    engines = [options.engine] if options.engine else list(REPLICAS)
    if "postgres" in engines and programs() is None:
        parser.error("PostgreSQL's programs are not installed; --engine sqlite needs none")
    size, began = SHORT if options.short else FULL, time.monotonic()
    replays = [Replay(engine, size, options.seed, not options.no_history) for engine in engines]
    asyncio.run(replay_all(replays))
    passed = [replay.report() for replay in replays]
    print(f"\nSeed {options.seed}, {time.monotonic() - began:.0f} s.")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
