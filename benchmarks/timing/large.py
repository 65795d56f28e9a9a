"""With very many papers stored: every command, a poll, fairness, and the disk."""

import asyncio

from benchmarks.timing import channels, commands, fairness, measuring
from benchmarks.timing.measuring import MB, Row, typical
from benchmarks.timing.polls import REPEATS, followed
from benchmarks.timing.stores import PER_MONTH, KeptPostgres, Sqlite
from benchmarks.timing.workload import DAY
from tests.standins.postgres import programs

FEWEST = 2 * channels.FULL.posted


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
    yield from asyncio.run(commands.every_command(store, url, stored))

    followed(url)
    on_empty, on_large = [], []
    for number in range(REPEATS):
        path = commands.saved(store, commands.arrivals(stored, (1 + number) * DAY, DAY))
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
    yield from asyncio.run(
        fairness.others_wait(store.name, url, commands.arrivals(stored, (1 + REPEATS) * DAY, DAY))
    )
