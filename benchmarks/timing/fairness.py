"""How long others wait while one channel runs the heaviest commands that are permitted."""

import asyncio
import time

from benchmarks.timing import workload
from benchmarks.timing.measuring import Row, cpu_seconds, percentile, serving
from bot.follows.following import MAX_IN_CHANNEL
from bot.follows.watchlists.watchlist import MAX_ENTRIES
from tests.standins.discord import DiscordStandIn

PAUSE = 0.1  # seconds, between the others' commands
MOST_COMMANDS = 150
PATIENCE = 300  # seconds


def _largest_import():
    people = workload.names(MAX_IN_CHANNEL)
    rows = (f"{people[n % len(people)]},2201.{n + 1:05}\n" for n in range(MAX_ENTRIES))
    return "people.csv", f"name,papers\n{''.join(rows)}".encode()


async def others_wait(engine, url):
    async with DiscordStandIn(validate=False) as discord:
        heavy, other = discord.add_channel("heavy"), discord.add_channel("other")

        async def ask(text, channel, **more):
            user = discord.add_user("member", admin=True)
            answer = await discord.command(text, channel=channel, user=user, wait=False, **more)
            return await discord.wait_for(lambda: answer.text, PATIENCE)

        async def meanwhile(work, text, expected, **more):
            running, times = asyncio.create_task(ask(text, heavy, **more)), []
            while not running.done() and len(times) < MOST_COMMANDS:
                began, used = time.perf_counter(), cpu_seconds(service)
                assert "cs.LG" in await ask("list", other)
                times.append((time.perf_counter() - began, cpu_seconds(service) - used))
                await asyncio.sleep(PAUSE)
            if running.done():
                assert expected in running.result(), running.result()
            seconds, cpu = zip(*times, strict=True)
            p95, worst = (percentile(seconds, share) * 1000 for share in (0.95, 1))
            measured = (
                f"p95 {p95:.0f} ms (worst {worst:.0f}) of {len(times)} commands; Byline's CPU "
                f"meanwhile p95 {percentile(cpu, 0.95) * 1000:.0f} ms (worst {max(cpu) * 1000:.0f})"
            )
            row = Row(f"{engine}: `list` during {work}", measured, "p95 under 250 ms", p95 < 250)
            return row, running

        # The database already has a list, in the server of an earlier stand-in.
        async with serving(url, **discord.env, BYLINE_WORKSPACES=discord.guild) as service:
            await ask("topic cs.LG", other)
            file = _largest_import()
            first, importing = await meanwhile("the largest import", "import", "Added", file=file)
            assert "Added" in await importing
            preview = "digest --preview --since 36500d"
            second, previewing = await meanwhile("a preview of all the past", preview, "arxiv.org")
            previewing.cancel()
    return [first, second]
