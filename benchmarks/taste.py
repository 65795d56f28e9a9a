"""Replays the taste set through Byline's own ranking, and prints its recall and cost.

python -m benchmarks.taste DIR [--destinations N] [--stored N]

Papers are stored day by day, and each day is ranked by the digest's own hook from what is stored
by then. Recall is the share of a reader's wanted papers that come in their day's top 10.
"""

import argparse
import gzip
import json
import random
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, quantiles
from tempfile import TemporaryDirectory

import psutil

from bot.authors.lines import parse_authors
from bot.errors import BadInput
from bot.features.follows.described import stored_categories, wish_about
from bot.features.taste.scoring import scores
from bot.features.taste.similar import SHOWN, closest
from bot.follows.drafts import ListDraft
from bot.follows.following import MAX_IN_CHANNEL
from bot.identity import learning
from bot.papers.index import remember
from bot.text.categories import within
from storage.database import Database
from storage.features import likes
from storage.features.likes import Like
from storage.follows import destinations, follows
from storage.papers import papers
from storage.records import Destination, IndexedPaper, Paper, Wish
from storage.sql import batches

TOP = 10
ROUNDS = 2  # in each, every topic reader takes every part in a lopsided channel once
LOPSIDED = (20, 5, 2)
RANKED, LIKED = 500, 50  # for each destination, where cost is measured
NOW = datetime(2025, 2, 1, tzinfo=UTC)


