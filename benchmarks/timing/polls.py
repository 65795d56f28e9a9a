"""Start-up, and whole `byline poll` processes on a database with follows but no papers."""

import asyncio
import sys
from statistics import median

from benchmarks.timing import measuring, references, workload
from benchmarks.timing.measuring import BYLINE, Row, run, typical
from benchmarks.timing.stores import Sqlite, opened
from benchmarks.timing.workload import DAY, TODAY
from storage.follows import matches
from tests.standins.arxiv import ArxivStandIn, oai_document

REPEATS = 3


def followed(url, lists=None):
    """By default, 1,000 people who each have a paper in the day."""
    with opened(url) as database:
        workload.subscribe(database, lists or {"terminal": workload.names(1000, among=DAY)})
    return url


def saved_day(store, records=DAY):
    path = store.folder / f"{records}.xml"
    path.write_bytes(oai_document(workload.announced(records), TODAY))
    return path


def start(_size):
    with Sqlite() as store:
        url = followed(store.empty())
        for command, limit in (("--help", 0.3), ("list", 0.8), ("digest", 0.8)):
            cost = typical([run(BYLINE, command, url=url) for _ in range(6)][1:])
            yield Row(f"`byline {command}`", str(cost), f"under {limit} s CPU", cost.cpu < limit)


def poll(_size):
    with Sqlite() as store:
        day, nothing = saved_day(store), saved_day(store, 0)
        measuring.poll(store.empty(), DAY, day)  # compiles the modules
        rounds = []
        for _ in range(REPEATS):
            empty = measuring.poll(followed(store.empty()), 0, nothing)
            url = followed(store.empty())
            first, again = measuring.poll(url, DAY, day), measuring.poll(url, DAY, day, new=False)
            rounds.append((empty, first, again, _floor(day)))
        *polls, floors = zip(*rounds, strict=True)
        (empty, first, again), floor = map(typical, polls), median(floors)
        yield Row("The floor: ElementTree and bare sqlite3 store 4,000", f"{floor:.2f} s CPU")
        yield Row("An empty `byline poll`", str(empty))
        work = first.cpu - empty.cpu
        yield Row(
            "`byline poll`: 4,000 records, 1,000 follows",
            f"{first}; less an empty poll, {work / floor:.1f}× the floor",
            "at most 2.4×",
            work <= 2.4 * floor,
        )
        share = again.cpu / first.cpu
        yield Row("The same day again", f"{again}: {share:.2f}×", "at most 0.5×", share <= 0.5)

        large = measuring.poll(followed(store.empty()), 10 * DAY, saved_day(store, 10 * DAY))
        ratio = (large.cpu - empty.cpu) / work
        yield Row(
            "40,000 records",
            f"{large}; less an empty poll, {ratio:.1f}×",
            "at most 12×; under 300 MB",
            ratio <= 12 and large.megabytes < 300,
        )


def _floor(path):
    count, seconds = run(sys.executable, "-P", references.__file__, path).output.split()
    assert int(count) == DAY
    return float(seconds)


def crowd(addresses, each=50):
    """Each follows authors drawn from the whole corpus."""
    return {address: workload.names(each, seed=n) for n, address in enumerate(addresses)}


def follows(size):
    with Sqlite() as store:
        few, few_requests, few_queued = asyncio.run(_harvests(store, None))
        lists = crowd(f"slack:C{n:08}" for n in range(size.destinations))
        many, requests, queued = asyncio.run(_harvests(store, lists))
    yield Row(
        "Harvesting 4,000 records over HTTP, 1,000 follows",
        f"{few}; {few_requests} requests, {few_queued:,} entries",
    )
    ratio, each = many.cpu / few.cpu, (many.cpu - few.cpu) / (queued - few_queued)
    yield Row(
        f"The same with {sum(map(len, lists.values())):,} follows in {len(lists):,} destinations",
        f"{many}: {ratio:.1f}×; {requests} requests, {queued:,} entries, {each * 1e6:.0f} µs each",
        "the same requests; at most 3×",
        requests == few_requests and ratio <= 3,
    )


async def _harvests(store, lists):
    costs = []
    async with ArxivStandIn(today=TODAY) as arxiv:
        arxiv.publish(*workload.announced(DAY))
        # Unpaced, a poll would also fetch a whole day's pages. The growth section times those.
        settings = measuring.served_by(arxiv) | {"BYLINE_PAGES_PER_DAY": "0"}
        for _ in range(REPEATS):
            url = followed(store.empty(), lists)
            costs.append(await asyncio.to_thread(measuring.poll, url, DAY, **settings))
    with opened(url) as database:
        queued = await database.read(matches.papers_waiting)
    return typical(costs), len(arxiv.requests) // REPEATS, queued
