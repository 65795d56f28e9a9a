"""Replays four weeks of listings for a lab, and prints its digests with their lengths.

python -m benchmarks.channel [DIR] [--weeks N] [--quiet]

DIR is the taste set. The lab follows 60 people, three phrases and cs.CL in a Slack channel. Its
people are those who most often wrote the cs.CL papers that the set's readers had liked before the
replay. Nobody likes a paper or answers a question. The set holds new papers and cross-lists only,
so no digest has a revision. Words are counted in the text of the blocks sent to Slack.
"""

import argparse
import asyncio
import gzip
import json
import re
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from bot.authors.lines import parse_authors
from bot.chat.slack import blocks
from bot.messages import Call
from storage.database import Database
from storage.records import Paper
from tests.lab import Lab, RecordingChat, text_of
from tests.standins.arxiv import ArxivStandIn
from tests.support import DATA, FakeClock

PEOPLE = 60
PHRASES = ("test-time scaling", "sparse autoencoders", "reward hacking")
CATEGORY = "cs.CL"
MEMBER = {"user": "U1", "workspace": "T1"}


class Slack(RecordingChat):
    fits = staticmethod(blocks.fits)


def read_set(folder):
    """The papers by day of announcement, the first day to replay, and the people to follow."""
    with gzip.open(folder / "papers.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    readers = map(json.loads, (folder / "readers.jsonl").read_text().splitlines())
    liked = {paper_id for reader in readers for paper_id in reader["likes_20"]}
    days, authors = defaultdict(list), Counter()
    for row in rows:
        line = ", ".join(row["authors"])
        paper = Paper(row["id"], 1, row["title"], line, row["abstract"], tuple(row["categories"]))
        days[date.fromisoformat(row["announced"])].append(paper)
        if paper.id in liked and CATEGORY in paper.categories:
            authors.update(author.name.display for author in parse_authors(line)[-3:])
    start = min(date.fromisoformat(row["announced"]) for row in rows if row["role"] == "pool")
    return dict(sorted(days.items())), start, [name for name, _ in authors.most_common(PEOPLE)]


async def replay(lab, days, start, people, weeks):
    """Yields each day with its messages, as pairs of a channel and a post."""
    for day in (day for day in days if day < start):
        lab.clock.time = datetime.combine(day, time(6), UTC)
        await lab.feed(*days[day])
    await lab.ask(Call.of("import", source="; ".join(people)), **MEMBER)
    for phrase in PHRASES:
        await lab.ask(Call.of("topic", phrase=phrase), **MEMBER)
    await lab.ask(f"topic --in {CATEGORY}", **MEMBER)
    for day in (start + timedelta(days=n) for n in range(7 * weeks)):
        lab.chat.posts.clear()
        lab.clock.time = datetime.combine(day, time(6), UTC)
        if day in days:
            await lab.feed(*days[day])
        lab.clock.advance(hours=3)
        for _ in range(2):  # what one tick queues, the next one sends
            await lab.tick()
        yield day, list(lab.chat.posts)


def words(post):
    """What a reader sees in Slack. A closed menu shows none of its options."""

    def texts(node):
        if isinstance(node, list):
            for item in node:
                yield from texts(item)
        elif isinstance(node, dict):
            for name, value in node.items():
                if name == "text" and isinstance(value, str):
                    yield re.sub(r"<[^|>]*\|", "", value)
                elif name != "options":
                    yield from texts(value)

    return sum(len(text.split()) for text in texts(blocks.render(post.cards, post.headline)))


async def main(folder, weeks, quiet):
    lengths, private, questions = [], Counter(), 0
    clock = FakeClock()
    with TemporaryDirectory() as scratch:
        database = Database(f"sqlite:///{scratch}/byline.db")
        database.migrate()
        async with ArxivStandIn(clock=clock) as arxiv:
            lab = Lab(database, clock, arxiv, offline=True, chat=Slack())
            async for day, sent in replay(lab, *read_set(folder), weeks):
                posts = [post for channel, post in sent if channel == "C1"]
                private.update((to, day.isocalendar().week) for to, _ in sent if to != "C1")
                questions += sum(c.tone == "question" for post in posts for c in post.cards)
                for post in () if quiet else posts:
                    place = "thread" if post.thread else "channel"
                    print(f"\n===== {place}: {post.headline}\n{text_of(post.cards)}")
                if posts:
                    in_channel = sum(words(post) for post in posts if not post.thread)
                    lengths.append((in_channel, sum(map(words, posts))))
                    print(f"{day}: {in_channel} words in the channel, {lengths[-1][1]} in all")
            await lab.close()
        database.close()
    in_channel, in_all = zip(*lengths, strict=True)
    print(f"\n{len(lengths)} digests")
    print(f"Words in the channel: {mean(in_channel):.0f} on average, {max(in_channel)} at most")
    print(f"With the thread: {mean(in_all):.0f} on average, {max(in_all)} at most")
    print(f"Questions in the channel: {questions}")
    print(f"Private messages to one person in a week: {max(private.values(), default=0)} at most")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=DATA / "taste", metavar="DIR")
    parser.add_argument("--weeks", type=int, default=4)
    parser.add_argument("--quiet", action="store_true", help="Print the lengths alone")
    asyncio.run(main(**vars(parser.parse_args())))