def load(folder):
    """The readers, the papers from before the replay, and those of each of its days."""
    readers = list(map(json.loads, (folder / "readers.jsonl").read_text("utf-8").splitlines()))
    with gzip.open(folder / "papers.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = sorted(map(json.loads, lines), key=lambda row: row["announced"])
    before, days = [], defaultdict(list)
    for row in rows:
        line = ", ".join(row["authors"])
        paper = Paper(row["id"], 1, row["title"], line, row["abstract"], tuple(row["categories"]))
        (days[row["announced"]] if row["role"] == "pool" else before).append(paper)
    return readers, before, list(days.values())


def channel(tx, liked=()):
    """A new destination with these likes, newest first."""
    destination = Destination(f"slack:C{random.getrandbits(64)}", "UTC", NOW, "everyone")
    destinations.add(tx, destination)
    likes.add(tx, destination.address, list(liked)[::-1])
    return destination


def following(tx, ids):
    """Follows each paper's first and last author, as `follow NAME --paper ID` would."""
    destination = channel(tx)
    watchlist = ListDraft(tx, destination.address, MAX_IN_CHANNEL)
    for paper in papers.latest(tx, ids).values():
        authors = parse_authors(paper.author_line)
        for author in authors[:1] + authors[-1:]:
            with suppress(BadInput):  # such as a team's name
                watchlist.add(Wish(author.name.display, known=(paper.id,)), "", lambda _: True)
    watchlist.save(tx)
    for follow in follows.of(tx, destination.address):
        learning.save(tx, *learning.study(tx, follow.id))
    return destination


def describing(tx, subject, liked=(), chosen=False):
    """Follows a description, in all the set's categories or in those that Byline chooses."""
    destination = channel(tx, [Like("U1", paper) for paper in liked])
    wish = wish_about(subject)
    watchlist = ListDraft(tx, destination.address, MAX_IN_CHANNEL)
    categories = stored_categories(tx, wish) if chosen else ()
    watchlist.add(replace(wish, categories=categories), "", lambda _: True)
    watchlist.save(tx)
    return destination


def trials(tx, readers):
    """Each is a row of the table, a destination, and the readers whom it should serve."""
    for count in (5, 20):
        for reader in readers:
            liked = [Like("U1", paper) for paper in reader[f"likes_{count}"]]
            yield f"{count} likes", channel(tx, liked), [reader]
    topical = [reader for reader in readers if reader["kind"] == "topic"]
    draw, trios = random.Random(0), []
    for _ in range(ROUNDS if len(topical) >= 3 else 0):
        ring = draw.sample(topical, len(topical))
        trios += [(ring[at], ring[at - 1], ring[at - 2]) for at in range(len(ring))]
    for row, members in (("three members", ("U1", "U2", "U3")), ("one member", ("U1",) * 3)):
        for trio in trios:
            liked = {
                Like(member, paper): None
                for member, reader, count in zip(members, trio, LOPSIDED, strict=True)
                for paper in reader["likes_20"][:count]
            }
            yield f"Lopsided: 20, 5 and 2 likes, from {row}", channel(tx, liked), trio
    for reader in readers:
        row = "No likes; following people known from 20 liked papers"
        yield row, following(tx, reader["likes_20"]), [reader]
    for reader in topical:
        row, subject = "No likes; the list's subject as a description", reader["subject"]
        yield row, describing(tx, subject), [reader]
        yield f"{row}, in categories that Byline chose", describing(tx, subject, (), True), [reader]
        yield "That description and 5 likes", describing(tx, subject, reader["likes_5"]), [reader]


def replay(tx, readers, before, days):
    """For each row and reader, the recall in each trial that the reader was part of."""
    remember(tx, before, NOW)
    tried = [(*trial, set()) for trial in trials(tx, readers)]
    for day in days:
        remember(tx, day, NOW)
        ids = {paper.id for paper in day}
        for _, destination, served, shown in tried:
            if any(ids.intersection(reader["wanted"]) for reader in served):
                topics = follows.topics(tx, destination.address)
                wanted = [name for topic in topics for name in topic.wish.categories]
                scored = scores(tx, destination, [p for p in day if within(p.categories, wanted)])
                shown.update(sorted(scored, key=lambda paper: -scored[paper].value)[:TOP])
    recalls = defaultdict(lambda: defaultdict(list))
    for row, _, served, shown in tried:
        for reader in served:
            recalls[row][reader["repo"]].append(mean(paper in shown for paper in reader["wanted"]))
    return recalls


def with_interval(by_reader):
    """The mean, and its 95% interval from resampling the readers."""

    def overall(groups):
        return sum(map(sum, groups)) / sum(map(len, groups))

    draw, groups = random.Random(0), list(by_reader.values())
    cuts = quantiles((overall(draw.choices(groups, k=len(groups))) for _ in range(2000)), n=40)
    return f"{overall(groups):.3f} ({cuts[0]:.2f} to {cuts[-1]:.2f})"


def costs(url, ids, count):
    draw, process = random.Random(0), psutil.Process()
    with closing(Database(url)) as database:
        with database.transaction(write=True) as tx:
            liked = ([Like("U1", paper) for paper in draw.sample(ids, LIKED)] for _ in range(count))
            channels = [channel(tx, theirs) for theirs in liked]
        with database.transaction(write=False) as tx:
            first, second = (list(papers.latest(tx, ids[n : n + 1000]).values()) for n in (0, 1000))
            cold, fresh = _timed(tx, channels[0], first), _timed(tx, channels[0], second)
            times, memory = [], 0
            for destination in channels:
                today = papers.latest(tx, draw.sample(ids[-4 * RANKED :], min(RANKED, len(ids))))
                times.append(_timed(tx, destination, list(today.values())))
                memory = max(memory, process.memory_info().rss)
    worst = sorted(times)[int(0.95 * count)]
    return {
        "CPU for 1,000 papers not seen before": f"{fresh:.2f} s",
        "The same, as a process's first ranking": f"{cold:.2f} s",
        f"CPU for a destination: {RANKED} papers, {LIKED} likes": (
            f"{mean(times) * 1000:.0f} ms (p95 {worst * 1000:.0f})"
        ),
        f"{count:,} such destinations": f"{sum(times):.1f} s, {memory / 2**20:.0f} MB in all",
    }


def similar_cost(url, ids, stored):
    """With the set's papers repeated under other ids, until there are this many."""
    with closing(Database(url)) as database:
        with database.transaction(write=True) as tx:
            originals = list(papers.latest(tx, ids).values())
            copies = (
                IndexedPaper(replace(paper, id=f"{1501 + n // 10**5}.{n % 10**5:05}"), {}, "")
                for n, paper in zip(range(stored - len(ids)), cycle(originals))
            )
            for batch in batches(copies):
                papers.store(tx, batch, NOW)
        times = []
        for paper in random.Random(0).sample(originals, 101):
            start = time.process_time()
            with database.transaction(write=False) as tx:
                closest(tx, paper, SHOWN)
            times.append((time.process_time() - start) * 1000)
    return {
        f"CPU for `similar`, {max(stored, len(ids)):,} papers stored": (
            f"{mean(times[1:]):.0f} ms (p95 {sorted(times[1:])[94]:.0f}); "
            f"a process's first, {times[0]:.0f} ms"
        )
    }


def _in_new_process(work, *arguments):
    """So that no cache is warm."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _timed(tx, destination, ranked):
    start = time.process_time()
    scores(tx, destination, ranked)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="holds readers.jsonl and papers.jsonl.gz")
    parser.add_argument("--destinations", type=int, default=200, help="to measure the cost on")
    parser.add_argument("--stored", type=int, default=0, help="papers to measure `similar` among")
    arguments = parser.parse_args()
    if arguments.destinations < 1:
        parser.error("--destinations has to be at least 1")
    try:
        readers, before, days = load(arguments.folder)
    except (OSError, EOFError, ValueError, KeyError) as error:
        parser.exit(2, f"Cannot read the taste set in {arguments.folder}: {error}\n")
    ids = [paper.id for day in (before, *days) for paper in day]
    print(f"{len(readers)} readers, {len(days)} days, {sum(map(len, days)):,} papers to rank\n")
    with TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/taste.db"
        with closing(Database(url)) as database:
            database.migrate()
            with database.transaction(write=True) as tx:
                recalls = replay(tx, readers, before, days)
        print(f"| Recall in the day's top {TOP} | Mean (95% interval) |\n|---|---|")
        for row, by_reader in recalls.items():
            print(f"| {row} | {with_interval(by_reader)} |", flush=True)
        measured = _in_new_process(costs, url, ids, arguments.destinations)
        measured |= _in_new_process(similar_cost, url, ids, arguments.stored)
    print("\n| Cost | Measured |\n|---|---|")
    for row, figure in measured.items():
        print(f"| {row} | {figure} |")


if __name__ == "__main__":
    main()
