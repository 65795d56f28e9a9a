"""Every command in the catalog, through Slack, Discord and the terminal."""

import asyncio
import shlex
import sys
import time
from collections import defaultdict
from dataclasses import replace
from datetime import date
from statistics import median

from benchmarks.timing import measuring, workload
from benchmarks.timing.channels import FULL, SMALL, TOPICS, Channel, own_title
from benchmarks.timing.measuring import BYLINE, Row, cpu_seconds, percentile, serving
from benchmarks.timing.stores import PER_DAY, opened
from benchmarks.timing.workload import TODAY
from bot.commands.catalog import COMMANDS
from storage.papers import baseline
from tests.standins.arxiv import oai_document
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn

ROUNDS = {SMALL: 10, FULL: 4}  # on each platform
SETTLE = 0.01  # seconds of silence that end an answer in Slack, and are not counted
LIST = ("people.txt", b"Ada Quill\nBo Fenn\n")
# The libraries without which no command can reach its database.
FLOOR = "import asyncio, click, pydantic_settings, sqlalchemy, os; os._exit(0)"


def arrivals(stored, first, count):
    """Papers that the large database lacks. Unlike its copies, each has a title of its own."""
    return [
        replace(workload.record(stored + n, f"{TODAY:%y%m}.{n + 1:05}", TODAY), title=own_title(n))
        for n in range(first, first + count)
    ]


def saved(store, records):
    path = store.folder / "day.xml"
    path.write_bytes(oai_document(records, TODAY))
    return path


async def every_command(store, url, stored):
    async with SlackStandIn() as slack, DiscordStandIn(validate=False) as discord:
        slack.settle = SETTLE
        chats = {"slack": slack, "discord": discord}
        channels = [
            Channel(f"{prefix}:{chat.add_channel(f'lab{scale.people}')}", scale, stored, seed)
            for seed, (scale, (prefix, chat)) in enumerate(
                (scale, each) for scale in ROUNDS for each in chats.items()
            )
        ]
        with opened(url) as database:
            changes = await database.read(baseline.changes_since, date.min)
            for channel in channels:
                channel.give_a_past(database, changes)
        del changes
        times = defaultdict(list)

        async def timed(channel, row, text):
            prefix, _, place = channel.address.partition(":")
            chat = chats[prefix]
            where = {"channel": place, "user": chat.add_user("member", admin=True)}
            began, used = time.perf_counter(), cpu_seconds(service)
            if row == "completing a name":
                await chat.autocomplete("author", text, **where)
            else:
                answer = await chat.command(text, **where, file=LIST if row == "import" else None)
                assert "went wrong" not in answer.text, (text, answer.text)
            seconds = time.perf_counter() - began - SETTLE * (chat is slack)
            times[channel.scale, row].append((seconds, cpu_seconds(service) - used))

        async def announce(day):
            path = saved(store, arrivals(stored, day * PER_DAY, PER_DAY))
            await asyncio.to_thread(measuring.poll, url, PER_DAY, path)

        async with serving(url, **slack.env, **discord.env, BYLINE_WORKSPACES="any") as service:
            for channel in channels:
                for text in TOPICS:
                    await timed(channel, "first use", text)
            await announce(0)
            for channel in channels:
                await timed(channel, "digest, posted", "digest")
            await announce(1)
            for _, text in channels[0].round():  # each handler is imported when first used
                await timed(channels[0], "import" if text == "import" else "first use", text)
            for channel in channels:
                for _ in range(ROUNDS[channel.scale]):
                    for row, text in channel.round():
                        await timed(channel, row, text)
                    if channel.address.startswith("discord"):
                        await timed(channel, "completing a name", channel.name()[:6])
        rows = list(_in_chat(store.name, times))
        for channel in channels[::2]:
            rows.append(await asyncio.to_thread(_in_terminal, store, url, channel, slack.env))
    return rows


def _in_chat(engine, times):
    """From the platform's sending of the command until it has the whole reply."""
    for (scale, row), taken in sorted(times.items(), key=lambda item: item[0][0].people):
        seconds, cpu = zip(*taken, strict=True)
        p50, p95 = (percentile(seconds, share) * 1000 for share in (0.5, 0.95))
        measured = f"p95 {p95:.0f} ms (median {p50:.0f}) of {len(taken)}"
        measured += f"; Byline's CPU p95 {percentile(cpu, 0.95) * 1000:.0f} ms"
        work = f"{engine}, {scale.name}: {row}"
        if row in ("first use", "digest, posted"):
            yield Row(work, measured)
        else:
            yield Row(work, measured, f"p95 under {scale.target} ms", p95 < scale.target)


def _in_terminal(store, url, channel, settings):
    """A whole process for each command, and then the same less Python and the libraries."""
    path = store.folder / LIST[0]
    path.write_bytes(LIST[1])
    costs = {}
    for row, text in channel.round():
        if row in COMMANDS and row != "setup" and row not in costs:
            name, _, rest = text.partition(" ")
            typed = [path] if name == "import" else shlex.split(rest.replace("'", r"\'"))
            typed = [name, *(word for word in typed if word != "--yes"), "--to", channel.address]
            costs[row] = measuring.run(BYLINE, *typed, url=url, statuses="0 1 2", **settings).cpu
    libraries = FLOOR if url.startswith("sqlite") else f"import psycopg; {FLOOR}"
    floor = median(measuring.run(sys.executable, "-c", libraries).cpu for _ in range(3))
    p50, p95 = (percentile(list(costs.values()), share) for share in (0.5, 0.95))
    return Row(
        f"{store.name}, {channel.scale.name}: {len(costs)} commands in the terminal",
        f"CPU p95 {p95:.2f} s (median {p50:.2f}, worst `{max(costs, key=costs.get)}`); "
        f"less the floor of {floor:.2f} s, {p95 - floor:.2f} s (median {p50 - floor:.2f})",
        f"p95 under {channel.scale.target} ms",
        p95 * 1000 < channel.scale.target,
    )
