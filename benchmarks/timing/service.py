"""`byline run` on both stand-ins: under commands, under digests, and at rest."""

import asyncio
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from statistics import median

from benchmarks.timing import measuring, workload
from benchmarks.timing.measuring import MB, Row, cpu_seconds, percentile, served_by, serving
from benchmarks.timing.polls import crowd, followed, saved_day
from benchmarks.timing.stores import Sqlite, opened
from benchmarks.timing.workload import DAY, TODAY
from bot.authors.lines import parse_authors
from bot.harvest import harvest_state
from storage.follows import destinations, matches
from storage.papers import names
from storage.sql import batches
from storage.upkeep import faults
from tests.standins.arxiv import ArxivStandIn, oai_document
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn

PAGE = 1300  # records, as arXiv sends them
COMMANDS_PER_SECOND, MOST_COMMANDS = 20, 400
MESSAGES_PER_SECOND = 60  # Discord allows a bot 50 requests, and Slack a workspace fewer
MOST_MEGABYTES = 200
FOLLOWS_EACH = 10
POLLS, RECORDS_PER_POLL = 100, 400
IDLE_SECONDS = 20
PATIENCE = 1800  # seconds, for any one section


@asynccontextmanager
async def _platforms():
    async with SlackStandIn() as slack, DiscordStandIn(validate=False) as discord:
        async with asyncio.timeout(PATIENCE):
            yield slack, discord


def _measured(section):
    def rows(size):
        with Sqlite() as store:
            return asyncio.run(section(store, size))

    return rows


def _make_poll_due(tx):
    past = harvest_state.load(tx)
    past.last_attempt = None
    harvest_state.save(tx, past)


async def harvest(database):
    """Have the running service harvest, and wait until it has."""
    await database.write(_make_poll_due)
    while not (await database.read(harvest_state.load)).last_attempt:
        await asyncio.sleep(0.1)
    outage = await database.read(faults.get, faults.Work.ARXIV)
    assert not outage, outage


def serve(arxiv, papers):
    """Written beforehand, or the stand-in's own work would delay the acknowledgements."""
    for start in range(0, len(papers), PAGE):
        token = f"after{start}" if start + PAGE < len(papers) else ""
        arxiv.fail("oai", body=oai_document(papers[start : start + PAGE], TODAY, token=token))


@_measured
async def acknowledgements(store, _size):
    url, papers = followed(store.empty()), workload.announced(10 * DAY)
    texts = ["list", "search language models", f"paper {papers[0].id}", "author Yang Liu", "status"]
    async with _platforms() as (slack, discord), ArxivStandIn(today=TODAY) as arxiv:
        chats = [(chat, chat.add_channel("lab")) for chat in (slack, discord)]
        async with serving(url, **slack.env, **discord.env, **served_by(arxiv)):
            await asyncio.gather(slack.connected(), discord.connected())
            with opened(url) as database:
                await harvest(database)
                serve(arxiv, papers)
                harvesting, sent = asyncio.create_task(harvest(database)), []
                began = time.monotonic()
                while not harvesting.done() and len(sent) < MOST_COMMANDS:
                    chat, channel = chats[len(sent) % 2]
                    where = {"channel": channel, "user": chat.add_user("reader"), "wait": False}
                    sent.append(asyncio.create_task(chat.command(texts[len(sent) % 5], **where)))
                    await asyncio.sleep(began + len(sent) / COMMANDS_PER_SECOND - time.monotonic())
                harvesting.cancel()
                read = await database.read(names.papers_counted)
                assert read, "the harvest stored nothing while the commands came"
            answers = await asyncio.gather(*sent)
            await discord.wait_for(lambda: all(a.ack_seconds is not None for a in answers))
    p50, p99 = (percentile([a.ack_seconds for a in answers], q) * 1000 for q in (0.5, 0.99))
    measured = f"p99 {p99:.0f} ms (median {p50:.0f}); {len(answers)} commands, {read:,} records"
    work = "Acknowledging 20 commands a second during a harvest"
    return [Row(work, measured, "p99 under 250 ms", p99 < 250)]


