"""Follows people with very common names through two months of arXiv, with the real commands.

python -m benchmarks.common_names [DIR] [--days N] [--others FILE] [--names NAME...] [--list]
    [--search N]

DIR is the identity set. Each person in common_names.json is followed in a channel of their own,
with `--paper`, and nobody answers a question. The later papers under the name are model-labelled:
`theirs`, `undecided` and left out, or else a namesake's.

With --search, `follow` can ask the arXiv stand-in, which has all nine earlier months. The set has
four categories only, so each paper there gets N made-up ones by a lone namesake in physics.
"""

import argparse
import asyncio
import gzip
import json
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, filterfalse, islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import process_time

from bot.messages import Call
from bot.papers import index
from storage.database import Database
from storage.follows import matches
from storage.records import Outcome, Paper
from tests.lab import Lab
from tests.standins.arxiv import ArxivStandIn
from tests.support import DATA, FakeClock

START = date(2026, 4, 1)
PEOPLE = json.loads(Path(__file__).with_suffix(".json").read_text())
HELD_OUT = ("Chao Zhang", "Lei Zhang", "Tong Zhang", "Yu Cheng")  # no part of the fit
FATES = {
    Outcome.POSTED: "Sure",
    Outcome.ASKED: "Probable",
    Outcome.UNASKED: "Doubtful",
    Outcome.SKIPPED: "Skipped",
}
POSTED = ("Sure", "Probable")


def read_days(path):
    days = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            line, categories = ", ".join(row["authors"]), tuple(row["categories"])
            paper = Paper(row["id"], 1, row["title"], line, row["abstract"], categories)
            days[date.fromisoformat(row["announced"])].append(paper)
    return dict(sorted(days.items()))


def publish(arxiv, days, people, namesakes):
    names, taken = {person["name"] for person in people}, {p.id for d in days.values() for p in d}
    for day in (day for day in days if day < START):
        for paper in days[day]:
            arxiv.publish(paper, day=day)
            for name in sorted(names.intersection(paper.author_line.split(", "))):
                ids = (f"{paper.id[:5]}{n:05}" for n in count(int(paper.id[5:])))
                for id in islice(filterfalse(taken.__contains__, ids), namesakes):
                    taken.add(id)
                    made_up = replace(paper, id=id, author_line=name, categories=("quant-ph",))
                    arxiv.publish(made_up, day=day)


async def replay(lab, days, people, indexed_days, others=()):
    """Returns, for each person, what became of each later paper, and the seconds of CPU time."""
    known = {paper for person in people for paper in person["known"]}
    first = START - timedelta(days=indexed_days)
    earlier = [
        paper
        for day, papers in days.items()
        for paper in papers
        if first <= day < START or paper.id in known
    ]
    lab.clock.time = datetime.combine(START, time(), UTC)
    await index.store(lab.database, [*others, *earlier], lab.clock.now())
    channels, seconds = [f"slack:C{n}" for n in range(len(people))], defaultdict(list)

    async def ask(call, channel):
        began = process_time()
        reply = await lab.ask(call, channel)
        seconds[call.command].append(process_time() - began)
        return reply

    for person, channel in zip(people, channels, strict=True):
        await ask(Call.of("follow", name=person["name"], paper=person["known"]), channel)
    fates = [{} for _ in people]
    for day in (day for day in days if day >= START):
        lab.clock.time = datetime.combine(day, time(6), UTC)
        await lab.feed(*days[day])
        for channel, its in zip(channels, fates, strict=True):
            if await lab.database.read(matches.with_outcome, channel, Outcome.WAITING):
                await ask(Call.of("digest"), channel)
                for outcome in FATES:
                    found = await lab.database.read(matches.with_outcome, channel, outcome)
                    its.update({match.change.paper_id: outcome for match in found})
    for person, channel in zip(people, channels, strict=True):
        await ask(Call.of("author", name=person["name"]), channel)
    return fates, seconds


def report(days, people, fates, listed):
    later = [paper for day, papers in days.items() if day >= START for paper in papers]
    counts = {True: Counter(), False: Counter()}
    for person, its in zip(people, fates, strict=True):
        for paper in later:
            if person["name"] in paper.author_line.split(", "):
                if paper.id in person["undecided"]:
                    continue
                theirs, fate = paper.id in person["theirs"], FATES[its[paper.id]]
                counts[theirs][fate] += 1
                if listed and theirs != (fate in POSTED):
                    whose = "theirs" if theirs else "other's"
                    print(person["name"], whose, fate, paper.id, paper.author_line[:150])
    print(f"| Papers | All | {' | '.join(FATES.values())} |\n|---|---|---|---|---|---|")
    for whose, its in (("Theirs", counts[True]), ("Others'", counts[False])):
        print(f"| {whose} | {its.total()} | {' | '.join(str(its[f]) for f in FATES.values())} |")
    right, wrong = (sum(counts[theirs][fate] for fate in POSTED) for theirs in (True, False))
    print(
        f"\nPrecision {right / max(1, right + wrong):.3f}, "
        f"theirs posted {right / counts[True].total():.3f}, "
        f"others' posted {wrong / counts[False].total():.3f}"
    )


async def main(folder, days, others, names, list, search):
    people = [person for person in PEOPLE if not names or person["name"] in names]
    listings = read_days(folder / "common-names.jsonl.gz")
    background = [paper for day in read_days(others).values() for paper in day] if others else []
    clock = FakeClock()
    with TemporaryDirectory() as scratch:
        database = Database(f"sqlite:///{scratch}/byline.db")
        database.migrate()
        async with ArxivStandIn(clock=clock) as arxiv:
            if search is not None:
                publish(arxiv, listings, PEOPLE, search)
            lab = Lab(database, clock, arxiv, offline=search is None)
            fates, seconds = await replay(lab, listings, people, days, background)
            await lab.close()
        database.close()
    report(listings, people, fates, list)
    print(", ".join(f"{name} {1000 * mean(its):.0f} ms" for name, its in seconds.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=DATA / "identity", metavar="DIR")
    parser.add_argument("--days", type=int, default=365, help="Days in the index at the start")
    parser.add_argument("--others", type=Path, help="More papers for the index, in the same form")
    parser.add_argument("--names", nargs="+", help="Follow only the people with these names")
    parser.add_argument("--list", action="store_true", help="Print each miss and each stranger")
    parser.add_argument("--search", type=int, metavar="N", help="Let follow search the stand-in")
    asyncio.run(main(**vars(parser.parse_args())))
