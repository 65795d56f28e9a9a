"""Count OpenAlex's credits, day by day, for a long list on the stand-in and without a key.

Exits with 0 only if no day takes 700, and each new paper is posted once. benchmarks/README.md has
the method.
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

from bot.features.citations.checking import CitationCheck
from bot.features.journals.polling import poll
from bot.follows.drafts import ListDraft
from bot.sources.openalex.client import OpenAlex
from storage.database import Database
from storage.features import citations, profiles
from storage.follows import matches
from storage.outbox import extras
from storage.records import Outcome, Wish
from tests.lab import CHANNEL, Lab
from tests.standins.arxiv import ArxivStandIn
from tests.standins.openalex import OpenAlexStandIn, work
from tests.support import FakeClock

LIMIT = 700
WORKS_A_YEAR = 20
YEARS = 5
UNDATED = 0.2  # of works have only a year, and so the date 1 January
KNOWN_PAPERS = 6
CITATIONS_A_YEAR = 10
YEARS_CITED = 2  # no more are read


class World:
    """People who share no work, which is the dearest case."""

    def __init__(self, openalex, follows, with_orcid):
        self.openalex, self.random, self.works = openalex, Random(1), 0
        self.watched = []  # works, for their citations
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

    def cite(self, cited, day):
        return self.publish(f"{self._word()} {self._word()}", day, cites=[cited])

    def past(self, today, watched):
        """Each person's earlier works, as a wish that names some of those on arXiv.

        The first people, with `watched` works in all, are a group. All of theirs are on arXiv.
        """
        for number, person in enumerate(self.people):
            known = [f"25{month + 1:02}.{number + 1:05}" for month in range(KNOWN_PAPERS)]
            in_group = len(self.watched) < watched
            for arxiv in [*known, *[None] * (WORKS_A_YEAR * YEARS - KNOWN_PAPERS)]:
                day = today - timedelta(days=self.random.randrange(365 * YEARS))
                if not in_group:
                    self.publish(person, day, arxiv=arxiv)
                    continue
                arxiv = arxiv or f"2401.{len(self.watched) + 1:05}"
                self.publish(person, day, arxiv=arxiv, citations=CITATIONS_A_YEAR * YEARS_CITED)
                self.watched.append(cited := self.works)
                for _ in range(CITATIONS_A_YEAR * YEARS_CITED):
                    self.cite(
                        cited, today - timedelta(days=self.random.randrange(365 * YEARS_CITED))
                    )
            yield Wish(person[0], known=tuple(known), group="Lab" * in_group)


async def measure(lab, openalex, options):
    world = World(openalex, options.follows, options.with_orcid)
    wishes = list(world.past(lab.clock.now().date(), options.watched))
    await lab.say("settings --sources all")

    def follow_all(tx):
        draft = ListDraft(tx, CHANNEL, 5000)
        draft.add_rows(wishes, "", bool)
        draft.save(tx)

    await lab.database.write(follow_all)
    if world.watched:
        await lab.say("citations Lab")
    owed, citing, most, settled = set(), set(), 0, 0
    print("day  credits  of those, for citations  follows watched  papers watched")
    for day in range(1, 31):
        links = await lab.database.read(profiles.links_of, range(1, options.follows + 1))
        watched = {n for n, its in links.items() if its and all(link.watched for link in its)}
        for number, person in enumerate(world.people, 1):
            if world.random.random() < WORKS_A_YEAR / 365:
                paper = world.publish(person, lab.clock.now().date())
                owed |= {paper} if number in watched else set()
        for cited in world.watched if day > 1 else ():
            if world.random.random() < CITATIONS_A_YEAR / 365:
                citing.add(world.cite(cited, lab.clock.now().date()))
        for_citations = 0
        for _ in range(2):  # the service comes by many times a day
            await poll(lab.resources)
            before = openalex.used
            await CitationCheck(lab.resources).run()
            for_citations += openalex.used - before
        papers = (await lab.database.read(citations.watched_in, CHANNEL)).values()
        read = sum(any(its.read for its in paper.progress.values()) for paper in papers)
        counts = f"{openalex.used:7}  {for_citations:23}  {len(watched):15,}  {read:14,}"
        print(f"{day:3}  {counts}", flush=True)
        most = max(most, openalex.used)
        settled += len(watched) == options.follows and read >= len(world.watched)
        if settled == options.days:
            break
        lab.clock.advance(days=1)
    waiting = await lab.database.read(matches.with_outcome, CHANNEL, Outcome.WAITING)
    queued = Counter(change.paper_id for change in {match.change for match in waiting})
    queued.update((await lab.database.read(extras.waiting, CHANNEL)).get("cites", ()))
    wrong = (queued - Counter(owed | citing)) + (Counter(owed | citing) - queued)
    found = f"{len(owed):,} new papers and {len(citing):,} citing papers"
    print(f"{found}; {wrong.total()} missed, repeated or old.")
    return most < LIMIT and settled == options.days and not wrong and not openalex.refusals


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
    parser.add_argument("--watched", type=int, default=2000, help="papers, for their citations")
    parser.add_argument("--days", type=int, default=7, help="once all have had a first reading")
    parser.add_argument("--with-orcid", type=float, default=1 / 3, help="their share")
    sys.exit(asyncio.run(main(parser.parse_args())))
