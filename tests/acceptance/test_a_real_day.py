"""A released database is upgraded, and its service meets a slow arXiv that cuts runs short."""

import asyncio
import random
import re
import signal
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.faults_listings import followable, generated_days, real_days
from tests.lab import paper
from tests.released.samples import fill
from tests.service.processes import Processes, until
from tests.standins.arxiv import ArxivStandIn, Fault
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn
from tests.support import both_engines, needs_data

LOOKED_UP = paper("1901.00001", title="A Paper Looked Up Meanwhile")


@pytest.fixture
async def arxiv():
    async with ArxivStandIn(today=datetime.now(UTC).date()) as arxiv:
        arxiv.publish(LOOKED_UP, day=arxiv.today - timedelta(days=400))
        yield arxiv


@pytest.fixture
async def rooms():
    """Each platform's stand-in, with the released database's channel and an admin."""
    async with SlackStandIn() as slack, DiscordStandIn(validate=False) as discord:
        discord.guild = "9"  # the released list's server, and so the only one that is served
        slack.channels["C1"] = slack.channels.pop(slack.add_channel("lab"))
        discord.channels["100"] = replace(
            discord.channels.pop(discord.add_channel("lab")), id="100"
        )
        discord.nonce_seconds = 0
        yield [
            (chat, {"channel": channel, "user": chat.add_user("ann", admin=True)})
            for chat, channel in ((slack, "C1"), (discord, "100"))
        ]


def shown(chat, channel):
    """How many messages show each paper."""
    texts = (message.text for message in chat.messages(channel))
    return Counter(found for text in texts for found in set(re.findall(r"\d{4}\.\d{5}", text)))


@both_engines
@pytest.mark.parametrize(
    ("listings", "page_size"),
    [
        pytest.param(lambda: generated_days(random.Random(1), size=20), 12, id="generated"),
        pytest.param(real_days, 200, id="real", marks=[needs_data, pytest.mark.slow]),
    ],
)
async def test_each_paper_is_posted_once(tmp_path, database_url, arxiv, rooms, listings, page_size):
    days = listings()
    for age, papers in zip(range(len(days), 0, -1), days, strict=True):
        arxiv.publish(*papers, day=arxiv.today - timedelta(days=age))
    names = random.Random(1).sample(list(followable(days)), 12)
    latest = {listed.id: listed for papers in days for listed in papers}
    owed = {i for i, p in latest.items() if set(names) & set(re.split(", | and ", p.author_line))}
    assert len(owed) >= 10

    def day(age):
        return str(arxiv.today - timedelta(days=age))

    def asked(age):
        return [r for r in arxiv.requests_to("oai") if r.selection.get("from") == day(age)]

    # Every page is slow, and one day is too slow for the CDN unless it is asked for set by set.
    arxiv.page_size, arxiv.cdn_patience = page_size, 0.3
    arxiv.first_byte = lambda p: 1 if p["from"] == day(3) and "set" not in p else 0.1
    arxiv.fail("oai", hang=True)
    fill(database_url)
    environment = {name: value for chat, _ in rooms for name, value in chat.env.items()}
    async with Processes(tmp_path, database_url, arxiv.url, **environment) as byline:
        service = await byline.start("run")
        await asyncio.gather(*(chat.connected(timeout=90) for chat, _ in rooms))
        await until(lambda: asked(7))

        # While the first page keeps silent, people are served, and look-ups say that they wait.
        for chat, where in rooms:
            for command in ("settings --revisions all", f"import {'; '.join(names)} --anyone"):
                await chat.command(command, **where)
        terminal = await byline.start("paper", LOOKED_UP.id)
        answers = [
            await chat.command(f"paper {LOOKED_UP.id}", wait=False, **where)
            for chat, where in rooms
        ]

        def all_say(words):
            return all(words in text for text in (terminal.output, *(a.text for a in answers)))

        await until(lambda: all_say("Waiting for arXiv"))
        arxiv.heal()

        def cut_short(request):
            """The first run is killed within a day, and the second is refused the last day."""
            if request in asked(4)[1:2]:
                service.send_signal(signal.SIGKILL)
            return Fault(404) if request in asked(1)[:1] else None

        arxiv.fail_by(cut_short, "oai")
        await until(lambda: all_say(LOOKED_UP.title))
        assert (await terminal.status(), await service.status()) == (0, -signal.SIGKILL)
        service = await byline.start("run")
        await until(lambda: "The poll failed" in service.output and "Read " in service.output)

        await asyncio.gather(*(chat.connected(timeout=90) for chat, _ in rooms))
        for chat, where in rooms:
            await chat.command("schedule instant", **where)
        await until(lambda: all(owed <= shown(c, w["channel"]).keys() for c, w in rooms))
        assert await service.stop() == 0
        first_harvest = [len(asked(age)) for age in (7, 6)]
        # The second harvest reads the whole week again, and finds nothing to add.
        assert (await byline.run("run", "--once"))[0] == 0
        assert byline.tracebacks() == []

    assert first_harvest == [1, 1]
    assert any(request.params.get("set") == "cs" for request in asked(3))
    assert arxiv.most_at_once == 1
    for chat, where in rooms:
        counts = shown(chat, where["channel"])
        # 2611.00005 was waiting in the released database, where Wei Wang is followed too.
        assert {i: counts[i] for i in (*owed, "2611.00005")} == dict.fromkeys(
            (*owed, "2611.00005"), 1
        )
        others = {i: n for i, n in counts.items() if i in latest and i not in owed}
        assert all(n == 1 and "Wang" in latest[i].author_line for i, n in others.items()), others
