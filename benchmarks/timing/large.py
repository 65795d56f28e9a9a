"""With 500,000 papers stored: look-ups in the service, a poll, and the disk."""

import asyncio
import random
import time
from collections import Counter

from benchmarks.timing import measuring, workload
from benchmarks.timing.measuring import MB, Row, cpu_seconds, percentile, serving, typical
from benchmarks.timing.polls import REPEATS, followed
from benchmarks.timing.stores import PER_MONTH, STORED, KeptPostgres, Sqlite, stored_id
from benchmarks.timing.workload import DAY, TODAY
from bot.text.folding import words
from tests.standins.arxiv import oai_document
from tests.standins.discord import DiscordStandIn
from tests.standins.postgres import programs

QUERIES = 100  # of each kind
COMMON = 20  # of them, about the very commonest names and words


def on_sqlite():
    with Sqlite() as store:
        yield from _measure(store)


def on_postgres():
    if programs() is None:
        yield Row("PostgreSQL", "not measured: its programs are not installed")
        return
    with KeptPostgres() as store:
        yield from _measure(store)


def _measure(store):
    url = store.large()
    size = store.size(url) / MB
    yield Row(
        f"{store.name}: disk for 500,000 papers",
        f"{size:,.0f} MB, or {size * PER_MONTH / STORED:.0f} MB for a month of {PER_MONTH:,}",
    )
    for kind, times in asyncio.run(_look_ups(followed(url))).items():
        seconds, cpu = zip(*times, strict=True)
        p50, p95, worst = (percentile(seconds, share) * 1000 for share in (0.5, 0.95, 1))
        measured = f"p95 {p95:.0f} ms (median {p50:.0f}, worst {worst:.0f})"
        measured += f"; Byline's CPU {percentile(cpu, 0.95) * 1000:.0f} ms"
        yield Row(f"{store.name}: {kind}", measured, "p95 under 100 ms", p95 < 100)

    on_empty, on_large = [], []
    for number in range(REPEATS):
        path = store.folder / "day.xml"
        path.write_bytes(oai_document(_next_day(number), TODAY))
        on_empty.append(measuring.poll(followed(store.empty()), DAY, path))
        on_large.append(measuring.poll(url, DAY, path))
    # By the clock, since PostgreSQL's share of the work is not in Byline's CPU time.
    empty, large = typical(on_empty), typical(on_large)
    yield Row(
        f"{store.name}: a poll of 4,000",
        f"{large.wall:.2f} s against {empty.wall:.2f} s when empty: {large.wall / empty.wall:.2f}×",
        "at most 1.5×",
        large.wall <= 1.5 * empty.wall,
    )


def _next_day(number):
    numbers = range(number * DAY, (number + 1) * DAY)
    return [workload.record(STORED + n, f"{TODAY:%y%m}.{n + 1:05}", TODAY) for n in numbers]


def queries():
    """What to type, by command."""
    draw, rows = random.Random(1), workload.originals()
    titles = [[word for word in words(row["title"]) if len(word) > 3] for row in rows]
    common = [word for word, _ in Counter(w for t in titles for w in t).most_common(COMMON)]
    phrases = [" ".join(common[n : n + 1 + n % 2]) for n in range(COMMON)]
    for title in draw.sample([title for title in titles if len(title) > 3], QUERIES - COMMON):
        phrases.append(" ".join(draw.sample(title, draw.randint(1, 3))))
    people = workload.people(len(rows))
    names = [name for name, _ in people.most_common(COMMON)]
    names += draw.sample(sorted(people.keys() - names), QUERIES - COMMON)
    return {
        "paper": [stored_id(n) for n in draw.sample(range(STORED), QUERIES)],
        "author": names,
        "search": phrases,
        "autocomplete": [name[: draw.randint(1, len(name))] for name in names],
    }


async def _look_ups(url):
    """From Discord's sending of the command until it has the whole reply."""
    times, found = {}, Counter()
    async with DiscordStandIn(validate=False) as discord:
        channel = discord.add_channel("lab")

        async def ask(kind, text):
            where = {"channel": channel, "user": discord.add_user("reader")}
            began, used = time.perf_counter(), cpu_seconds(service)
            if kind == "autocomplete":
                found[kind] += bool(await discord.autocomplete("author", text, **where))
            else:
                option = {"paper": "id", "author": "name", "search": "words"}[kind]
                answer = await discord.slash(kind, {option: text}, **where)
                found[kind] += "arxiv.org/abs/" in answer.text
            return time.perf_counter() - began, cpu_seconds(service) - used

        async with serving(url, **discord.env) as service:
            await discord.connected()
            for kind, texts in queries().items():
                times[kind] = [await ask(kind, text) for text in texts]
    assert min(found.values()) >= 0.9 * QUERIES, f"too many look-ups found nothing: {found}"
    return times
