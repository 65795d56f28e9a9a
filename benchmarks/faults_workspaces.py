"""Replay listings to three Slack workspaces, through replicas on PostgreSQL, under faults.

One workspace has SLACK_BOT_TOKEN and two install Byline. Their channels have the same ids and
different lists, so a wrong token shows as a paper that was not owed. History gives 15 messages a
call, and members talk after each post. Exits with 0 only if nothing is lost, repeated or astray.
"""

import argparse
import asyncio
import json
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import faults_listings as listings
from benchmarks.faults import LINK, STUCK_SECONDS, _hasten_poll, _skip_history
from benchmarks.faults_injection import Injector, Relay
from bot.base.clock import Clock
from storage import tables
from storage.database import Database, StorageError
from storage.follows import destinations
from tests.service.processes import Processes
from tests.standins.arxiv import ArxivStandIn
from tests.standins.postgres import Postgres, free_port
from tests.standins.slack_workspaces import ManyWorkspaces

REPLICAS = 3
PAPERS, FOLLOWS = 150, 8  # in a round; of a channel
CHATTER = 20  # messages that follow a post, in every third channel
PAGES = 6


class Replay:
    def __init__(self, options):
        self.options, self.random = options, Random(options.seed)
        self.real = listings.FEEDS.is_dir()
        days = listings.real_days() if self.real else listings.generated_days(self.random)
        self.rounds = [day[:PAPERS] for day in days[: options.rounds]]
        self.ports = [free_port() for _ in range(REPLICAS)]
        self.channels, self.lists, self.owed, self.problems = {}, {}, Counter(), []
        self._seen = {}  # each message's papers

    async def run(self):
        async with AsyncExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="byline-faults-")))
            postgres = stack.enter_context(Postgres())
            url = postgres.new_database()
            self.database = stack.enter_context(closing(Database(url)))
            enter = stack.enter_async_context
            self.arxiv = await enter(ArxivStandIn(clock=Clock()))
            self.slack = await enter(ManyWorkspaces(self.options.history_seconds))
            self.injector = Injector(self.random, postgres)
            self.injector.active, self.injector.holder = False, self._holder
            self.arxiv.fail_by(self.injector.for_page, "oai")
            no_discord = SimpleNamespace(env={}, api_url="")
            self.relay = await enter(Relay(self.injector, self.slack, no_discord))
            hosting = self.slack.hosting_env | {"BYLINE_WORKSPACES": "any"}
            self.processes = await enter(Processes(folder, url, self.arxiv.url, **hosting))
            keepers = [asyncio.create_task(self._keep(n)) for n in range(REPLICAS)]
            try:
                await self._join()
                self.injector.active = True
                await self._play()
            finally:
                self.injector.active = False
                await self.injector.settle()
                for keeper in keepers:
                    keeper.cancel()
            self.problems += self.processes.tracebacks()

    async def _keep(self, replica):
        while True:
            own = {"BYLINE_INSTALL_PORT": str(self.ports[replica]), "BYLINE_PAGES_PER_DAY": "0"}
            process = await self.processes.start("run", **self.relay.env(replica), **own)
            self.injector.replicas[replica] = process
            if await process.status(timeout=None) != -signal.SIGKILL:
                if not process.output.startswith("The database"):
                    self.problems.append(f"A replica ended by itself:\n{process.output}")
                await asyncio.sleep(1)

    async def _join(self):
        """Each install begins at one replica and ends at another. Lists are made in chat."""
        slack, names = self.slack, list(listings.followable(self.rounds))
        await slack.connected(REPLICAS, STUCK_SECONDS)
        slack.add_user("installer")
        self.workspaces = [slack, slack.add_workspace("T1"), slack.add_workspace("T2")]
        for number, workspace in enumerate(self.workspaces[1:]):
            page = await slack.install(workspace, *self.ports[number : number + 2])
            assert page.status == 200, page.html
        for workspace in self.workspaces:
            workspace.history_readable = not self.options.no_history
            for number in range(self.options.channels):
                channel, user = workspace.add_channel(f"lab-{number}"), workspace.add_user("member")
                self.channels[key := (workspace.team, channel)] = (workspace, number)
                self.lists[key] = set(self.random.sample(names, FOLLOWS))
                for text in (f"follow {'; '.join(self.lists[key])} --anyone", "schedule instant"):
                    await workspace.command(text, channel=channel, user=user)
        for each in await self.database.read(destinations.everyone):
            await self.database.write(_skip_history, each.address)

    async def _play(self):
        owed = listings.owed(self.rounds, self.lists)
        for number, (papers, pairs) in enumerate(zip(self.rounds, owed, strict=True), 1):
            self.owed.update(pairs)
            self.arxiv.publish(*papers)
            self.arxiv.page_size = number * PAPERS // PAGES
            self.injector.plan(1, len({where for where, _ in pairs}), PAGES)
            if not await self._delivered():
                words = (process.output[-2000:] for process in self.injector.replicas.values())
                self.problems.append("\n".join([f"Round {number} got stuck.", *words]))
                return
            await self.injector.settle()
            print(f"Round {number} of {len(self.rounds)}", file=sys.stderr)

    async def _delivered(self):
        """Wait until all has arrived and Byline owes nothing, so that a late repeat counts too."""
        began, harvested, reached, deadline = datetime.now(UTC), False, None, 0
        while True:
            with suppress(StorageError):
                harvested = harvested or await self.database.write(_hasten_poll, began)
                waiting = len(await self.database.read(destinations.owed))
                progress = ((self.owed - self.shown()).total(), waiting)
                if harvested and progress == (0, 0):
                    return True
                if progress != reached:
                    patience = STUCK_SECONDS + 5 * self.options.history_seconds
                    reached, deadline = progress, time.monotonic() + patience
                if time.monotonic() > deadline:
                    return False
            await asyncio.sleep(0.3)

    def _holder(self, name):
        with suppress(StorageError), self.database.transaction(write=False) as tx:
            held = {row.name: row.holder for row in tx.execute(tables.leases.select())}
            pid = int(held[name].split()[1]) if name in held else None
            return next((each for each in self.processes.started if each.pid == pid), None)
        return None

    def shown(self):
        for key, (workspace, number) in self.channels.items():
            for message in workspace.messages(key[1]):
                if (key, message.id) not in self._seen:
                    papers = self._seen[key, message.id] = set(
                        LINK.findall(json.dumps(message.body))
                    )
                    for _ in range(CHATTER if papers and number % 3 == 0 else 0):
                        workspace.record(key[1], {"text": "Interesting!"})
        return Counter((key, id) for (key, _), papers in self._seen.items() for id in papers)

    def report(self):
        shown = self.shown()
        extra = shown - self.owed
        repeated = sum(count for pair, count in extra.items() if pair in self.owed)
        wrong = {
            "lost": (self.owed - shown).total(),
            "repeated": repeated,
            "in another's channel": extra.total() - repeated,
            "problems": len(self.problems),
        }
        rows = {
            f"{'real' if self.real else 'generated'} announcements": sum(map(len, self.rounds)),
            "channels": len(self.channels),
            "entries owed": self.owed.total(),
            "calls for history": sum(len(each.history_calls) for each in self.workspaces),
            "  that resumed a search": sum(
                "cursor" in asked for each in self.workspaces for _, asked in each.history_calls
            ),
            "faults": self.injector.counts.total(),
            **{f"  {kind}": count for kind, count in sorted(self.injector.counts.items())},
            **wrong,
        }
        for name, figure in rows.items():
            print(f"{name:44}{figure:7,}")
        print(*self.problems, sep="\n")
        return int(any(wrong.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 6))
    parser.add_argument("--channels", type=int, default=12, help="in each workspace")
    parser.add_argument(
        "--history-seconds", type=int, default=2, help="between calls. Slack's own is 60"
    )
    parser.add_argument("--no-history", action="store_true", help="hide it: repeats must show")
    replay = Replay(parser.parse_args())
    asyncio.run(replay.run())
    return replay.report()


if __name__ == "__main__":
    sys.exit(main())
