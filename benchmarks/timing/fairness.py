"""How long others wait during the heaviest commands that are permitted, and during a poll."""

import asyncio
import time

from benchmarks.timing import service as harvests
from benchmarks.timing import workload
from benchmarks.timing.measuring import Row, cpu_seconds, percentile, served_by, serving
from benchmarks.timing.stores import opened, stored_id
from bot.follows.following import MAX_IN_CHANNEL
from bot.follows.watchlists.watchlist import MAX_ENTRIES
from bot.messages import MAX_TEXT
from bot.query.parser import MAX_CLAUSES
from tests.standins.arxiv import ArxivStandIn
from tests.standins.discord import DiscordStandIn

PAUSE = 0.05  # seconds, between the others' commands
LONGEST = 15  # seconds for which they go on
PATIENCE = 300  # seconds
TARGET = 250  # ms


def _largest_import():
    people = workload.names(MAX_IN_CHANNEL)
    rows = (f"{people[n % len(people)]},{stored_id(n)}\n" for n in range(MAX_ENTRIES))
    return "people.csv", f"name,papers\n{''.join(rows)}".encode()


def _widest_search():
    words = (row["title"].split()[0].lower() for row in workload.originals())
    short = dict.fromkeys(word for word in words if word.isalpha() and len(word) == 4)
    return "search " + " OR ".join(list(short)[: min(MAX_CLAUSES, MAX_TEXT // len("word OR "))])


async def others_wait(engine, url, arrivals):
    async with DiscordStandIn(validate=False) as discord:
        heavy, other = discord.add_channel("heavy"), discord.add_channel("other")
        rows, settings = [], discord.env | {"BYLINE_WORKSPACES": "any"}

        async def ask(text, channel=heavy, expected="", **more):
            user = discord.add_user("member", admin=True)
            answer = await discord.command(text, channel=channel, user=user, wait=False, **more)
            await discord.wait_for(lambda: answer.text, PATIENCE)
            assert expected in answer.text, answer.text

        async def meanwhile(name, work):
            running, times, end = asyncio.create_task(work), [], time.monotonic() + LONGEST
            while not running.done() and time.monotonic() < end:
                began, used = time.perf_counter(), cpu_seconds(service)
                await ask("list", other, "cs.LG")
                times.append((time.perf_counter() - began, cpu_seconds(service) - used))
                await asyncio.sleep(PAUSE)
            rows.append(_row(f"{engine}: `list` during {name}", times))
            return running

        async with serving(url, **settings) as service:
            await ask("topic cs.LG", other)
            importing = ask("import", expected="Added", file=_largest_import())
            await (await meanwhile("the largest import", importing))
            await (await meanwhile("the widest search", ask(_widest_search(), expected="arxiv")))
            preview = ask("digest --preview --since 36500d", expected="arxiv.org")
            (await meanwhile("a preview of all the past", preview)).cancel()
            service.kill()
        async with (
            ArxivStandIn(today=workload.TODAY) as arxiv,
            serving(url, **settings, **served_by(arxiv)) as service,
        ):
            with opened(url) as database:
                await harvests.harvest(database)
                await ask("list", other)
                harvests.serve(arxiv, arrivals)
                await (await meanwhile(f"a poll of {len(arrivals):,}", harvests.harvest(database)))
    return rows


def _row(work, times):
    seconds, cpu = zip(*times, strict=True)
    p95, worst = (percentile(seconds, share) * 1000 for share in (0.95, 1))
    measured = (
        f"worst {worst:.0f} ms (p95 {p95:.0f}) of {len(times)} commands; Byline's CPU "
        f"meanwhile worst {max(cpu) * 1000:.0f} ms (p95 {percentile(cpu, 0.95) * 1000:.0f})"
    )
    return Row(work, measured, f"under {TARGET} ms", worst < TARGET)