@_measured
async def digests(store, size):
    url = store.empty()
    async with _platforms() as (slack, discord):
        chats = {"slack": slack, "discord": discord}
        numbers = range(size.destinations // 2)
        addresses = [f"{p}:{chats[p].add_channel(f'c{n}')}" for n in numbers for p in chats]
        with opened(url) as database:
            workload.subscribe(database, crowd(addresses, FOLLOWS_EACH), due=datetime.now(UTC))
            measuring.poll(url, DAY, saved_day(store))
            entries = await database.read(matches.papers_waiting)
            began = time.monotonic()
            async with serving(url, **slack.env, **discord.env) as service:
                while await database.read(destinations.owed):
                    await asyncio.sleep(1)
                seconds, cpu = time.monotonic() - began, cpu_seconds(service)
                megabytes = service.memory_info().rss / MB
        messages = len(slack.posted) + sum(len(c.history) for c in discord.channels.values())
    rate = messages / seconds
    return [
        Row(
            f"{len(addresses):,} digests due at once",
            f"{seconds:.0f} s, {cpu:.0f} s CPU, {megabytes:.0f} MB: {entries:,} entries in "
            f"{messages:,} messages, {rate:.0f} a second, or {messages / cpu:.0f} a CPU second",
            f"at least {MESSAGES_PER_SECOND} a second",
            rate >= MESSAGES_PER_SECOND,
        )
    ]


@_measured
async def idle(store, size):
    """With a day's papers waiting everywhere, and no digest due."""
    url = followed(store.empty(), crowd(f"slack:C{n:08}" for n in range(size.destinations)))
    measuring.poll(url, DAY, saved_day(store))
    async with (
        _platforms() as (slack, discord),
        ArxivStandIn(today=TODAY) as arxiv,
        serving(url, **slack.env, **discord.env, **served_by(arxiv)) as service,
    ):
        await asyncio.gather(slack.connected(), discord.connected())
        with opened(url) as database:
            await harvest(database)
        asked = None
        while asked != len(arxiv.page_requests):  # until the pages have been read
            asked = len(arxiv.page_requests)
            await asyncio.sleep(10)
        readings = []
        for _ in range(IDLE_SECONDS):
            readings.append(cpu_seconds(service))
            await asyncio.sleep(1)
    later = readings[IDLE_SECONDS // 4 :]  # the hourly tasks all run at the start
    each = (later[-1] - later[0]) / (len(later) - 1)
    work = f"The idle service with {size.destinations:,} destinations"
    return [Row(work, f"{each * 1000:.0f} ms CPU a second")]


async def _use(database, chats, papers):
    """What a day brings beside its poll: commands about its papers, and these channels' digests."""
    for (name, chat, channel), paper in zip(chats, papers, strict=False):
        author = parse_authors(paper.author_line)[0].name.display
        words = " ".join(filter(str.isalpha, paper.title.split()[:4])) or "model"
        for text in (
            f"topic {paper.categories[0]}",
            f"like {paper.id}",
            f"author {author}",
            f"search {words}",
            f"similar {paper.id}",
        ):
            await chat.command(text, channel=channel, user=chat.add_user("reader"))
        await database.write(destinations.change, f"{name}:{channel}", next_due=datetime.now(UTC))
    while await database.read(destinations.due, datetime.now(UTC)):
        await asyncio.sleep(0.2)


@_measured
async def memory(store, _size):
    papers, sizes = workload.announced(POLLS * RECORDS_PER_POLL), []
    async with _platforms() as (slack, discord), ArxivStandIn(today=TODAY) as arxiv:
        both = (("slack", slack), ("discord", discord))
        chats = [(name, c, c.add_channel(f"c{n}")) for n in range(POLLS) for name, c in both]
        url = followed(store.empty(), crowd(f"{name}:{channel}" for name, _, channel in chats))
        settings = slack.env | discord.env | served_by(arxiv) | {"BYLINE_PAGES_PER_DAY": "100"}
        async with serving(url, **settings) as service:
            await asyncio.gather(slack.connected(), discord.connected())
            fresh = service.memory_info().rss / MB
            with opened(url) as database:
                days = zip(batches(papers, RECORDS_PER_POLL), batches(chats, 2), strict=True)
                for listed, active in days:
                    serve(arxiv, listed)
                    await harvest(database)
                    await _use(database, active, listed)
                    sizes.append(service.memory_info().rss / MB)
    # Bounded caches fill during the first polls, so it is judged level on the last quarter.
    ends = (POLLS // 10, POLLS // 2, POLLS * 3 // 4, POLLS)
    levels = [median(sizes[end - 5 : end]) for end in ends]
    after = ", ".join(f"{mb:.0f} after {end}" for mb, end in zip(levels, ends, strict=True))
    return [
        Row(
            "The service's memory, with polls, commands and digests on both platforms",
            f"{fresh:.0f} MB at the start; {after} polls; at most {max(sizes):.0f}",
            f"level, under {MOST_MEGABYTES} MB",
            max(sizes) < MOST_MEGABYTES and levels[-1] <= levels[-2] * 1.03,
        )
    ]
