"""Two arXiv papers by Ada Quill, which are W1 and W2 at OpenAlex, and whoever cites them."""

from datetime import date

from bot.features.citations.checking import CitationCheck
from bot.features.journals.polling import poll
from tests.lab import CHANNEL, paper, text_of
from tests.standins.openalex import work
from tests.standins.semantic_scholar import record

GRAPHS = paper("2501.00001", title="Quiet graphs and their loud neighbours")
WALKS = paper("2501.00002", title="Sparse probes for random walks")
CY = ("Cy Marsh", "A3")


def doi(number):
    return f"doi:10.1234/w{number}"


class World:
    def __init__(self, lab, openalex):
        self.lab, self.openalex = lab, openalex
        lab.arxiv.publish(GRAPHS, WALKS, day=date(2025, 1, 2))
        self.at_scholar = []
        for number, one in enumerate((GRAPHS, WALKS), 1):
            openalex.add(work(number, one.title, venue="arXiv", arxiv=one.id, date="2025-01-02"))
            self.at_scholar.append(record(number, one.title, arxiv=one.id, date="2025-01-02"))

    @property
    def today(self):
        return self.lab.clock.now().date()

    async def watch(self, what=GRAPHS.id, to=CHANNEL):
        """With its first reading."""
        assert "Digests will tell" in await self.lab.say(f"citations {what}", to)
        await self.check(days=0)
        assert await self.lab.entries("--preview", to) == []

    def cite(self, number, title, *cited, authors=(CY,), **fields):
        fields.setdefault("date", self.today)
        self.openalex.add(work(number, title, authors, cites=cited or [1], **fields))

    async def check(self, days=1):
        self.lab.clock.advance(days=days)
        await poll(self.lab.resources)
        await CitationCheck(self.lab.resources).run()

    async def next(self, days=1, to=CHANNEL):
        """The next digest's citing papers, each with what it cites."""
        await self.check(days)
        entries = await self.lab.entries(to=to)
        assert {entry["kind"] for entry in entries} <= {"cites"}
        assert len({entry["id"] for entry in entries}) == len(entries)
        return {entry["id"]: entry["cites"] for entry in entries}

    def shown(self):
        return text_of(self.lab.chat.cards())
