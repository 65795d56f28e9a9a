"""Replay listings through real `byline run` processes under faults, and count what arrives.

Exits with 0 only if nothing was lost and nothing repeated. benchmarks/README.md has the method.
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
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import faults_listings as listings
from benchmarks import faults_restore as restoring
from benchmarks import faults_upgrade as released
from benchmarks.faults_injection import HTML, Injector, Relay
from benchmarks.faults_meetings import Meetings
from benchmarks.faults_openalex import Journals
from bot.base.clock import Clock
from bot.features.citations.checking import CitationCheck
from bot.features.journals.polling import poll
from bot.harvest import harvest_state
from bot.messages import File
from bot.sources.openalex.client import OpenAlex
from storage import tables
from storage.database import Database, StorageError
from storage.follows import follows
from storage.records import HistoryDue
from tests.lab import Lab
from tests.released.samples import RELEASES
from tests.service.processes import Processes
from tests.standins.arxiv import ArxivStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.discord_world import FORUM
from tests.standins.model import ModelStandIn
from tests.standins.openalex import OpenAlexStandIn
from tests.standins.postgres import Postgres, programs
from tests.standins.slack import SlackStandIn

IN_FORUM = 8  # papers a round: a post for each takes a second
CITED_IN = 6  # channels. Each costs a request a round, and each spoilt request a new process
OPENALEX_FAULTS = 5  # in a round, for each crash
REPLICAS = {"sqlite": 1, "postgres": 3}
PAGES_A_ROUND = 6
STUCK_SECONDS = 240  # with nothing new at the stand-ins; longer than a destination's lease
FAILINGS = ("lost", "repeated", "not owed", "problems")
LINK = re.compile(r"(?<=arxiv\.org/abs/)\d{4}\.\d{4,5}|(?<=doi\.org/)10\.1234/w\d+")


class Size(NamedTuple):
    rounds: int
    channels: int  # on each platform. They wait out their faults side by side, which is cheap
    papers: int | None  # in a round
    share: float  # of them, roughly, that a destination's list brings it
    crashes: int  # of each kind in a round
    least_faults: int


FULL, SHORT = Size(5, 60, None, 0.02, 2, 1000), Size(2, 15, 150, 0.05, 1, 100)


class Replay:
    def __init__(self, engine, size, seed, history):
        self.engine, self.size, self.history = engine, size, history
        self.replicas = REPLICAS[engine]
        self.schema = RELEASES[(seed + list(REPLICAS).index(engine)) % len(RELEASES)]
        self.random = Random(seed)
        self.real = listings.FEEDS.is_dir()
        days = listings.real_days() if self.real else listings.generated_days(self.random)
        self.rounds = [day[: size.papers] for day in days[: size.rounds]]
        self.owed = Counter(released.OWED)
        self.problems = []
        self.after_backup = 0  # entries that arrived after it, which a restore could repeat
        self.held = 0  # by the restore
        self._shown = {}  # each message's ids

    async def run(self):
        async with AsyncExitStack() as stack:
            await self._set_up(stack)
            keepers = [asyncio.create_task(self._keep(n)) for n in range(self.replicas)]
            keepers.append(asyncio.create_task(self.journals.keep_polling()))
            try:
                await self._play()
            finally:
                self.injector.active = False
                await self.injector.settle()
                for keeper in keepers:
                    keeper.cancel()
            await self._wind_down()
            # A restore loses the votes since the backup, so a ballot may come again.
            self.meetings_shown = self.meetings.shown()
            if not self.problems:
                await self._restore()
            self.problems += self.processes.tracebacks()

    async def _set_up(self, stack):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="byline-faults-")))
        postgres = stack.enter_context(Postgres()) if self.engine == "postgres" else None
        url, self.restored_url = (
            postgres.new_database() if postgres else f"sqlite:///{folder / name}"
            for name in ("byline.db", "restored.db")
        )
        self.backup = folder / "backup.db"
        self.database = stack.enter_context(closing(Database(url)))
        self.arxiv = await stack.enter_async_context(ArxivStandIn(clock=Clock()))
        self.slack = await stack.enter_async_context(SlackStandIn())
        self.discord = await stack.enter_async_context(DiscordStandIn(validate=False))
        self.injector = Injector(self.random, postgres)
        self.injector.holder = self._holder
        self.arxiv.fail_by(self.injector.for_page, "oai")
        self.arxiv.fail_by(self.injector.for_html, "html")
        self.relay = await stack.enter_async_context(Relay(self.injector, self.slack, self.discord))
        self.processes = await stack.enter_async_context(Processes(folder, url, self.arxiv.url))
        self.problems += await released.upgrade(
            self.schema,
            url,
            self.database,
            self.processes,
            self.injector,
            self.size.crashes,
            self.replicas,
        )
        self.model = await stack.enter_async_context(ModelStandIn())
        self.model.down = "garbled"  # a failing model must cost no paper
        self.openalex = await stack.enter_async_context(OpenAlexStandIn())
        self.journals = Journals(self.openalex, self.injector, self.database, self.processes)
        self.channels = released.add_channels(self.slack, self.discord)
        for name, chat in (("slack", self.slack), ("discord", self.discord)):
            chat.history_readable = self.history
            for number in range(self.size.channels):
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
        await released.carry_on(lab, self.schema)
        cited = self.random.sample(list(self.channels), CITED_IN)
        for address in self.channels:
            lists[address], wanted = set(), self.size.share * sum(map(len, self.rounds))
            if address == f"discord:{self.forum}":
                wanted = IN_FORUM * len(self.rounds)
            for name in self.random.sample(list(names), len(names)):
                if (wanted := wanted - names[name]) < 0:
                    break
                lists[address].add(name)
            names_file = File("names.txt", "\n".join(sorted(lists[address])).encode())
            await lab.ask("import --anyone", address, file=names_file)
            await lab.ask("schedule instant", address)
            await self.journals.follow(lab, address, self.random, address in cited)
            await self.database.write(_skip_history, address)
        await poll(lab.resources)  # the silent first readings
        await CitationCheck(lab.resources).run()
        await lab.close()
        return lists

    async def _keep(self, replica):
        """As a supervisor would."""
        while True:
            process = await self.processes.start("run", **self._env(replica))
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
            from_journals = self.journals.publish(number, OPENALEX_FAULTS * self.size.crashes)
            self.owed.update([*pairs, *from_journals])
            for paper in papers:
                self.arxiv.add_page(paper, sections=["Introduction", f"Part {paper.version}"])
            self.arxiv.publish(*papers, *([] if number else [released.KNOWN]))
            published = sum(map(len, self.rounds[: number + 1]))
            self.arxiv.page_size = max(len(papers), published // 2) // PAGES_A_ROUND
            self.injector.plan(self.size.crashes, len(self.channels), PAGES_A_ROUND)
            is_last = number == len(self.rounds) - 1
            backing_up = [asyncio.create_task(self._back_up())] if is_last else []
            delivered, stuck = await asyncio.gather(self._delivered(), self.meetings.hold(number))
            self.problems += stuck
            if stuck or not delivered:
                self.problems.append(f"Round {number + 1} got stuck.\n{self._last_words()}")
                return
            await asyncio.gather(self.injector.settle(), *backing_up)
            print(f"{self.engine}: round {number + 1} of {len(self.rounds)}", file=sys.stderr)

    async def _delivered(self):
        """The next round waits, since two versions of a waiting paper would make one entry."""
        began, harvested, reached, deadline = datetime.now(UTC), False, None, 0
        while (missing := (self.owed - self.shown()).total()) or not harvested:
            if (progress := (missing, self.journals.faults_left)) != reached:
                reached, deadline = progress, time.monotonic() + STUCK_SECONDS
            if time.monotonic() > deadline:
                return False
            with suppress(StorageError):
                harvested = harvested or await self.database.write(_hasten_poll, began)
            await asyncio.sleep(0.5)
        return True

    async def _back_up(self):
        """While up to a third of the round has arrived, so that much is posted after it."""

        def missing():
            return (self.owed - self.shown()).total()

        limit = missing() * self.random.uniform(2 / 3, 1)
        await restoring.back_up(self.database, self.backup, lambda: missing() <= limit)
        self.after_backup = missing()

    async def _restore(self):
        """The restored database does not know what was posted since, and must repeat none of it."""
        self.discord.nonce_seconds = 0
        self.held, problems = await restoring.restore(
            self.backup, self.restored_url, self.processes, self._env(0), self._announce_one_more
        )
        self.problems += problems
        if not (self.after_backup or self.held):
            self.problems.append("Nothing came after the backup, so the restore proves nothing.")

    def _announce_one_more(self):
        """Or a restored database that never posted again would pass."""
        paper = listings.one_more(min(names) for names in self.lists.values() if names)
        self.owed.update(*listings.owed([[paper]], self.lists))
        self.arxiv.publish(paper)

    def _env(self, replica):
        return self.relay.env(replica) | self.openalex.env | self.model.env

    async def _wind_down(self):
        """Whatever Byline still thinks unsent is sent now, so a late repeat is counted too."""
        await asyncio.gather(*(process.stop() for process in self.processes.started))
        status, output = await self.processes.run("run", "--once", **self._env(0))
        if status:
            self.problems.append(f"The closing `run --once` exited with {status}:\n{output}")
        of_html = sum(self.injector.counts[kind] for kind in HTML)
        if not of_html:
            self.problems.append("No HTML page met a fault.")
        if not self.model.prompts:
            self.problems.append("The failing model was never asked.")
        if self.injector.counts.total() - of_html < self.size.least_faults:
            self.problems.append(f"Fewer than {self.size.least_faults} faults were injected.")

    def _holder(self, name):
        with suppress(StorageError), self.database.transaction(write=False) as tx:
            for lease in tx.execute(tables.leases.select()):
                if lease.name == name:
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
        """Prints this replay's figures, and returns those that say how it came out."""
        shown, owed = self.shown() + self.meetings_shown, self.owed + self.meetings.owed
        lost, extra = owed - shown, shown - owed
        repeated = Counter({pair: n for pair, n in extra.items() if pair in owed})
        wrong = {"lost": lost, "repeated": repeated, "not owed": extra - repeated}
        rows = {
            f"{'real' if self.real else 'generated'} announcements": sum(map(len, self.rounds)),
            "follows": sum(map(len, self.lists.values())),
            "entries owed": self.owed.total(),
            "HTML pages asked for": len(self.arxiv.pages_asked()),
            "messages": len(self._shown),
            "  forum posts": len(self.discord.posts(self.forum)),
            "ballots, winners and reminders owed": self.meetings.owed.total(),
            "ballots' edits that arrived": self.meetings.edits_seen,
            "entries that came after the backup": self.after_backup,
            "papers that the restore held back": self.held,
            "faults": self.injector.counts.total(),
            **{f"  {kind}": n for kind, n in sorted(self.injector.counts.items())},
            **{name: pairs.total() for name, pairs in wrong.items()},
        }
        print(f"\n{self.engine}: {len(self.channels)} destinations, ×{self.replicas}")
        print(f"  upgraded from schema {self.schema}")
        for name, figure in rows.items():
            print(f"  {name:42}{figure:7,}")
        for name, pairs in wrong.items():
            for platform in ("slack", "discord"):
                if its := [pair for pair in pairs.elements() if pair[0].startswith(platform)]:
                    print(f"  {len(its)} {name} on {platform}, such as {its[0][1]} in {its[0][0]}")
        for problem in self.problems:
            print(problem)
        outcome = {"entries and notices owed": owed.total(), "problems": len(self.problems)}
        return outcome | {name: pairs.total() for name, pairs in wrong.items()}


