"""Invented papers on a few subjects, each with a vocabulary of its own."""

import random
from itertools import count

from bot.papers.index import remember
from tests.lab import paper

SUBJECTS = {
    "tides": "tidal estuary salinity sediment harbour surge lunar dredging mudflat current",
    "bees": "honeybee pollen nectar forager hive queen swarm waggle larva apiary",
    "glass": "silica viscosity annealing furnace amorphous quench vitreous flint kiln melt",
    "chess": "gambit endgame opening pawn bishop castling tactic blunder rook stalemate",
    "maps": "cartography projection contour atlas meridian terrain legend datum parcel raster",
    "yeast": "ferment ethanol strain budding sugar brewery sourdough enzyme wort culture",
}
FILLER = """analysis approach baseline benchmark careful compare data design effect error estimate
    evaluate evidence experiment framework general improve measure method model novel observe
    performance practical predict problem process quality result robust sample scale simple"""


class Shelf:
    """Makes papers with rising ids. The same calls give the same papers."""

    def __init__(self):
        self._numbers = count(1)

    def text(self, subject, number):
        draw = random.Random(number)
        own = draw.sample(SUBJECTS[subject].split(), 6)
        words = own * 2 + draw.sample(FILLER.split(), 14)
        draw.shuffle(words)
        title = f"{own[0].title()} {own[1]} and {own[2]} {number}"
        return {"title": title, "abstract": f"We study {' '.join(words)}."}

    def one(self, subject, **fields):
        number = next(self._numbers)
        fields = {"authors": f"Kim Writer{'abcdefghij'[number % 10]}{number}"} | fields
        return paper(number, **self.text(subject, number) | fields)

    def some(self, subject, how_many, **fields):
        return [self.one(subject, **fields) for _ in range(how_many)]

    def day(self, each=5):
        return {subject: self.some(subject, each) for subject in SUBJECTS}


def flat(day):
    return [each for papers in day.values() for each in papers]


def ids(papers):
    return " ".join(each.id for each in papers)


async def stock(lab, *papers):
    """Stores them as a search would, so that retention may take them."""
    await lab.database.write(remember, papers, lab.clock.now(), for_good=False)
