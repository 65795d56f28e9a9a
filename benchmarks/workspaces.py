"""One `byline run` for many Slack workspaces: installs, commands, and every digest due at once.

Each workspace installs Byline through its pages, and follows ten people in one channel.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import faults_listings as listings
from benchmarks.faults import LINK
from benchmarks.timing.measuring import MB, cpu_seconds, percentile
from storage import tables
from storage.database import Database
from storage.follows import destinations
from tests.service.processes import Processes
from tests.standins.arxiv import rss_document
from tests.standins.postgres import free_port
from tests.standins.slack_workspaces import ManyWorkspaces

FOLLOWS = 10
IDLE_SECONDS = 20
PATIENCE = 1800  # seconds


@contextmanager
def measured(work, service, count):
    began, used = time.monotonic(), cpu_seconds(service)
    yield
    seconds, cpu = time.monotonic() - began, cpu_seconds(service) - used
    memory = service.memory_info().rss / MB
    figures = f"{seconds:.1f} s | {cpu:.1f} s | {cpu / count * 1000:.1f} ms | {memory:.0f} MB"
    print(f"| {work} | {figures} |", flush=True)


def all_due(tx):
    tx.execute(tables.destinations.update().values(next_due=datetime.now(UTC)))


async def measure(count, folder):
    random, url, port = Random(1), f"sqlite:///{folder / 'byline.db'}", free_port()
    papers = (listings.real_days() if listings.FEEDS.is_dir() else listings.generated_days(random))[
        0
    ]
    names = list(listings.followable([papers]))
    (feed := folder / "feed.xml").write_bytes(rss_document(papers, datetime.now(UTC).date()))
    async with ManyWorkspaces() as slack, Processes(folder, url, **slack.hosting_env) as processes:
        slack.settle = 0
        started = await processes.start(
            "run", BYLINE_WORKSPACES="any", BYLINE_INSTALL_PORT=str(port)
        )
        service = psutil.Process(started.pid)
        await slack.connected(timeout=PATIENCE)
        labs = [slack.add_workspace(f"T{number}") for number in range(count)]
        [channel] = {lab.add_channel("lab") for lab in labs}
        lists = {lab: set(random.sample(names, FOLLOWS)) for lab in labs}
        print("| Work | Time | CPU | CPU for each | Memory after |\n|---|---|---|---|---|")
        with measured(f"{IDLE_SECONDS} s at rest, with no workspace", service, IDLE_SECONDS):
            await asyncio.sleep(IDLE_SECONDS)
        with measured(f"{count:,} installs, one by one", service, count):
            for lab in labs:
                assert (await slack.install(lab, port)).status == 200
        with measured(f"`follow` with {FOLLOWS} names in each", service, count):
            for lab, followed in lists.items():
                text = f"follow {'; '.join(followed)} --anyone"
                await lab.command(text, channel=channel, user=lab.installer)
        times = []
        with measured("`list` in each", service, count):
            for lab in labs:
                began = time.monotonic()
                await lab.command("list", channel=channel, user=lab.installer)
                times.append(time.monotonic() - began)
        status, output = await processes.run("poll", str(feed))
        assert status == 0, output
        with closing(Database(url)) as database, measured("All digests at once", service, count):
            await database.write(all_due)
            async with asyncio.timeout(PATIENCE):
                while await database.read(destinations.owed):
                    await asyncio.sleep(1)
        with measured(f"{IDLE_SECONDS} s at rest", service, IDLE_SECONDS):
            await asyncio.sleep(IDLE_SECONDS)
        assert not (slack.refusals or processes.tracebacks()), (slack.refusals, started.output)
    owed = Counter(next(listings.owed([papers], lists)))
    shown = Counter(
        (lab, id)
        for lab in labs
        for message in lab.messages(channel)
        for id in set(LINK.findall(json.dumps(message.body)))
    )
    p50, p99 = (percentile(times, share) * 1000 for share in (0.5, 0.99))
    print(f"\n`list` was answered in {p50:.0f} ms at the median, and {p99:.0f} ms at p99.")
    lost, extra = (owed - shown).total(), (shown - owed).total()
    print(f"{owed.total():,} entries owed: {lost} lost, {extra} repeated or in another's channel.")
    return int(bool(lost or extra))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspaces", type=int, default=500)
    with tempfile.TemporaryDirectory(prefix="byline-workspaces-") as folder:
        return asyncio.run(measure(parser.parse_args().workspaces, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