def _skip_history(tx, address):
    """Searches for a new follow's past papers would only keep the arXiv stand-in busy."""
    for follow in follows.of(tx, address):
        follows.change(tx, follow.id, history_due=HistoryDue.NO)


def _hasten_poll(tx, announced_at):
    """In place of waiting hours for the service's next poll. True once one has succeeded."""
    past = harvest_state.load(tx)
    if past.last_attempt and past.last_attempt < announced_at:
        past.last_attempt = None
        harvest_state.save(tx, past)
    return bool(past.last_good and past.last_good > announced_at)


async def replay_all(replays):
    await asyncio.gather(*(replay.run() for replay in replays))


def print_totals(faults, outcomes):
    """Each is a Counter for each engine."""

    def row(name, figures):
        print(f"  {name:42}" + "".join(f"{figure:10,}" for figure in (*figures, sum(figures))))

    print(f"\n{'In all':44}" + "".join(f"{name:>10}" for name in (*faults, "total")))
    row("faults", [counts.total() for counts in faults.values()])
    for kind in sorted(sum(faults.values(), Counter())):
        row(f"  {kind}", [counts[kind] for counts in faults.values()])
    for name in ("entries and notices owed", *FAILINGS):
        row(name, [counts[name] for counts in outcomes.values()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="two small rounds, for CI")
    parser.add_argument("--engine", choices=REPLICAS, help="only this one; the default is both")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--faults", type=int, default=1, metavar="N", help="go on with the next seed until N faults"
    )
    parser.add_argument(
        "--no-history", action="store_true", help="hide channel history: repeats must show"
    )
    options = parser.parse_args()
    engines = [options.engine] if options.engine else list(REPLICAS)
    if "postgres" in engines and programs() is None:
        parser.error("PostgreSQL's programs are not installed; --engine sqlite needs none")
    size, began = SHORT if options.short else FULL, time.monotonic()
    faults, outcomes = ({engine: Counter() for engine in engines} for _ in range(2))
    for seed in count(options.seed):
        replays = [Replay(engine, size, seed, not options.no_history) for engine in engines]
        asyncio.run(replay_all(replays))
        for replay in replays:
            faults[replay.engine].update(replay.injector.counts)
            outcomes[replay.engine].update(replay.report())
        injected = sum(counts.total() for counts in faults.values())
        print(
            f"\nSeed {seed}: {injected:,} faults in {time.monotonic() - began:.0f} s.", flush=True
        )
        failed = any(outcome[name] for outcome in outcomes.values() for name in FAILINGS)
        if failed or injected >= options.faults:
            break
    print_totals(faults, outcomes)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
