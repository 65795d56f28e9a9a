"""What ten times as much of one thing costs, in this process's CPU time."""

import asyncio
import gc
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from statistics import median

from benchmarks.timing import workload
from benchmarks.timing.measuring import Row
from benchmarks.timing.polls import REPEATS
from benchmarks.timing.stores import Sqlite, opened
from benchmarks.timing.workload import TODAY
from bot.commands.task_context import TaskContext
from bot.messages import File
from bot.service import deliveries, page_reading
from bot.sources.openalex.client import OpenAlex
from storage.features import likes
from storage.features.likes import Like
from storage.follows import destinations, matches
from storage.papers import pages
from storage.papers.pages import Urgency
from tests.features.citations.world import World
from tests.lab import CHANNEL, Lab
from tests.standins.arxiv import ArxivStandIn, oai_document
from tests.standins.openalex import OpenAlexStandIn
from tests.support import FakeClock

MOST_AUTHORS = 20  # or the few papers with thousands would decide the ratio


def _papers():
    """Each is used once, so that no cache helps the later runs."""
    found = (workload.record(n, f"{TODAY:%y%m}.{n + 1:05}", TODAY) for n in count())
    return (paper for paper in found if paper.author_line.count(",") < MOST_AUTHORS)


async def _timed(*steps):
    gc.collect()
    began = time.process_time()
    for step in steps:
        await step
    return time.process_time() - began


async def _cpu(lab, *commands):
    async def ask(command):
        assert (await lab.ask(command)).exit_status == 0, command

    return await _timed(*map(ask, commands))


async def _digest(lab, least):
    waiting = await lab.database.read(matches.papers_waiting, CHANNEL)
    assert waiting >= least, waiting
    cost = await _cpu(lab, "digest")
    assert not await lab.database.read(matches.papers_waiting, CHANNEL)
    return cost


async def _poll(lab, fresh, number):
    workload.subscribe(lab.database, {CHANNEL: workload.names(100)})
    return await _timed(lab.read(oai_document(list(islice(fresh, number)), TODAY)))


async def _citations(lab, fresh, number):
    async with OpenAlexStandIn(lab.clock) as openalex:
        lab.connect("openalex", OpenAlex(lab.database, lab.clock, openalex.url))
        world = World(lab, openalex)
        await world.watch()
        for n, paper in enumerate(islice(fresh, number), 100):
            world.cite(n, paper.title)
        cost = await _timed(world.check())
        return cost + await _digest(lab, 0.9 * number)


async def _pages(lab, fresh, number):
    lab.read_pages(per_day=10 * number)
    await lab.saved_harvest(*(listed := list(islice(fresh, number))))
    await lab.ask("topic cs.LG")
    for paper in listed:
        lab.arxiv.add_page(paper)
    wanted = [(paper.id, paper.version) for paper in listed]
    await lab.database.write(pages.want, CHANNEL, wanted, Urgency.SCAN, lab.clock.now())
    cost = await _timed(page_reading.read_waiting(lab.resources))
    assert not await lab.database.read(pages.unsettled, wanted)
    return cost


async def _workspaces(lab, fresh, number):
    people = {f"slack:C{n}": [name] for n, name in enumerate(workload.names(number, seed=number))}
    workload.subscribe(lab.database, people, due=lab.clock.now())
    for n, address in enumerate(people):
        await lab.database.write(destinations.change, address, workspace=f"T{n}")
    theirs = [replace(p, author_line=n) for [n], p in zip(people.values(), fresh, strict=False)]
    context = TaskContext(lab.resources, lab.outbox, timedelta(days=180), timedelta())

    async def deliver():
        due = await deliveries.digests_due(context)
        await asyncio.gather(*(deliveries.deliver_digest(context, address) for address in due))

    cost = await _timed(lab.saved_harvest(*theirs), deliver())
    assert not await lab.database.read(destinations.owed)
    return cost


async def _follows(lab, fresh, number):
    people = workload.names(number, seed=number)
    await lab.ask("import", file=File("people.txt", "\n".join(people).encode()))
    pairs = zip(people, fresh, strict=False)
    await lab.saved_harvest(*(replace(p, author_line=f"{n}, {p.author_line}") for n, p in pairs))
    return await _digest(lab, 0.9 * number)


async def _backlog(lab, fresh, number):
    await lab.ask("follow Ada Quill")
    theirs = (replace(p, author_line=f"{p.author_line}, Ada Quill") for p in islice(fresh, number))
    await lab.saved_harvest(*theirs)
    return await _digest(lab, number)


async def _likes(lab, fresh, number):
    liked = list(islice(fresh, number))
    await lab.saved_harvest(*liked)
    await lab.ask("topic cs.LG")
    await lab.database.write(likes.add, CHANNEL, [Like("U1", paper.id) for paper in liked])
    await lab.saved_harvest(*(replace(p, categories=("cs.LG",)) for p in islice(fresh, 100)))
    return await _digest(lab, 100)


async def _queue(lab, fresh, number):
    *earlier, last = islice(fresh, number)
    await lab.saved_harvest(*earlier, last)
    for start in range(0, len(earlier), 5):
        await _cpu(lab, f"queue {' '.join(paper.id for paper in earlier[start : start + 5])}")
    return await _cpu(lab, f"queue {last.id}", f"vote {last.id}", "queue", f"read {last.id}")


CASES = (
    ("papers: a poll", _poll, 400),
    ("papers that cite a watched one: the check and a digest", _citations, 20),
    ("pages waiting: reading them all", _pages, 100),
    ("workspaces, each with a paper: a poll and their digests", _workspaces, 50),
    ("follows, each with a paper: a digest", _follows, 100),
    ("papers waiting for one person: a digest", _backlog, 100),
    ("likes: a digest from 100 papers", _likes, 200),
    ("papers queued: `queue`, `vote`, the list and `read`", _queue, 20),
)


async def _once(store, case, fresh, number):
    clock = FakeClock(datetime.now(UTC))
    async with ArxivStandIn(clock=clock) as arxiv:
        with opened(store.empty()) as database:
            lab = Lab(database, clock, arxiv, offline=case not in (_citations, _pages))
            try:
                return await case(lab, fresh, number)
            finally:
                await lab.close()


def growth(_size):
    fresh = _papers()
    with Sqlite() as store:
        for work, case, few in CASES:
            sizes = (few, *(few, 10 * few) * REPEATS)  # the first pays for the imports
            costs = [asyncio.run(_once(store, case, fresh, number)) for number in sizes]
            small, large = median(costs[1::2]), median(costs[2::2])
            yield Row(
                f"{few:,} and {10 * few:,} {work}",
                f"{small:.2f} and {large:.2f} s CPU: {large / small:.1f}×",
                "at most 12×",
                large <= 12 * small,
            )
