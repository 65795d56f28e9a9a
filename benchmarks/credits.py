"""Count OpenAlex's credits, day by day, for a long list on the stand-in and without a key.

Exits with 0 only if no day takes 700, and each new paper is posted once. docs/sources.md has the
method.
"""

import argparse
import asyncio
import string
import sys
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bot.sources.openalex.client import OpenAlex
from bot.sources.openalex.polling import poll
from bot.tracking.following import ListEditor
from storage import matches, profiles
from storage.database import Database
from storage.records import Wish
from tests.lab import CHANNEL, Lab
from tests.standins.arxiv import ArxivStandIn
from tests.standins.openalex import OpenAlexStandIn, work
from tests.support import FakeClock

LIMIT = 700
WORKS_A_YEAR = 20
YEARS = 5
UNDATED = 0.2  # of works have only a year, and so the date 1 January
KNOWN_PAPERS = 6


class World:
    """People who share no work, which is the dearest case."""

    def __init__(self, openalex, follows, with_orcid):
        self.openalex, self.random, self.works = openalex, Random(1), 0
        self.people = [
            (f"{self._word()} {self._word()}", f"A{n + 1}", f"0000-0000-0000-{n:04}")
            for n in range(follows)
        ]
        self.people[round(with_orcid * follows) :] = [
            person[:2] for person in self.people[round(with_orcid * follows) :]
        ]

    def _word(self):
        return "".join(self.random.choices(string.ascii_lowercase, k=8)).title()

    def publish(self, person, day, **fields):
        self.works += 1
        dated = day.replace(month=1, day=1) if self.random.random() < UNDATED else day
        title = " ".join(self._word() for _ in range(4))
        self.openalex.add(work(self.works, title, [person], date=dated, created=day, **fields))
        return f"doi:10.1234/w{self.works}"

    def past(self, today):
        """Each person's earlier works, as a wish that names those on arXiv."""
        for number, person in enumerate(self.people):
            known = [f"25{month + 1:02}.{number + 1:05}" for month in range(KNOWN_PAPERS)]
            for arxiv in [*known, *[None] * (WORKS_A_YEAR * YEARS - KNOWN_PAPERS)]:
                day = today - timedelta(days=self.random.randrange(365 * YEARS))
                self.publish(person, day, arxiv=arxiv)
            yield Wish(person[0], known=tuple(known))


async def measure(lab, openalex, options):
    world = World(openalex, options.follows, options.with_orcid)
    wishes = list(world.past(lab.clock.now().date()))
    await lab.say("settings --sources all")
    await lab.database.write(lambda tx: ListEditor(tx, CHANNEL, 5000).add_all(wishes, "", bool))
    owed, most, settled = set(), 0, 0
    print("day  credits  follows watched")
    for day in range(1, 31):
        links = await lab.database.read(profiles.links_of, range(1, options.follows + 1))
        watched = {n for n, its in links.items() if its and all(link.watched for link in its)}
        for number, person in enumerate(world.people, 1):
            if world.random.random() < WORKS_A_YEAR / 365:
                paper = world.publish(person, lab.clock.now().date())
                owed |= {paper} if number in watched else set()
        for _ in range(2):  # the service comes by many times a day
            await poll(lab.resources)
        print(f"{day:3}  {openalex.used:7}  {len(watched):15,}", flush=True)
        most = max(most, openalex.used)
        if (settled := settled + (len(watched) == options.follows)) == 2:
            break
        lab.clock.advance(days=1)
    queued = Counter(c.paper_id for c in await lab.database.read(matches.waiting_changes))
    wrong = (queued - Counter(owed)) + (Counter(owed) - queued)
    print(f"{len(owed):,} new papers; {wrong.total()} missed, repeated or old.")
    return most < LIMIT and settled == 2 and not wrong and not openalex.refusals


async def main(options):
    clock = FakeClock()
    with tempfile.TemporaryDirectory() as folder:
        database = Database(f"sqlite:///{folder}/byline.db")
        database.migrate()
        async with ArxivStandIn(clock=clock) as arxiv, OpenAlexStandIn(clock) as openalex:
            lab = Lab(database, clock, arxiv, offline=True)
            lab.connect("openalex", client := OpenAlex(database, clock, openalex.url))
            client.seconds = 300  # the stand-in shares this process
            passed = await measure(lab, openalex, options)
            await lab.close()
        database.close()
    return 0 if passed else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--follows", type=int, default=1000)
    parser.add_argument("--with-orcid", type=float, default=1 / 3, help="their share")
    sys.exit(asyncio.run(main(parser.parse_args())))
