import pytest

from bot.features.journals.polling import poll
from tests.lab import CHANNEL, paper
from tests.standins.openalex import work

KNOWN = paper("2501.00001", title="Quiet graphs and their loud neighbours")


class Days:
    """Ada Quill, known for one arXiv paper, which is on the profile A1."""

    def __init__(self, lab, openalex):
        self.lab, self.openalex = lab, openalex
        lab.arxiv.publish(KNOWN, day=lab.clock.now().date().replace(year=2025, month=1))
        openalex.add(work(1, KNOWN.title, venue="arXiv", arxiv=KNOWN.id, date="2025-01-02"))

    async def begin(self, to=CHANNEL):
        await self.lab.say(f"follow Ada Quill --paper {KNOWN.id}", to)
        await self.lab.say("settings --sources all", to)
        assert await self.next(to=to) == []

    def add(self, number, title, *authors, **fields):
        fields.setdefault("date", self.lab.clock.now().date())
        self.openalex.add(work(number, title, *([authors] if authors else ()), **fields))

    async def next(self, days=1, to=CHANNEL):
        """The next digest's ids and kinds."""
        self.lab.clock.advance(days=days)
        await poll(self.lab.resources)
        return sorted((id, kind) for id, _, kind in await self.lab.digest(to=to))


@pytest.fixture
def days(lab, openalex):
    return Days(lab, openalex)
