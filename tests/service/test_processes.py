"""Real processes beside each other, against the stand-ins. Few and full, as each start is slow."""

import asyncio
import signal
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from bot.base.clock import Clock
from storage.follows import destinations
from tests.lab import Lab, paper
from tests.service.processes import Processes, until
from tests.standins.arxiv import ArxivStandIn, rss_document
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn

IDS = [f"2611.{n:05}" for n in range(1, 26)]


@pytest.fixture
async def slack():
    async with SlackStandIn() as slack:
        slack.channel, slack.user = slack.add_channel("lab"), slack.add_user("ann")
        yield slack


@pytest.fixture
async def discord():
    async with DiscordStandIn(validate=False) as discord:
        discord.channel, discord.user = discord.add_channel("lab"), discord.add_user("ann")
        discord.nonce_seconds = 0
        yield discord


@pytest.fixture
async def arxiv():
    async with ArxivStandIn(clock=Clock()) as arxiv:
        yield arxiv


@pytest.fixture
async def desk(database, arxiv, slack, discord):
    """Both channels follow Ada Quill, and want her papers at once."""
    lab = Lab(database, Clock(), arxiv, offline=True)
    for address in (f"slack:{slack.channel}", f"discord:{discord.channel}"):
        await lab.ask("follow Ada Quill --anyone", address)
        await lab.ask("schedule instant", address)
    yield lab
    await lab.close()


@pytest.fixture
async def byline(tmp_path, database_url, arxiv, slack, discord):
    async with Processes(tmp_path, database_url, arxiv.url, **slack.env, **discord.env) as byline:
        yield byline
    assert byline.tracebacks() == []


def shown(chat):
    texts = [message.text for message in chat.messages(chat.channel)]
    return [paper_id for text in texts for paper_id in IDS if paper_id in text]


@pytest.mark.parametrize("engine", ["postgres"])
async def test_replicas_share_one_gateway_answer_once_and_take_over(desk, byline, slack, discord):
    first = await byline.start("run")
    await discord.connected(timeout=90)
    others = [await byline.start("run") for _ in range(2)]
    await slack.connected(3, timeout=90)
    assert (len(discord.sessions), discord.identifies) == (1, 1)

    answer = await slack.command("list", channel=slack.channel, user=slack.user)
    for _ in range(2):  # Slack sends it again, to each of the others
        await slack.deliver(answer.envelope)

    discord.fault = lambda: first.send_signal(signal.SIGKILL)
    await desk.feed(*map(paper, IDS))
    await until(lambda: shown(slack) == shown(discord) == IDS and discord.identifies == 2)
    listed = await discord.command("list", channel=discord.channel, user=discord.user)
    assert len(discord.sessions) == 1
    assert await asyncio.gather(*(other.stop() for other in others)) == [0, 0]
    assert (listed.text.count("Ada Quill"), len(answer.messages)) == (1, 1)
    assert (shown(slack), shown(discord), discord.identifies) == (IDS, IDS, 2)


async def test_commands_beside_the_service_send_nothing_twice(desk, byline, arxiv, slack, discord):
    slack.history_readable = discord.history_readable = False
    arxiv.publish(*(paper(n, submitted={1: datetime.now(UTC)}) for n in IDS))
    service = await byline.start("run")
    results = await asyncio.gather(
        byline.run("poll"),
        byline.run("run", "--once"),
        byline.run("digest", "--to", f"slack:{slack.channel}"),
    )
    assert [status for status, _ in results] == [0, 0, 0], results
    await slack.connected(timeout=90)
    assert await service.stop() == 0
    assert (shown(slack), shown(discord), arxiv.most_at_once) == (IDS, IDS, 1)


async def test_hangs_hold_up_nothing_else_and_sigterm_leaves_no_doubt(
    desk, byline, arxiv, slack, discord
):
    slack.history_readable = False
    arxiv.fail(hang=True, times=None)
    discord.fault = lambda: "hang"
    for address in (f"slack:{slack.channel}", f"discord:{discord.channel}"):
        await desk.ask("schedule daily", address)
        await desk.ask("pause", address)
    await desk.feed(*map(paper, IDS))
    service = await byline.start("run")
    await discord.connected(timeout=90)
    await until(lambda: arxiv.requests)

    async def make_due(address):
        now = datetime.now(UTC)
        await desk.database.write(destinations.change, address, paused=False, next_due=now)

    await make_due(f"discord:{discord.channel}")
    await until(lambda: discord.faults)
    answer = await discord.command("list", channel=discord.channel, user=discord.user)
    assert "Ada Quill" in answer.text

    slack.fault = lambda: service.send_signal(signal.SIGTERM)
    await make_due(f"slack:{slack.channel}")
    assert await service.status() == 0
    assert (len(slack.messages(slack.channel)), shown(discord)) == (1, [])
    slack.fault = discord.fault = None
    assert (await byline.run("run", "--once", BYLINE_OFFLINE="1"))[0] == 0
    assert shown(slack) == shown(discord) == IDS


async def test_bad_tokens_are_named_and_end_the_service(byline):
    status, output = await byline.run("run", SLACK_BOT_TOKEN="xoxb-wrong", DISCORD_TOKEN="wrong")
    last_line = output.splitlines()[-1]
    assert (status, "SLACK_BOT_TOKEN" in last_line, "DISCORD_TOKEN" in last_line) == (1, True, True)


async def test_a_full_disk_or_a_locked_file_is_named_and_loses_nothing(desk, byline, tmp_path):
    feed = tmp_path / "feed.xml"
    feed.write_bytes(rss_document(map(paper, IDS), datetime.now(UTC).date()))
    with closing(sqlite3.connect(desk.database.name, isolation_level=None)) as other:
        other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # Room for the lease, and none for the papers.
        limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))"
        full = await byline.run("poll", str(feed), prelude=limit)
        other.execute("BEGIN IMMEDIATE")
        impatient = "import storage.database; storage.database.BUSY_SECONDS = 0.1"
        locked = await byline.run("poll", str(feed), prelude=impatient)
    for (status, output), cause in ((full, "disk"), (locked, "locked")):
        [line] = output.splitlines()
        assert (status, desk.database.name in line, cause in line) == (1, True, True), line
    await desk.read(feed.read_bytes())
    for destination in await desk.database.read(destinations.everyone):
        assert [entry[0] for entry in await desk.digest(to=destination.address)] == IDS
