"""With very many papers stored: look-ups in the service, a poll, fairness, and the disk."""

import asyncio
import random
import time
from collections import Counter
from datetime import UTC, date, datetime, timedelta

from benchmarks.timing import fairness, measuring, workload
from benchmarks.timing.measuring import MB, Row, cpu_seconds, percentile, serving, typical
from benchmarks.timing.polls import REPEATS, followed
from benchmarks.timing.stores import PER_MONTH, KeptPostgres, Sqlite, opened, stored_id
from benchmarks.timing.workload import DAY, TODAY
from bot.text.folding import words
from storage.features import likes
from storage.features.likes import Like
from storage.outbox import digests
from storage.papers import baseline, papers
from storage.sql import batches
from tests.standins.arxiv import oai_document
from tests.standins.discord import DiscordStandIn
from tests.standins.postgres import programs

QUERIES = 100  # of each kind
COMMON = 20  # of them, about the very commonest names and words
PICKS, POSTED, LIKED = 20, 2500, 50  # half a year of digests, in the channel that asks
FEWEST = 2 * POSTED
LIMITS = {"similar": 300, "history": 300}  # in ms; 100 for the others


def on_sqlite(size):
    with Sqlite() as store:
        yield from _measure(store, size.papers)


def on_postgres(size):
    if programs() is None:
        yield Row("PostgreSQL", "not measured: its programs are not installed")
        return
    with KeptPostgres() as store:
        yield from _measure(store, size.papers)


def _measure(store, stored):
    url = store.large(stored)
    size = store.size(url) / MB
    yield Row(
        f"{store.name}: disk for {stored:,} papers",
        f"{size:,.0f} MB, or {size * PER_MONTH / stored:.0f} MB for each {PER_MONTH:,}",
    )
    for kind, times in asyncio.run(_look_ups(followed(url), stored)).items():
        seconds, cpu = zip(*times, strict=True)
        p50, p95, worst = (percentile(seconds, share) * 1000 for share in (0.5, 0.95, 1))
        measured = f"p95 {p95:.0f} ms (median {p50:.0f}, worst {worst:.0f})"
        measured += f"; Byline's CPU p95 {percentile(cpu, 0.95) * 1000:.0f} ms"
        limit = LIMITS.get(kind, 100)
        yield Row(f"{store.name}: {kind}", measured, f"p95 under {limit} ms", p95 < limit)

    on_empty, on_large = [], []
    for number in range(REPEATS):
        path = store.folder / "day.xml"
        path.write_bytes(oai_document(_next_day(stored, number), TODAY))
        on_empty.append(measuring.poll(followed(store.empty()), DAY, path))
        on_large.append(measuring.poll(url, DAY, path))
    # By the clock, since PostgreSQL's share of the work is not in Byline's CPU time.
    empty, large = typical(on_empty), typical(on_large)
    yield Row(
        f"{store.name}: a poll of 4,000",
        f"{large.wall:.2f} s against {empty.wall:.2f} s when empty: {large.wall / empty.wall:.2f}×"
        f"; Byline's CPU {large.cpu / empty.cpu:.2f}×",
        "at most 1.4×",
        large.wall <= 1.4 * empty.wall,
    )
    yield from asyncio.run(fairness.others_wait(store.name, url))


def _next_day(stored, number):
    numbers = range(number * DAY, (number + 1) * DAY)
    return [workload.record(stored + n, f"{TODAY:%y%m}.{n + 1:05}", TODAY) for n in numbers]


def _give_a_past(url, address):
    """Digests and likes. Returns the titles posted."""
    with opened(url) as database:
        workload.subscribe(database, {address: workload.names(10)})
        with database.transaction(write=True) as tx:
            shown = random.Random(2).sample(baseline.changes_since(tx, date.min), POSTED)
            for age, some in enumerate(batches(shown, PICKS)):
                digests.add(tx, address, some, [], datetime.now(UTC) - timedelta(days=age))
            likes.add(tx, address, [Like("", change.paper_id) for change in shown[:LIKED]])
            return [p.title for p in papers.latest(tx, (c.paper_id for c in shown)).values()]


def _phrases(draw, titles):
    titles = [[word for word in words(title) if len(word) > 3] for title in titles]
    common = [word for word, _ in Counter(w for t in titles for w in t).most_common(COMMON)]
    phrases = [" ".join(common[n : n + 1 + n % 2]) for n in range(COMMON)]
    for title in draw.sample([title for title in titles if len(title) > 3], QUERIES - COMMON):
        phrases.append(" ".join(draw.sample(title, draw.randint(1, 3))))
    return phrases


def queries(stored, posted_titles):
    """What to type, by command."""
    draw, rows = random.Random(1), workload.originals()
    phrases = _phrases(draw, (row["title"] for row in rows))
    people = workload.people(min(stored, len(rows)))
    names = [name for name, _ in people.most_common(COMMON)]
    names += draw.sample(sorted(people.keys() - names), QUERIES - COMMON)
    return {
        "paper": [stored_id(n) for n in draw.sample(range(stored), QUERIES)],
        "author": names,
        "search": phrases,
        "autocomplete": [name[: draw.randint(1, len(name))] for name in names],
        "similar": [stored_id(n) for n in draw.sample(range(stored), QUERIES)],
        "history": [""] * 10 + _phrases(draw, posted_titles)[:-10],
    }


async def _look_ups(url, stored):
    """From Discord's sending of the command until it has the whole reply."""
    times, found = {}, Counter()
    async with DiscordStandIn(validate=False) as discord:
        channel = discord.add_channel("lab")
        asked = queries(stored, _give_a_past(url, f"discord:{channel}"))

        async def ask(kind, text):
            where = {"channel": channel, "user": discord.add_user("reader")}
            began, used = time.perf_counter(), cpu_seconds(service)
            if kind == "autocomplete":
                found[kind] += bool(await discord.autocomplete("author", text, **where))
            else:
                option = {"paper": "id", "similar": "id", "author": "name"}.get(kind, "words")
                answer = await discord.slash(kind, {option: text} if text else {}, **where)
                found[kind] += "arxiv.org/abs/" in answer.text
            return time.perf_counter() - began, cpu_seconds(service) - used

        async with serving(url, **discord.env) as service:
            await discord.connected()
            for kind, texts in asked.items():
                times[kind] = [await ask(kind, text) for text in texts]
    assert min(found.values()) >= 0.9 * QUERIES, f"too many look-ups found nothing: {found}"
    return times
